#include "ops/landscape.h"

#include "compute/ground.h"
#include "graph/chain.h"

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
        .noise = options->noise,
        .seed = options->seed,
        .spacing = options->spacing,
        .origin = {(int64_t)options->origin[0], (int64_t)options->origin[1]},
        .feature_size = feature,
        .relief = isnan(options->relief) ? RELIEF_TO_FEATURE * feature : options->relief,
        .sea = options->sea,
    };
    tb_list_octaves(&landscape->octaves, options->noise, options->seed, feature / options->spacing);
}

struct relief {
    struct tb_relief_rule rule;
    struct tb_octaves octaves;
};

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    const struct relief *relief = link->node->params;
    link->table = tb_program_planes(chain->program, TB_INPUT, 1, relief->octaves.count,
                                    sizeof(struct tb_octave));
    return tb_add_relief(chain->program, link->table, &relief->rule, link->area, to);
}

static void load(const struct tb_link *link, void *table)
{
    const struct relief *relief = link->node->params;
    memcpy(table, relief->octaves.list, relief->octaves.count * sizeof(struct tb_octave));
}

static const struct tb_op op = {"the landscape", .plan = plan, .load = load};

struct tb_node *tb_landscape_heights(const struct tb_landscape *landscape, struct tb_size size,
                                     struct tb_device *device, struct tb_error *err)
{
    struct relief relief = {{{landscape->origin[0], landscape->origin[1]},
                             landscape->relief,
                             landscape->sea < landscape->relief ? landscape->sea : 0,
                             COASTAL_PLAIN * landscape->relief},
                            landscape->octaves};
    struct tb_shape shape = {size.width, size.height, 1, TB_CELL_F32};
    return tb_on_device(tb_node_new(&op, shape, TB_NO_INPUTS, TB_PARAMS(relief), err), device);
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
