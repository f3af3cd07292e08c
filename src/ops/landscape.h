/* landscape.h: an endless made-up landscape, any window of which can be read by itself; and the
 * same noise as fine detail on real ground. */
#ifndef TB_LANDSCAPE_H
#define TB_LANDSCAPE_H

#include "format/georef.h"
#include "kernels/octaves.h"
#include "ops/rules/rules.h"

extern const char *const tb_noise_names[]; /* by enum tb_relief_kind */

/* Lengths are metres; NAN asks for the default. */
struct tb_landscape_options {
    int noise, seed;
    double origin[2]; /* whole samples */
    double spacing, feature_size, relief, sea;
};

struct tb_landscape {
    struct tb_octaves octaves;
    int noise, seed;
    double spacing;
    int64_t origin[2];                /* the world sample that is the window's north-west one */
    double feature_size, relief, sea; /* heights lie between 0 and relief; sea may be NAN */
};

void tb_landscape_init(struct tb_landscape *landscape, const struct tb_landscape_options *options);

/* Its heights from the origin on, and without end. With a relief of 0, they are the plain noise. */
struct tb_node *tb_landscape_heights(const struct tb_landscape *landscape, struct tb_size size,
                                     struct tb_device *device, struct tb_error *err);

/* Adds beaches and a sea bed over the rules, if there is a sea. */
bool tb_landscape_add_shore(const struct tb_landscape *landscape, struct tb_rules *rules,
                            struct tb_error *err);

/* The world sample coordinates of a placed grid's first sample, so that crops of one map agree. */
void tb_georef_origin(const struct tb_georef *place, int64_t origin[2]);

/* `cell` is the source's spacing, in samples of the grid at `place`. Voids stay void. */
struct tb_node *tb_add_detail(struct tb_node *heights, const struct tb_georef *place, double cell,
                              double deviation, int seed, struct tb_error *err);

#endif
