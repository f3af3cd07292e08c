/* A region's height, control and colour, from the terrain folder. */
#include "export/terrain3d/world.h"
#include "stage/control/control.h"
#include "store/cache/cached_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct tb_region_maps {
    const struct tb_region_world *world;
    struct tb_fitted fitted;
    struct tb_packing packing;
    struct tb_control *control;
    struct tb_node *words;
    struct tb_node *imported; /* the words that import found in regions, or NULL */
    bool opaque;              /* no colour has an alpha of its own */
};

/* Words cannot be resampled. What they are made from is, and they are derived and packed from that.
 */
static struct tb_node *fit_words(const struct tb_fit *fit, struct tb_control *control,
                                 struct tb_error *err)
{
    if (!tb_fit_resamples(fit))
        return tb_fit_map(fit, tb_share(control->words), false, err);
    control->choosing.odd = false;
    bool ok = (control->weights = tb_fit_weights(fit, control->weights, err));
    for (int i = 0; ok && i < TB_MAX_FIELDS; i++)
        ok =
            !control->maps[i] || (control->maps[i] = tb_fit_map(fit, control->maps[i], false, err));
    return ok && tb_control_derive(control, false, err)
               ? tb_pad_ground(fit, tb_share(control->words), err)
               : NULL;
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
    return tb_packing_check_values(packing, job->folder, err) &&
           (maps->control = tb_control_open(job->folder, job->device, packing, err)) &&
           (maps->words = fit_words(&maps->world->fit, maps->control, err));
}

/* Alpha is roughness in Terrain3D, and an opaque picture does not mean wholly rough ground. */
static bool find_opacity(struct tb_region_maps *maps, const struct tb_export_job *job,
                         struct tb_error *err)
{
    struct tb_extremes alpha;
    maps->opaque = !maps->fitted.color;
    if (maps->opaque || maps->world->imported.color)
        return true;
    struct tb_node *color = tb_folder_open_map(job->folder, "color.tif", err);
    bool ok =
        tb_cached_extremes(job->run, tb_band(color, 3, err), -INFINITY, INFINITY, &alpha, err) &&
        tb_end_round(job->run, err);
    maps->opaque = alpha.lowest == UINT8_MAX;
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
         (maps->imported =
              tb_fit_map(&world->fit, tb_folder_open_map(job->folder, TB_REGION_WORDS_MAP, err),
                         false, err))) &&
        tb_fitted_open(&maps->fitted, job->folder, &world->fit, err) &&
        find_opacity(maps, job, err) && open_control(maps, job, err))
        return maps;
    tb_region_maps_close(maps);
    return NULL;
}

void tb_region_maps_close(struct tb_region_maps *maps)
{
    if (!maps)
        return;
    tb_node_close(maps->words);
    tb_control_close(maps->control);
    tb_node_close(maps->imported);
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
    if (words && tb_read(maps->imported, rect, 0, words, err))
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
                         struct tb_error *err)
{
    const struct tb_fit *fit = &maps->world->fit;
    if (!tb_read(maps->words, rect, 0, words, err) ||
        (maps->imported && !restore_imported(maps, rect, words, err)))
        return false;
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
    if (fitted->color && !tb_read_rgba(fitted->color, rect, (void *[]){texels}, err))
        return false;
    for (size_t i = 0; maps->opaque && i < tb_area(rect); i++)
        texels[i] = TB_REGION_NEUTRAL_COLOR & (fitted->color ? texels[i] : UINT32_MAX);
    return true;
}

bool tb_region_maps_read(struct tb_region_maps *maps, enum tb_region_map map, int x, int y,
                         uint32_t *texels, struct tb_error *err)
{
    const struct tb_region_world *world = maps->world;
    int size = world->size, rows = TB_MIN(size, TB_TILE);
    bool ok = true;
    for (int top = 0; ok && top < size; top += rows, texels += rows * size) {
        struct tb_rect rect = {x * size - world->x, y * size - world->y + top, size, rows};
        if (map == TB_REGION_HEIGHT)
            ok = tb_read(maps->fitted.height, rect, 0, texels, err);
        else if (map == TB_REGION_CONTROL)
            ok = read_control(maps, rect, texels, err);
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
