/* generate.h: an endless made-up landscape, any window of which can be read by itself; and the same
 * noise as fine detail on real ground. */
#ifndef TB_GENERATE_H
#define TB_GENERATE_H

#include "kernels/relief.h"
#include "source/rules/rules.h"

extern const char *const tb_noise_names[]; /* by enum tb_relief_kind */

/* Lengths are metres; NAN asks for the default. */
struct tb_landscape_options {
    int noise, seed;
    double origin[2]; /* whole samples */
    double spacing, feature_size, relief, sea;
};

struct tb_landscape {
    struct tb_relief noise;
    int64_t origin[2];                /* the world sample that is the window's north-west one */
    double feature_size, relief, sea; /* heights lie between 0 and relief; sea may be NAN */
};

void tb_landscape_init(struct tb_landscape *landscape, const struct tb_landscape_options *options);

/* Any rectangle, counted from the origin, into rows that are `pitch` samples apart. */
void tb_landscape_read(const struct tb_landscape *landscape, struct tb_rect rect, float *heights,
                       size_t pitch);

/* Adds beaches and a sea bed over the rules, if there is a sea. */
bool tb_landscape_add_shore(const struct tb_landscape *landscape, struct tb_rules *rules,
                            struct tb_error *err);

/* The world sample coordinates of a placed grid's first sample, so that crops of one map agree. */
void tb_georef_origin(const struct tb_georef *place, int64_t origin[2]);

struct tb_detail {
    struct tb_relief noise;
    int64_t origin[2];
    float deviation; /* metres */
};

/* `cell` is the source's spacing, in samples of the grid at `place`. */
void tb_detail_init(struct tb_detail *detail, const struct tb_georef *place, double cell,
                    double deviation, int seed);

/* Voids stay void. */
void tb_detail_add(const struct tb_detail *detail, struct tb_rect rect, float *heights);

#endif
