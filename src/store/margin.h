/* margin.h: the samples round a map that was cut from more ground. With them, whatever looks at
 * neighbours gives at the map's edge what it would have given on the uncut ground.
 *
 * A margin is stored as a larger map with zeros in the middle, which take almost no room. */
#ifndef TB_MARGIN_H
#define TB_MARGIN_H

#include "store/map.h"

struct tb_margin_content {
    struct tb_map_shape shape; /* of the map that is surrounded */
    struct tb_rect outer;      /* the map and its margin, in the map's samples */
    tb_tile_filler *fill;      /* is asked only for what lies outside the map */
    void *context;
    struct tb_map *middle; /* to copy in place of the zeros; or NULL */
};

bool tb_margin_write(struct tb_run *run, const char *path, struct tb_margin_content content,
                     struct tb_error *err);

/* Goes on from `*hash`, with all that a map's margin says. */
bool tb_margin_hash(const struct tb_map *map, int jobs, uint64_t *hash, struct tb_error *err);

#endif
