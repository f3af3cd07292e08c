/* A region's height, control and colour, from the terrain folder. */
#include "export/terrain3d/world.h"
#include "stage/control/control.h"
#include "store/tile_codec.h"

#include <stdlib.h>
#include <string.h>

struct tb_region_maps {
    const struct tb_region_world *world;
    struct tb_fitted fitted;
    struct tb_packing packing;
    struct tb_folder *resampled; /* NULL when the terrain's own samples are written */
    struct tb_control *control;
    struct tb_map *imported; /* the words that import found in regions, or NULL */
    bool opaque;             /* no colour has an alpha of its own */
};

struct copying {
    const struct tb_fitted *fitted;
    struct tb_map *map;
};

static bool copy_weights(void *context, struct tb_rect rect, void *planes, int worker,
                         struct tb_error *err)
{
    (void)worker;
    const struct tb_fitted *fitted = ((struct copying *)context)->fitted;
    uint8_t *weights = tb_fitted_weights(fitted, rect, err);
    if (!weights)
        return false;
    memcpy(planes, weights, tb_area(rect) * fitted->terrain->layer_count);
    free(weights);
    return true;
}

static bool copy_nearest(void *context, struct tb_rect rect, void *samples, int worker,
                         struct tb_error *err)
{
    (void)worker;
    const struct copying *copying = context;
    return tb_fitted_band(&copying->fitted->fit, copying->map, 0, false, rect, samples, err);
}

/* Words cannot be resampled. What they are made from is, into a terrain folder that is never
 * committed, and they are derived and packed from that. */
static bool resample_inputs(struct tb_region_maps *maps, struct tb_export_job *job,
                            struct tb_error *err)
{
    static const char *const names[] = {"weights.tif", "holes.tif", "navigable.tif", "rotation.tif",
                                        "scale.tif"};
    struct tb_path path = tb_path_join(job->files.staging.text, ".resampled");
    struct tb_folder *folder = maps->resampled =
        tb_folder_open(job->run, path.text, TB_CREATE, err);
    if (!folder)
        return false;
    folder->terrain = job->folder->terrain;
    folder->terrain.width = maps->world->fit.x.ground;
    folder->terrain.height = maps->world->fit.y.ground;
    folder->terrain.georef.known = false;
    folder->compression = TB_COMPRESS_FAST;
    bool ok = true;
    for (size_t i = 0; ok && i < TB_COUNT(names); i++) {
        if (!tb_folder_has(job->folder, names[i]))
            continue;
        struct copying copying = {&maps->fitted, tb_folder_open_map(job->folder, names[i], err)};
        ok =
            copying.map && tb_folder_write_map(folder, names[i],
                                               i == 0 ? copy_weights : copy_nearest, &copying, err);
        tb_map_close(copying.map);
    }
    return ok;
}

static bool open_control(struct tb_region_maps *maps, struct tb_export_job *job,
                         struct tb_error *err)
{
    struct tb_packing *packing = &maps->packing;
    if (!tb_packing_of(packing, job->folder, err))
        return false;
    /* An order that is only another layout's default was not chosen for Terrain3D. */
    bool order_chosen = packing->order != packing->layout.default_order;
    if (!tb_layout_load(&packing->layout, "terrain3d", false, err))
        return false;
    if (!order_chosen)
        packing->order = packing->layout.default_order;
    if (!tb_packing_check_values(packing, job->folder, err) ||
        (tb_fit_resamples(&maps->world->fit) && !resample_inputs(maps, job, err)))
        return false;
    maps->control =
        tb_control_open(maps->resampled ? maps->resampled : job->folder, job->device, packing, err);
    return maps->control;
}

