/* tile_hashes.h: a hash for each tile of a map, along rows, found without decoding it. */
#ifndef TB_TILE_HASHES_H
#define TB_TILE_HASHES_H

#include "store/map.h"

/* Both give an array to be freed, or NULL with err set. */
uint64_t *tb_hash_tiles(const struct tb_map *map, int jobs, struct tb_error *err);

/* Of each tile together with the eight around it. */
uint64_t *tb_hash_neighbourhoods(const struct tb_map *map, int jobs, struct tb_error *err);

#endif
