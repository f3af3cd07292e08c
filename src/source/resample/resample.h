/* resample.h: a grid at another spacing, a rectangle at a time and in bounded memory.
 *
 * Shrinking prefilters with a tent as wide as the step. No value lies outside those it was made
 * from. A result is void exactly where its nearest source sample is, or more than half a cell
 * outside the source, and voids weigh nothing in their neighbours. Safe from many threads. */
#ifndef TB_RESAMPLE_H
#define TB_RESAMPLE_H

#include "source/resample/surface.h"
#include "store/map.h"

enum tb_resampling {
    TB_NEAREST, /* copies bits: for flags, classes, angles and words */
    TB_LINEAR,  /* for weights and colours */
    TB_CUBIC,   /* for heights: enlarges along monotone cubics, which leave no creases */
    /* For a grid that another may adjoin. In the half cell past its last sample, or beside a void,
     * it keeps its slope where TB_CUBIC goes flat, and so may pass the values around it. */
    TB_CUBIC_ONWARD,
};

/* Result i lies at source position origin + i * step, counted in samples. */
struct tb_axis {
    double origin, step;
};

/* The axis that puts the first and last samples of two grids together. */
struct tb_axis tb_axis_fit(int source_samples, int result_samples);
bool tb_axis_is_shift(struct tb_axis axis); /* by a whole number of samples */

bool tb_resample(const struct tb_surface *source, struct tb_axis across, struct tb_axis down,
                 enum tb_resampling method, struct tb_rect rect, float *samples,
                 struct tb_error *err);

struct tb_map_band {
    struct tb_map *map;
    int band;
};

/* Bytes come as 0 to 255 and words as their bits. The band must outlast the surface. */
struct tb_surface tb_map_surface(struct tb_map_band *band);

#endif
