/* tile_set.h: some of a map's tiles, such as those that changed. */
#ifndef TB_TILE_SET_H
#define TB_TILE_SET_H

#include "store/map.h"

struct tb_tile_set {
    int across, down;
    bool *marks; /* along rows; free it at the end */
};

/* An empty set. */
bool tb_tile_set_init(struct tb_tile_set *set, int width, int height, struct tb_error *err);

size_t tb_tile_set_total(const struct tb_tile_set *set);
size_t tb_tile_set_count(const struct tb_tile_set *set);
void tb_tile_set_fill(struct tb_tile_set *set);

/* Adds the tiles of `other`, and with `neighbours` the eight around each too. */
void tb_tile_set_add(struct tb_tile_set *set, const struct tb_tile_set *other, bool neighbours);

/* Whether any sample of the rectangle lies in a tile of the set. */
bool tb_tile_set_meets(const struct tb_tile_set *set, struct tb_rect rect);

/* Adds the tiles whose stored bytes differ between two maps of one shape, and those along the
 * edges if the margins differ. */
bool tb_tile_set_add_changes(struct tb_tile_set *set, struct tb_map *before, struct tb_map *after,
                             int jobs, struct tb_error *err);

#endif
