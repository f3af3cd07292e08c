/* ops.h: the operations that graphs are made of. Each has a file here, and each takes over its
 * input nodes: see graph/node.h. An op that interprets a kind of source lies beside its reader. */
#ifndef TB_OPS_H
#define TB_OPS_H

#include "graph/read.h"

/* Arranging samples of any kind. */

/* Of bytes or floats. */
struct tb_node *tb_constant(struct tb_shape shape, float value, struct tb_error *err);

/* Its first sample is the corner of `rect`. It can be read past that, as its input can. */
struct tb_node *tb_crop(struct tb_node *input, struct tb_rect rect, struct tb_error *err);

/* Band i is band bands[i] of input i. */
struct tb_node *tb_stack(struct tb_inputs inputs, const int *bands, struct tb_error *err);
struct tb_node *tb_band(struct tb_node *input, int band, struct tb_error *err);

/* `inner` within its bounds, and `outer` round that as far as `reach`, where the edges repeat. */
struct tb_node *tb_surround(struct tb_node *inner, struct tb_node *outer, struct tb_rect reach,
                            struct tb_error *err);

/* Floats, each from the first input that is not void there. If `lazy`, later ones are not read
 * once no void is left. Cost grows slowly with the inputs, if those with a limit lie in order. */
struct tb_node *tb_cover(struct tb_inputs inputs, struct tb_size size, bool lazy,
                         struct tb_error *err);

/* Converting them. */

/* Floats that are void where they are infinite or `nodata`, and, if `by_alpha`, where the last
 * band is not above 0. */
struct tb_node *tb_values(struct tb_node *cells, float nodata, bool by_alpha, struct tb_error *err);

/* value * scale + offset. What is then not finite becomes `neutral`, unless that is NaN. */
struct tb_node *tb_rescale(struct tb_node *values, double scale, double offset, float neutral,
                           struct tb_error *err);

/* value * scale, rounded and clamped. Its fact is 1 if any was well outside 0 to 255. */
struct tb_node *tb_to_bytes(struct tb_node *values, float scale, uint8_t for_void,
                            struct tb_error *err);

/* Bytes: 0 for 0, `for_void` for a void, and `for_set` for all else. */
struct tb_node *tb_flags(struct tb_node *values, uint8_t for_set, uint8_t for_void,
                         struct tb_error *err);
struct tb_node *tb_either(struct tb_node *flags, struct tb_node *others, struct tb_error *err);

/* Words from floats, or from words whose cell was `cell`; voids and `nodata` are 0. Its fact is 1
 * if any had to be rounded or clamped. */
struct tb_node *tb_whole_numbers(struct tb_node *values, enum tb_cell cell, double nodata,
                                 struct tb_error *err);

/* The low and high halves of 32-bit cells as two bands of floats, which can be void; and back from
 * as many bands of `bits` each as fit a word. */
struct tb_node *tb_split_words(struct tb_node *cells, struct tb_error *err);
struct tb_node *tb_join_words(struct tb_node *parts, int bits, uint32_t for_void,
                              struct tb_error *err);

/* Looking at them. */

struct tb_extremes {
    double lowest, highest; /* infinite, and the wrong way round, when all are void */
    uint64_t voids, outside;
    uint64_t count;
};

/* Passes its input on, and finds its extremes and how much of it is outside `low` to `high`. */
struct tb_node *tb_survey(struct tb_node *input, double low, double high, struct tb_error *err);
struct tb_extremes tb_extremes_of(const struct tb_node *survey);

/* Takes a node, and reads all of it for that. */
bool tb_find_extremes(int jobs, struct tb_node *input, double low, double high,
                      struct tb_extremes *found, struct tb_error *err);

/* Resampling. */

enum tb_resampling {
    TB_NEAREST, /* copies bits: for flags, classes, angles and words */
    TB_LINEAR,  /* for weights and colours */
    TB_CUBIC,   /* for heights: enlarges along monotone cubics, which never overshoot */
    /* For a grid that another may adjoin. In the half cell past its last sample, or beside a void,
     * it keeps its slope where TB_CUBIC goes flat, and so may pass the values around it. */
    TB_CUBIC_ONWARD,
    /* As that, but it enlarges with unbroken curvature, and overshoots beside a sharp break. */
    TB_SMOOTH,
};

/* Result i lies at source position origin + i * step, counted in samples. */
struct tb_axis {
    double origin, step;
};

/* The axis that puts the first and last samples of two grids together. */
struct tb_axis tb_axis_fit(int source_samples, int result_samples);
bool tb_axis_is_shift(struct tb_axis axis); /* by a whole number of samples */

/* Floats, but words stay words and a shift is a crop. Shrinking prefilters with a tent as wide as
 * the step. Unless the method says so, no value lies outside those it was made from. A result is
 * void exactly where its nearest source sample is, or more than half a cell outside the source, and
 * voids weigh nothing in their neighbours. */
struct tb_node *tb_resample(struct tb_node *input, struct tb_size size, struct tb_axis across,
                            struct tb_axis down, enum tb_resampling method, struct tb_error *err);

/* Heights. */

/* Endless heights, whose slope carries on past the edge of the ground. */
struct tb_node *tb_extend(struct tb_node *heights, struct tb_error *err);

/* The share of the ground that debris from above covers, from 0 to 1; and the samples round each
 * that it depends on. */
struct tb_node *tb_sediment(struct tb_node *heights, double spacing, struct tb_error *err);
int tb_sediment_reach(double spacing);

/* Flows, spread as far as `reach` samples from their streams, and farther for the larger ones. */
struct tb_node *tb_widen_streams(struct tb_node *flow, int reach, struct tb_error *err);

/* No height moves by more than half of `step`, so the result still rounds to the source. */
struct tb_node *tb_smooth_steps(struct tb_node *heights, double step, struct tb_error *err);

/* What is void, or not between `low` and `high`, becomes `otherwise`. */
struct tb_node *tb_keep_within(struct tb_node *heights, double low, double high, float otherwise,
                               struct tb_error *err);

/* The mean of each two by two that are not void. The input's edges must repeat. */
struct tb_node *tb_halve(struct tb_node *heights, struct tb_error *err);

/* Starts each void from `halved`, which has none, and relaxes it towards its neighbours. */
struct tb_node *tb_relax_voids(struct tb_node *heights, struct tb_node *halved, int rounds,
                               struct tb_error *err);

/* 0 to 65535, which stand for `low` to `high` metres. */
struct tb_node *tb_height_steps(struct tb_node *heights, double low, double high,
                                struct tb_error *err);

/* Two bands of bytes: the east and north parts of the unit normal, with -1 to 1 as 0 to 255. */
struct tb_node *tb_normals(struct tb_node *heights, double spacing, struct tb_error *err);

/* Weights. */

struct tb_node *tb_normalise(struct tb_node *weights, struct tb_error *err); /* to sum to 255 */

#endif
