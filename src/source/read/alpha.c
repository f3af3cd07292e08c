#include "source/read/alpha.h"

#include <stdlib.h>

bool tb_alpha_is_cover(struct tb_raster *raster, int band, bool *is_cover, struct tb_error *err)
{
    bool possible = raster->has_alpha && band < raster->bands - 1;
    *is_cover = possible && raster->placed;
    if (!possible || *is_cover)
        return true;
    struct tb_rect whole = {0, 0, raster->width, raster->height};
    int rows = TB_MIN(raster->block_height, TB_TILE);
    float *values = tb_alloc_floats(2 * TB_TILE * TB_TILE, err);
    bool ok = values != NULL;
    for (int y = 0; ok && !*is_cover && y < whole.height; y += rows)
        for (int x = 0; ok && !*is_cover && x < whole.width; x += TB_TILE) {
            struct tb_rect rect = tb_rect_meet(whole, (struct tb_rect){x, y, TB_TILE, rows});
            float *alpha = values + tb_area(rect);
            ok = tb_raster_read_floats(raster, rect, band, values, err) &&
                 tb_raster_read_floats(raster, rect, raster->bands - 1, alpha, err);
            for (size_t i = 0; ok && i < tb_area(rect); i++)
                *is_cover |= alpha[i] > 0 && alpha[i] != values[i];
        }
    free(values);
    return ok;
}