/* Alpha is roughness in Terrain3D, and an opaque picture does not mean wholly rough ground. */
static bool find_opacity(struct tb_region_maps *maps, struct tb_error *err)
{
    struct tb_map *color = maps->fitted.color;
    uint8_t *alpha = tb_alloc(TB_TILE_SAMPLES, 1, err);
    bool ok = alpha;
    maps->opaque = !color || !maps->world->imported.color;
    size_t tiles = color ? tb_tile_count(tb_map_shape(color)) : 0;
    for (size_t tile = 0; ok && maps->opaque && tile < tiles; tile++) {
        struct tb_rect rect = tb_tile_rect(tb_map_shape(color), tile);
        ok = tb_map_read(color, rect, 3, alpha, err);
        for (size_t i = 0; i < tb_area(rect); i++)
            maps->opaque &= alpha[i] == 255;
    }
    free(alpha);
    return ok;
}

struct tb_region_maps *tb_region_maps_open(struct tb_export_job *job,
                                           const struct tb_region_world *world,
                                           struct tb_error *err)
{
    struct tb_region_maps *maps = tb_alloc(1, sizeof *maps, err);
    if (!maps)
        return NULL;
    maps->world = world;
    if ((!tb_folder_has(job->folder, TB_REGION_WORDS_MAP) ||
         (maps->imported = tb_folder_open_map(job->folder, TB_REGION_WORDS_MAP, err))) &&
        tb_fitted_open(&maps->fitted, job->folder, &world->fit, err) && find_opacity(maps, err) &&
        open_control(maps, job, err))
        return maps;
    tb_region_maps_close(maps);
    return NULL;
}

void tb_region_maps_close(struct tb_region_maps *maps)
{
    if (!maps)
        return;
    tb_control_close(maps->control);
    tb_map_close(maps->imported);
    tb_folder_close(maps->resampled);
    tb_fitted_close(&maps->fitted);
    free(maps);
}

static bool is_padding(const struct tb_fit *fit, int x, int y)
{
    return x < 0 || y < 0 || x >= fit->x.ground || y >= fit->y.ground;
}

/* Free them. */
static uint32_t *read_imported(const struct tb_region_maps *maps, struct tb_rect rect,
                               struct tb_error *err)
{
    uint32_t *words = tb_alloc(tb_area(rect), sizeof *words, err);
    if (words && tb_fitted_band(&maps->world->fit, maps->imported, 0, false, rect, words, err))
        return words;
    free(words);
    return NULL;
}

static uint32_t share_of(const struct tb_field *fields, uint32_t word, uint32_t layer)
{
    uint32_t blend = tb_field_get(&fields[TB_BLEND], word);
    return (tb_field_get(&fields[TB_BASE], word) == layer ? UINT8_MAX - blend : 0) +
           (tb_field_get(&fields[TB_OVERLAY], word) == layer ? blend : 0);
}

/* The imported word's own way of saying the paint stands, unless the paint has changed. */
static uint32_t restore(const struct tb_field *fields, uint32_t word, uint32_t imported)
{
    uint32_t kept = TB_REGION_RESERVED_BITS, paint = TB_REGION_AUTO_BIT;
    bool same = true;
    for (int field = TB_BASE; field <= TB_BLEND; field++)
        paint |= tb_field_put(&fields[field], UINT32_MAX);
    for (int field = TB_BASE; field <= TB_OVERLAY; field++) {
        uint32_t layer = tb_field_get(&fields[field], word);
        same &= share_of(fields, word, layer) == share_of(fields, imported, layer);
    }
    kept |= same ? paint : 0;
    return imported == TB_NO_REGION_WORD ? word : (word & ~kept) | (imported & kept);
}

static bool restore_imported(const struct tb_region_maps *maps, struct tb_rect rect,
                             uint32_t *words, struct tb_error *err)
{
    uint32_t *imported = read_imported(maps, rect, err);
    if (!imported)
        return false;
    for (size_t i = 0; i < tb_area(rect); i++)
        words[i] = restore(maps->packing.layout.fields, words[i], imported[i]);
    free(imported);
    return true;
}

