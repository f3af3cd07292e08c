/* quality.h: what two layers a texel cost a terrain: dropped weight and false edges. */
#ifndef TB_QUALITY_H
#define TB_QUALITY_H

#include "stage/control/control.h"

/* Adds the whole terrain's figures to derive's record, and reports them. They are the fact of the
 * control's pairs, if that has seen every texel. Otherwise they are the published ones, mended
 * where the weights differ from `earlier`; or, if that is NULL or would save no work, measured
 * afresh. */
bool tb_record_quality(struct tb_folder *folder, const struct tb_control *control,
                       const struct tb_control *earlier, struct tb_error *err);

#endif
