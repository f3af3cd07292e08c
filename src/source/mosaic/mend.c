/* Filling voids on the sources' own grids, for views too large to be filled afterwards. */
#include "source/blocks.h"
#include "source/mosaic/mosaic.h"
#include "source/resample/voids.h"

#include <math.h>

/* A rectangle of a surface, as a surface. */
struct window {
    struct tb_surface whole;
    struct tb_rect rect;
};

static bool read_window(void *context, struct tb_rect rect, float *samples, struct tb_error *err)
{
    const struct window *window = context;
    rect.x += window->rect.x;
    rect.y += window->rect.y;
    return tb_surface_read(&window->whole, rect, samples, err);
}

static struct tb_surface surface_of(struct window *window)
{
    return (struct tb_surface){window->rect.width, window->rect.height, window, read_window};
}

/* A member and enough of its neighbours, on one lattice, that a void across two is filled alike. */
static struct tb_rect surroundings(const struct tb_sheet *sheet, struct tb_rect own)
{
    struct tb_rect rect = tb_rect_grow(own, TB_TILE);
    int left = TB_MAX(rect.x, 0) / TB_TILE * TB_TILE, top = TB_MAX(rect.y, 0) / TB_TILE * TB_TILE;
    return tb_rect_meet(
        (struct tb_rect){left, top, rect.x + rect.width - left, rect.y + rect.height - top},
        (struct tb_rect){0, 0, sheet->grid.width, sheet->grid.height});
}

static bool mend_member(struct tb_dem *dem, struct tb_sheet *sheet, const struct tb_member *member,
                        struct tb_error *err)
{
    static const struct tb_georef nowhere;
    struct tb_piece *piece = member->piece;
    const char *scratch = dem->sources->scratch.text;
    struct tb_path path =
        tb_path_draft(tb_path("%s/mended%td.tif", scratch, piece - dem->pieces).text);
    struct tb_rect own = {member->x, member->y, piece->grid.width, piece->grid.height};
    struct window around = {tb_sheet_surface(sheet), surroundings(sheet, own)};
    struct tb_map *heights = tb_spool_surface(dem->run, scratch, surface_of(&around), err);
    struct tb_filling filling = {0};
    bool ok = heights && tb_filling_open(&filling, dem->run, scratch, heights, err);
    if (ok) {
        struct window part = {
            tb_filling_surface(&filling),
            {own.x - around.rect.x, own.y - around.rect.y, own.width, own.height}};
        struct tb_surface filled = surface_of(&part);
        struct tb_map_shape shape = {own.width, own.height, 1, .sample = TB_F32};
        ok = tb_map_write(dem->run, path.text, &shape, &nowhere, TB_COMPRESS_FAST,
                          tb_fill_from_surface, &filled, err);
        struct tb_raster_request request = {.role = TB_ROLE_HEIGHTS,
                                            .raw = piece->raster->request.raw};
        ok = ok && (piece->mended = tb_raster_open(dem->sources, path.text, &request, err));
        json_object_del(dem->run->inputs, path.text);
    }
    if (!ok)
        tb_remove_file(path.text, &(struct tb_error){0});
    tb_filling_close(&filling);
    tb_map_close(heights);
    return ok;
}

bool tb_dem_mend_voids(struct tb_dem *dem, struct tb_error *err)
{
    struct tb_void_policy policy;
    if (!tb_void_policy(dem->options.voids, &policy, err))
        return false;
    for (struct tb_sheet *sheet = dem->sheets; sheet < dem->sheets + dem->sheet_count; sheet++)
        for (int i = 0; i < sheet->member_count; i++) {
            struct tb_piece *piece = sheet->members[i].piece;
            if (!piece->met_void)
                continue;
            piece->void_height = policy.height;
            if (isnan(policy.height) && piece->met_ground &&
                !mend_member(dem, sheet, &sheet->members[i], err))
                return false;
            sheet->has_patches = true;
        }
    return true;
}

static bool read_patch(void *context, struct tb_rect rect, float *heights, struct tb_error *err)
{
    const struct tb_piece *piece = context;
    if (piece->mended)
        return tb_raster_read_floats(piece->mended, rect, 0, heights, err);
    tb_fill_floats(heights, tb_area(rect), piece->void_height);
    return true;
}

static bool read_patches(void *context, struct tb_rect rect, float *heights, struct tb_error *err)
{
    const struct tb_sheet *sheet = context;
    tb_fill_floats(heights, tb_area(rect), NAN);
    for (int i = 0; i < sheet->member_count; i++) {
        const struct tb_member *member = &sheet->members[i];
        struct tb_piece *piece = member->piece;
        struct tb_surface patch = {piece->grid.width, piece->grid.height, piece, read_patch};
        if ((piece->mended || !isnan(piece->void_height)) &&
            !tb_surface_overlay(&patch, member->x, member->y, rect, heights, err))
            return false;
    }
    return true;
}

struct tb_surface tb_sheet_patches(struct tb_sheet *sheet)
{
    return (struct tb_surface){sheet->grid.width, sheet->grid.height, sheet, read_patches};
}
