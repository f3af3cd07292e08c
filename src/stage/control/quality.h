/* quality.h: what two layers a texel cost a terrain: dropped weight and false edges. */
#ifndef TB_QUALITY_H
#define TB_QUALITY_H

#include "stage/control/control.h"
#include "store/tile_set.h"

/* Adds the whole terrain's figures to derive's record, and reports them. They are control->tally's
 * if that has seen every texel. Otherwise they are the published ones, mended for the `stale`
 * tiles; or, where that is NULL or would save no work, they are measured afresh. */
bool tb_record_quality(struct tb_folder *folder, struct tb_control *control,
                       const struct tb_tile_set *stale, struct tb_error *err);

#endif
