/* A raster of palette indices, or of levels in which white is zero, seen as its colours. */
#include "source/read/readers.h"

#include <string.h>

static bool read_colours(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                         size_t stride, struct tb_error *err)
{
    struct tb_raster *indices = raster->state;
    if (!tb_raster_read(indices, rect, 0, cells, stride, err))
        return false;
    for (int y = 0; y < rect.height; y++) {
        uint8_t *row = (uint8_t *)cells + y * stride;
        for (int x = 0; x < rect.width; x++)
            row[x] = indices->palette[row[x]][band];
    }
    return true;
}

static bool read_inverted(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                          size_t stride, struct tb_error *err)
{
    if (!tb_raster_read(raster->state, rect, band, cells, stride, err))
        return false;
    double full = raster->full_scale;
    for (size_t y = 0; band == 0 && y < (size_t)rect.height; y++)
        for (size_t i = y * stride; i < y * stride + rect.width; i++)
            if (raster->cell == TB_CELL_F32)
                ((float *)cells)[i] = (float)full - ((float *)cells)[i];
            else if (raster->cell == TB_CELL_U16)
                ((uint16_t *)cells)[i] = (uint16_t)((int)full - ((uint16_t *)cells)[i]);
            else
                ((uint8_t *)cells)[i] = (uint8_t)((int)full - ((uint8_t *)cells)[i]);
    return true;
}

static void invert(struct tb_raster *raster, const struct tb_raster *levels)
{
    raster->bands = levels->bands;
    raster->has_alpha = levels->has_alpha;
    raster->cell = levels->cell;
    raster->full_scale = levels->full_scale;
    raster->has_nodata = levels->has_nodata;
    raster->nodata = levels->cell == TB_CELL_F32 ? (float)levels->full_scale - (float)levels->nodata
                                                 : levels->full_scale - levels->nodata;
    raster->read = read_inverted;
}

static void look_up(struct tb_raster *raster, const struct tb_raster *indices)
{
    for (int i = 0; i < indices->palette_size; i++) {
        const uint8_t *colour = indices->palette[i];
        raster->has_alpha |= colour[3] != UINT8_MAX;
        raster->is_rgb |= colour[0] != colour[1] || colour[0] != colour[2];
    }
    raster->is_rgb |= raster->has_alpha;
    raster->bands = raster->is_rgb ? 3 + raster->has_alpha : 1;
    raster->read = read_colours;
}

static void close_indices(struct tb_raster *raster)
{
    tb_raster_close(raster->state);
}

struct tb_raster *tb_palette_expand(struct tb_raster *indices, struct tb_error *err)
{
    struct tb_raster *raster =
        tb_raster_new(indices->sources, indices->path.text, &indices->request, err);
    if (!raster) {
        tb_raster_close(indices);
        return NULL;
    }
    (indices->palette_size > 0 ? look_up : invert)(raster, indices);
    raster->format = indices->format;
    raster->width = indices->width;
    raster->height = indices->height;
    raster->is_picture = true;
    raster->placed = indices->placed;
    memcpy(raster->transform, indices->transform, sizeof raster->transform);
    raster->crs = indices->crs;
    indices->crs = NULL;
    raster->state = indices;
    raster->close = close_indices;
    if (tb_raster_ready(raster, err))
        return raster;
    tb_raster_close(raster);
    return NULL;
}
