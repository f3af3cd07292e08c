/* map_pair.h: the same map in two terrains of one size, and how far apart its samples are. */
#ifndef TB_MAP_PAIR_H
#define TB_MAP_PAIR_H

#include "graph/key.h"
#include "store/folder.h"

struct tb_map_pair {
    const char *name;
    struct tb_node *maps[2];
    struct tb_stale changed; /* no sample outside these tiles differs */
};

/* Close it whether or not this succeeds. */
bool tb_map_pair_open(struct tb_map_pair *pair, struct tb_folder *a, struct tb_folder *b,
                      const char *name, struct tb_error *err);
void tb_map_pair_close(struct tb_map_pair *pair);

/* Each sample's largest difference in any band, in `scratch`: in metres for heights, in 255ths for
 * weights, and 1 between words that differ. A band that one map lacks counts as zero. */
const float *tb_map_pair_gaps(const struct tb_map_pair *pair, struct tb_rect rect,
                              struct tb_buffer *scratch, struct tb_error *err);

/* The first pair is the heights. Draws their relief in grey, their changes in red, others' in blue.
 */
bool tb_draw_differences(struct tb_run *run, const struct tb_terrain *terrain,
                         const struct tb_map_pair *pairs, int count, const char *path,
                         struct tb_error *err);

#endif
