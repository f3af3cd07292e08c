/* taps.h: which samples of a source each result of resampling is made from. */
#ifndef TB_TAPS_H
#define TB_TAPS_H

#include "ops/ops.h"

static const double TB_SLACK = 1e-6; /* of a sample, for rounding in positions */

/* The parameters of an op that resamples. */
struct tb_resampled {
    struct tb_axis axes[2]; /* across and down */
    int64_t method;
};

/* One axis of that. */
struct tb_tapping {
    struct tb_axis axis;
    int samples; /* in the source */
    enum tb_resampling method;
    double radius; /* of the tent; 0 when not shrinking */
};

struct tb_tap {
    int nearest;     /* -1 outside the source */
    int first, last; /* the samples that it needs */
    int before;      /* the sample at or before its position */
    double position;
    const float *weights; /* for first..last, when shrinking */
};

struct tb_tapping tb_tapping_of(const struct tb_resampled *how, struct tb_shape source, int along);
struct tb_tap tb_find_tap(const struct tb_tapping *tapping, int result); /* with no weights */
struct tb_rect tb_resampled_needs(const struct tb_node *node, int input, struct tb_rect area);

/* For one band of floats along curves, where neither axis shrinks. A device can run it. */
extern const struct tb_op tb_enlarge_op;

static inline int tb_curve_of(enum tb_resampling method)
{
    return (int)method - TB_CUBIC;
}

#endif
