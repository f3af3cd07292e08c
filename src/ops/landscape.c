#include "ops/landscape.h"

#include "graph/work.h"

#include <math.h>

const char *const tb_noise_names[] = {"value", "ridged", "warped", NULL};

static const double FEATURE_SAMPLES = 512, RELIEF_TO_FEATURE = 0.3;

/* Both are shares of the relief. */
static const double COASTAL_PLAIN = 0.06, BEACH = 0.006;

void tb_landscape_init(struct tb_landscape *landscape, const struct tb_landscape_options *options)
{
    double feature =
        isnan(options->feature_size) ? FEATURE_SAMPLES * options->spacing : options->feature_size;
    *landscape = (struct tb_landscape){
        .seed = options->seed,
        .spacing = options->spacing,
        .origin = {(int64_t)options->origin[0], (int64_t)options->origin[1]},
        .feature_size = feature,
        .relief = isnan(options->relief) ? RELIEF_TO_FEATURE * feature : options->relief,
        .sea = options->sea,
    };
    tb_relief_init(&landscape->noise, options->noise, options->seed, feature / options->spacing);
}

/* Presses the noise into 0..relief with a curve that never clips, and leaves the low ground broad
 * and the high ground steep. */
static void to_heights(float *values, int count, float relief)
{
    for (int i = 0; i < count; i++) {
        float share = 0.5F + 0.5F * values[i] / sqrtf(values[i] * values[i] + 3);
        values[i] = relief * share * (0.5F + 0.5F * share);
    }
}

/* Draws the ground near sea level towards it, which makes shallows and coastal plains. */
static void level_coasts(float *heights, int count, float sea, float reach)
{
    for (int i = 0; i < count; i++) {
        float above = heights[i] - sea, far = above / reach;
        heights[i] -= 0.7F * above / (1 + far * far);
    }
}

static bool fill(struct tb_work *work)
{
    const struct tb_landscape *landscape = work->node->state;
    struct tb_rect rect = work->area;
    int64_t x = landscape->origin[0] + rect.x, y = landscape->origin[1] + rect.y;
    float *heights = work->out;
    for (int row = 0; row < rect.height; row++, heights += rect.width) {
        TB_BEST(tb_relief_row, &landscape->noise, x, y + row, rect.width, heights);
        to_heights(heights, rect.width, (float)landscape->relief);
        if (landscape->sea > 0 && landscape->sea < landscape->relief)
            level_coasts(heights, rect.width, (float)landscape->sea,
                         (float)(COASTAL_PLAIN * landscape->relief));
    }
    return true;
}

static const struct tb_op op = {"the landscape", .fill = fill};

struct tb_node *tb_landscape_heights(const struct tb_landscape *landscape, struct tb_size size,
                                     struct tb_error *err)
{
    const double facts[] = {landscape->noise.kind,   landscape->seed,   landscape->spacing,
                            landscape->feature_size, landscape->relief, landscape->sea};
    struct tb_node *node =
        tb_node_new(&op, (struct tb_shape){size.width, size.height, 1, TB_CELL_F32}, TB_NO_INPUTS,
                    TB_PARAMS(facts), err);
    return tb_depend_on(tb_with_state(node, landscape), landscape->origin,
                        sizeof landscape->origin);
}

bool tb_landscape_add_shore(const struct tb_landscape *landscape, struct tb_rules *rules,
                            struct tb_error *err)
{
    if (isnan(landscape->sea))
        return true;
    double beach = BEACH * landscape->relief;
    json_t *shore = json_pack("{s[{ss s{sf sf}}]}", "paint", "layer", "sand", "height", "max",
                              landscape->sea + beach, "soft", beach);
    bool ok = tb_rules_parse(rules, shore, "--sea", err);
    json_decref(shore);
    if (ok)
        tb_rules_sink_last(rules, rules->topmost_count);
    return ok;
}

void tb_georef_origin(const struct tb_georef *place, int64_t origin[2])
{
    /* Grids start on whole or half cells, so round well away from both. */
    const double corner[] = {place->west, -place->north};
    for (int axis = 0; axis < 2; axis++) {
        double cells = floor(corner[axis] / place->step + 0.75);
        origin[axis] = fabs(cells) < 0x1p62 ? (int64_t)cells : 0;
    }
}
