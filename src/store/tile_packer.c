#include "store/tile_packer.h"

#include <stdlib.h>

void tb_tile_packer_free(struct tb_tile_packer *packer)
{
    tb_tile_codec_free(&packer->codec);
    free(packer->planes.data);
    free(packer->reports.bytes.data);
}

bool tb_tile_read(struct tb_tile_packer *packer, struct tb_node *node, size_t tile,
                  struct tb_error *err)
{
    struct tb_rect rect = tb_tile_rect(&node->shape, tile);
    size_t size = tb_area(rect) * tb_cell_size(node->shape.cell) * node->shape.bands;
    packer->reports = (struct tb_reports){.bytes = packer->reports.bytes};
    return tb_reserve(&packer->planes, size, err) &&
           tb_read_reporting(node, rect, TB_ALL_BANDS, packer->planes.data, &packer->reports, err);
}

bool tb_tile_pack(struct tb_tile_packer *packer, const struct tb_map_content *content,
                  enum tb_compression compression, size_t tile, struct tb_stored_tile *packed,
                  struct tb_error *err)
{
    const struct tb_shape *shape = &content->node->shape;
    struct tb_rect rect = tb_tile_rect(shape, tile);
    packer->reports = (struct tb_reports){.bytes = packer->reports.bytes};
    packed->size = 0;
    if (content->recall && !content->recall(content->context, tile, packed, err))
        return false;
    if (packed->size > 0)
        return true;
    if (!tb_tile_read(packer, content->node, tile, err) ||
        (content->made && !content->made(content->context, tile, &packer->reports, err)))
        return false;
    const uint8_t *plane = packer->planes.data;
    for (int band = 0; band < shape->bands; packed->size += packed->band_sizes[band++]) {
        uint8_t *bytes = tb_reserve(&packed->bytes, packed->size + tb_tile_bound(shape->cell), err);
        if (!bytes ||
            !(packed->band_sizes[band] = tb_tile_encode(&packer->codec, shape->cell, compression,
                                                        rect, plane, bytes + packed->size, err)))
            return false;
        plane += tb_area(rect) * tb_cell_size(shape->cell);
    }
    return true;
}
