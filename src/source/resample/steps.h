/* steps.h: smoothing the terraces of coarsely quantised heights. */
#ifndef TB_STEPS_H
#define TB_STEPS_H

#include "source/resample/surface.h"

/* No height moves by more than half of `step`, so the result still rounds to the source. */
bool tb_smooth_steps(const struct tb_surface *source, double step, struct tb_rect rect,
                     float *heights, struct tb_error *err);

#endif
