/* octaves.h: the octaves that the relief kernel sums, for each kind of made-up ground. */
#ifndef TB_OCTAVES_H
#define TB_OCTAVES_H

#include "kernels/relief_texel.h"

enum { TB_MOST_SCALES = 24, TB_WARPS = 4 };

enum tb_relief_kind { TB_RELIEF_VALUE, TB_RELIEF_RIDGED, TB_RELIEF_WARPED };

struct tb_octaves {
    int64_t count;
    struct tb_octave list[TB_WARPS + 2 * TB_MOST_SCALES];
};

/* They run from `feature` samples a cell down to about two. Their sum has a mean near 0 and a
 * deviation near 1. */
void tb_list_octaves(struct tb_octaves *octaves, enum tb_relief_kind kind, uint64_t seed,
                     double feature);

#endif
