/* spool.h: levels of one atlas map, unpacked into a scratch file block by block, so that any part
 * can be read in any order. */
#ifndef TB_SPOOL_H
#define TB_SPOOL_H

#include "export/target.h"
#include "stage/atlas/geometry.h"

/* Fill in the first fields, zero the rest, and close `file` whatever happens. */
struct tb_spool {
    const struct tb_atlas *atlas;
    const struct tb_atlas_map *map;
    enum tb_texel_format format; /* the map's own, or TB_BC4 or TB_BC5 */
    int first_channel;           /* that BC takes */
    int first_level, levels;
    struct tb_export_job *job;
    struct tb_file file;
};

bool tb_spool_fill(struct tb_spool *spool, struct tb_error *err);

/* A block's side in units: texels, or BC's 4 x 4 cells. */
int tb_spool_side(const struct tb_spool *spool, int level);

/* A rectangle of units of the whole atlas, with no padding. Safe from many threads. */
bool tb_spool_read(const struct tb_spool *spool, int level, struct tb_rect rect, void *units,
                   struct tb_error *err);

/* How many levels BC can hold with every seam as exact as it was; 0 when not even the first. */
int tb_bc_levels(const struct tb_atlas *atlas);

#endif
