/* stray.h: how far the samples of one finest node lie from the triangles of a coarser level. */
#ifndef TB_STREAM_STRAY_H
#define TB_STREAM_STRAY_H

#include "format/stream_file.h"

struct tb_finest_node {
    const struct tbs_terrain *terrain;
    int x, y;
    const float *metres;
};

/* From this level on, a quad is larger than a finest node. */
int tb_first_wide_level(const struct tbs_terrain *terrain);

/* For such a level, `corners` are those of the quad over the node, in row order. */
float tb_stray(const struct tb_finest_node *node, int level, const float *corners);

#endif
