/* rules.h: painting a terrain by height, slope, aspect, curvature, noise and drainage.
 *
 * A sample's weights depend on the heights within tb_rules_halo of it and on its place in the
 * world alone, so overlapping windows agree exactly; but not where it goes by drainage, which is
 * the whole terrain's. docs/rules.md describes the JSON. */
#ifndef TB_RULES_H
#define TB_RULES_H

#include "base/run.h"
#include "graph/node.h"

enum {
    TB_MAX_RULES = 256,
    TB_RULE_NAME_LENGTH = 128,
    TB_RULES_MAX_HALO = 256,
    TB_NO_MASK = -1,
};

enum tb_measure {
    TB_HEIGHT,
    TB_SLOPE,
    TB_ASPECT,
    TB_CURVATURE,
    TB_NOISE,
    TB_FLOW,
    TB_WETNESS,
    TB_SEDIMENT,
    TB_MEASURE_COUNT
};

/* What may move a condition's edges. */
enum tb_shift { TB_BY_NOISE, TB_BY_NORTH, TB_BY_CURVATURE, TB_SHIFT_COUNT };

/* Metres, degrees or a noise value; or, for heights, a share of the height range. */
struct tb_amount {
    double value;
    bool share;
};

struct tb_condition {
    bool given;
    struct tb_amount min, max; /* infinite where open */
    struct tb_amount soft;     /* the width of each edge */
    struct tb_amount shifts[TB_SHIFT_COUNT];
};

struct tb_rule {
    int layer;
    int mask; /* an index of mask_names, or TB_NO_MASK */
    bool invert_mask;
    double opacity;
    struct tb_condition conditions[TB_MEASURE_COUNT];
    double noise_size; /* metres; 0 for that of the whole set */
    int noise_seed;
};

/* Random values, one for each irregular patch of ground. */
struct tb_variation {
    bool given;
    double size; /* metres */
    double min, max;
};

/* Plain data: release it with free. */
struct tb_rules {
    int layer_count; /* the given layers come first */
    int given_count;
    char layer_names[TB_MAX_LAYERS][TB_RULE_NAME_LENGTH];
    int mask_count;
    char mask_names[TB_MAX_RULES][TB_RULE_NAME_LENGTH];
    int mask_layers[TB_MAX_RULES]; /* the given layer that each mask is, or -1 for a file */
    int rule_count;
    struct tb_rule rules[TB_MAX_RULES]; /* from the bottom up */
    int topmost_count;                  /* of those, that stay above any that are added */
    int seed;
    double slope_radius, curvature_radius, stream_radius, noise_size; /* metres */
    double paint_slope_radius; /* takes the place of slope_radius in painting, if it is more */
    double navigable_slope;    /* degrees, or NAN */
    struct tb_variation rotation, scale;
};

extern const char *const tb_rules_presets[]; /* the first is the default */

/* What was not given is NULL, empty or NAN. */
struct tb_rules_options {
    const char *source;   /* a preset's name, a JSON file or JSON in place */
    struct tb_list paint; /* LAYER,MEASURE=MIN:MAX,... */
    struct tb_list masks; /* NAME=FILE */
    double navigable_slope, vary_rotation;
    struct tb_range vary_scale;
    struct tb_range range; /* that shares are of */
    /* For rules with no given weights; where there are some, these two are theirs. */
    const char *layer_names, *base_layer;
    json_t *topmost; /* a document of rules to go above all others, or NULL */
};

bool tb_rules_given(const struct tb_rules_options *options);

/* A preset, then the document, then the flags, each adding to the last. `given` names the layers
 * that they paint over; where there are none and no rule covers all the ground, the default
 * preset goes underneath. `seed` may be TB_UNSET. */
struct tb_rules *tb_rules_open(struct tb_run *run, const struct tb_rules_options *options, int seed,
                               struct tb_list given, struct tb_error *err);

/* Adds a document's rules, and takes its settings but for "preset". `where` starts each message. */
bool tb_rules_parse(struct tb_rules *rules, const json_t *document, const char *where,
                    struct tb_error *err);

/* Moves the last rule beneath the `under` that come before it. */
void tb_rules_sink_last(struct tb_rules *rules, int under);

/* Numbers the layers as --layer-names and --base-layer ask. Those before `named` were named by
 * rules, and one after them is the base layer. */
bool tb_rules_order_layers(struct tb_run *run, struct tb_rules *rules, int named, const char *list,
                           struct tb_error *err);

/* Whether some height is given as a share of the range. */
bool tb_rules_have_shares(const struct tb_rules *rules);

bool tb_rules_use(const struct tb_rules *rules, enum tb_measure measure);
bool tb_rules_use_curvature(const struct tb_rules *rules); /* also to shift an edge */
bool tb_rules_use_flow(const struct tb_rules *rules);      /* also for wetness */
int tb_rules_count_mask_files(const struct tb_rules *rules);

/* The metres that the rules look around a sample. */
double tb_rules_radius(const struct tb_rules *rules);

/* In samples, from 1 to TB_RULES_MAX_HALO: any radius, and that one. */
int tb_rules_reach(double radius, double spacing);
int tb_rules_halo(const struct tb_rules *rules, double spacing);

/* Where a node's first sample is in the world, and the metres that 0% and 100% stand for. */
struct tb_rules_place {
    int64_t origin[2];
    double spacing, height_min, height_max;
};

/* The rules must outlast these nodes. */

/* All but the heights are NULL unless the rules use them. */
struct tb_rule_inputs {
    struct tb_node *heights;
    struct tb_node *weights; /* to paint over */
    struct tb_node *masks;   /* a band of bytes for each mask that is not a given layer */
    struct tb_node *fields;  /* a band for tb_flow, and then one for tb_sediment */
};

/* Weights that sum to 255. */
struct tb_node *tb_paint_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                  struct tb_rule_inputs given, struct tb_error *err);

/* Clears flags where the slope is above navigable_slope. With NULL for them, all start set. */
struct tb_node *tb_navigable_by_rules(const struct tb_rules *rules, double spacing,
                                      struct tb_node *heights, struct tb_node *flags,
                                      struct tb_error *err);

/* `variation` is rules->rotation or rules->scale. */
struct tb_node *tb_vary_by_rules(const struct tb_rules *rules, struct tb_rules_place place,
                                 const struct tb_variation *variation, struct tb_size size,
                                 struct tb_error *err);

#endif
