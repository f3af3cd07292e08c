/* tile_packer.h: one tile of a node, to the bytes that a map stores. */
#ifndef TB_TILE_PACKER_H
#define TB_TILE_PACKER_H

#include "store/tile_codec.h"

/* Start from {0}. It belongs to one thread at a time. */
struct tb_tile_packer {
    struct tb_tile_codec codec;
    struct tb_buffer planes;
    struct tb_reports reports; /* of the last tile; none if that was recalled */
};

void tb_tile_packer_free(struct tb_tile_packer *packer);

/* Fills `planes` and `reports`. */
bool tb_tile_read(struct tb_tile_packer *packer, struct tb_node *node, size_t tile,
                  struct tb_error *err);

bool tb_tile_pack(struct tb_tile_packer *packer, const struct tb_map_content *content,
                  enum tb_compression compression, size_t tile, struct tb_stored_tile *packed,
                  struct tb_error *err);

#endif