static bool read_control(struct tb_region_maps *maps, struct tb_rect rect, uint32_t *words,
                         int worker, struct tb_error *err)
{
    const struct tb_fit *fit = &maps->world->fit;
    struct tb_rect ground = tb_nearest_ground(fit, rect), source = ground;
    source.x += fit->x.first;
    source.y += fit->y.first;
    if (!tb_control_read(maps->control, source, words, worker, err) ||
        (maps->imported && !restore_imported(maps, ground, words, err)))
        return false;
    tb_repeat_edges(words, sizeof *words, ground, rect);
    const struct tb_layout *layout = &maps->packing.layout;
    uint32_t hole = tb_field_put(&layout->fields[TB_HOLE], 1);
    uint32_t navigable = tb_field_put(&layout->fields[TB_NAVIGABLE], 1);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++, words++)
            if (is_padding(fit, x, y))
                *words = (*words | hole) & ~navigable;
    return true;
}

static bool read_color(const struct tb_region_maps *maps, struct tb_rect rect, uint32_t *texels,
                       struct tb_error *err)
{
    const struct tb_fitted *fitted = &maps->fitted;
    if (fitted->color && !tb_fitted_color(fitted, rect, (uint8_t *)texels, err))
        return false;
    for (size_t i = 0; maps->opaque && i < tb_area(rect); i++)
        texels[i] = TB_REGION_NEUTRAL_COLOR & (fitted->color ? texels[i] : UINT32_MAX);
    return true;
}

bool tb_region_maps_read(struct tb_region_maps *maps, enum tb_region_map map, int x, int y,
                         uint32_t *texels, int worker, struct tb_error *err)
{
    const struct tb_region_world *world = maps->world;
    int size = world->size, rows = TB_MIN(size, TB_TILE);
    bool ok = true;
    for (int top = 0; ok && top < size; top += rows, texels += rows * size) {
        struct tb_rect rect = {x * size - world->x, y * size - world->y + top, size, rows};
        if (map == TB_REGION_HEIGHT)
            ok = tb_fitted_band(&world->fit, maps->fitted.height, 0, true, rect, texels, err);
        else if (map == TB_REGION_CONTROL)
            ok = read_control(maps, rect, texels, worker, err);
        else
            ok = read_color(maps, rect, texels, err);
    }
    return ok;
}

/* Terrain3D's collision shapes are 16 cells wide, so one that is all hole covers such a square. */
enum { GAP = 8 };

static bool is_gap(const uint8_t *holes, int stride)
{
    bool gap = true;
    for (int y = 0; gap && y < GAP; y++)
        gap = !memchr(holes + y * stride, 0, GAP);
    return gap;
}

bool tb_region_maps_cover(const struct tb_region_maps *maps, int x, int y,
                          enum tb_region_cover *cover, struct tb_error *err)
{
    const struct tb_region_world *world = maps->world;
    int size = world->size, gaps = 0;
    struct tb_rect rect = {x * size - world->x, y * size - world->y, size, size};
    uint8_t *holes = tb_alloc(tb_area(rect), 1, err);
    bool ok = holes && tb_fitted_holes(&maps->fitted, rect, holes, err);
    for (int top = 0; ok && top < size; top += GAP)
        for (int left = 0; left < size; left += GAP)
            gaps += is_gap(holes + top * size + left, size);
    free(holes);
    *cover = gaps * GAP * GAP == size * size ? TB_REGION_EMPTY
             : gaps > 0                      ? TB_REGION_GAPPED
                                             : TB_REGION_SOLID;
    if (!ok || *cover != TB_REGION_EMPTY || !maps->imported)
        return ok;
    uint32_t *imported = read_imported(maps, rect, err);
    if (!imported)
        return false;
    for (size_t i = 0; i < tb_area(rect); i++)
        if (imported[i] != TB_NO_REGION_WORD)
            *cover = TB_REGION_GAPPED;
    free(imported);
    return true;
}
