/* A raster of palette indices, seen as its colours. */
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
    for (int i = 0; i < indices->palette_size; i++) {
        const uint8_t *colour = indices->palette[i];
        raster->has_alpha |= colour[3] != UINT8_MAX;
        raster->is_rgb |= colour[0] != colour[1] || colour[0] != colour[2];
    }
    raster->is_rgb |= raster->has_alpha;
    raster->bands = raster->is_rgb ? 3 + raster->has_alpha : 1;
    raster->format = indices->format;
    raster->width = indices->width;
    raster->height = indices->height;
    raster->is_picture = true;
    raster->placed = indices->placed;
    memcpy(raster->transform, indices->transform, sizeof raster->transform);
    raster->crs = indices->crs;
    indices->crs = NULL;
    raster->state = indices;
    raster->read = read_colours;
    raster->close = close_indices;
    if (tb_raster_ready(raster, err))
        return raster;
    tb_raster_close(raster);
    return NULL;
}
