/* Filling voids on the sources' own grids, for views too large to be filled afterwards. */
#include "source/mosaic/mosaic.h"
#include "source/voids.h"

#include <math.h>

/* A member and enough of its neighbours, on one lattice, that a void across two is filled alike. */
static struct tb_rect surroundings(const struct tb_sheet *sheet, struct tb_rect own)
{
    struct tb_rect rect = tb_rect_grow(own, TB_TILE);
    int left = TB_MAX(rect.x, 0) / TB_TILE * TB_TILE, top = TB_MAX(rect.y, 0) / TB_TILE * TB_TILE;
    return tb_rect_meet(
        (struct tb_rect){left, top, rect.x + rect.width - left, rect.y + rect.height - top},
        (struct tb_rect){0, 0, sheet->grid.width, sheet->grid.height});
}

static bool mend_member(struct tb_dem *dem, const struct tb_sheet *sheet, struct tb_node *heights,
                        const struct tb_member *member, struct tb_error *err)
{
    struct tb_piece *piece = member->piece;
    const char *scratch = dem->sources->spool.folder.text;
    struct tb_path path =
        tb_path_draft(tb_path("%s/mended%td.tif", scratch, piece - dem->pieces).text);
    struct tb_rect own = {member->x, member->y, piece->grid.width, piece->grid.height};
    struct tb_rect around = surroundings(sheet, own);
    struct tb_node *map = tb_map_spool(dem->run, scratch, TB_COMPRESS_NONE,
                                       tb_crop(tb_share(heights), around, err), err);
    struct tb_node *filled = tb_crop(tb_fill_voids(dem->run, scratch, map, err),
                                     tb_rect_move(own, -around.x, -around.y), err);
    struct tb_raster_request request = {.role = TB_ROLE_HEIGHTS, .raw = piece->raster->request.raw};
    bool ok =
        filled &&
        tb_map_write(dem->run, path.text, (struct tb_map_style){.compression = TB_COMPRESS_FAST},
                     (struct tb_map_content){.node = filled}, err) &&
        (piece->mended = tb_raster_open(dem->sources, path.text, &request, err));
    json_object_del(dem->run->inputs, path.text);
    if (!ok)
        tb_remove_file(path.text, &(struct tb_error){0});
    tb_node_close(filled);
    return ok;
}

static bool mend_sheet(struct tb_dem *dem, struct tb_sheet *sheet, float level,
                       struct tb_error *err)
{
    struct tb_node *heights = tb_sheet_heights(sheet, false, err);
    bool ok = heights;
    for (int i = 0; ok && i < sheet->member_count; i++) {
        struct tb_piece *piece = sheet->members[i].piece;
        if (!tb_piece_census(piece)->met_void)
            continue;
        piece->void_height = level;
        if (isnan(level) && tb_piece_census(piece)->met_ground)
            ok = mend_member(dem, sheet, heights, &sheet->members[i], err);
        sheet->has_patches |= piece->mended || !isnan(level);
    }
    tb_node_close(heights);
    return ok;
}

bool tb_dem_mend_voids(struct tb_dem *dem, struct tb_error *err)
{
    struct tb_void_policy policy;
    bool ok = tb_void_policy(dem->options.voids, &policy, err);
    for (int i = 0; ok && i < dem->sheet_count; i++)
        ok = mend_sheet(dem, &dem->sheets[i], policy.height, err);
    return ok;
}
