#include "cli/options/import.h"

#define AT(field) offsetof(struct tb_rules_options, field)
static const struct tb_option options[] = {
    {.name = "rules",
     .kind = TB_OPT_TEXT,
     .at = AT(source),
     .path = TB_DOCUMENT_PATH,
     .choices = tb_rules_presets,
     .value = "PRESET|FILE",
     .brief = "Paint as temperate, alpine, desert or highland",
     .help = "Paint by height, slope, aspect, curvature, noise, drainage and sediment, over any "
             "weights: temperate, alpine, desert, highland, a JSON file or JSON in place (default "
             "with no weights: temperate)"},
    {.name = "paint",
     .kind = TB_OPT_LIST,
     .at = AT(paint),
     .value = "RULE",
     .help = "Add a rule on top, as LAYER,MEASURE=MIN:MAX[:SOFT],... in metres and degrees: "
             "snow,height=2500:,slope=:40. It also takes mask=NAME and opacity=N"},
    {.name = "paint-range",
     .kind = TB_OPT_RANGE,
     .at = AT(range),
     .min = -1e9,
     .max = 1e9,
     .value = "MIN:MAX",
     .help = "The metres that 0% and 100% stand for in rules, the presets' included (default: the "
             "height range)",
     .idle = "no rule gives a height in per cent"},
    {.name = "mask",
     .kind = TB_OPT_LIST,
     .at = AT(masks),
     .path = TB_NAMED_PATH,
     .value = "NAME=FILE",
     .help = "A grey image for rules to be multiplied by, which is no layer itself"},
    {.name = "navigable-slope",
     .kind = TB_OPT_NUMBER,
     .at = AT(navigable_slope),
     .max = 90,
     .value = "DEGREES",
     .help = "Mark ground that is steeper than this as not navigable"},
    {.name = "vary-rotation",
     .kind = TB_OPT_NUMBER,
     .at = AT(vary_rotation),
     .min = 0.001,
     .max = 1e7,
     .value = "METRES",
     .help = "Turn textures at random, in irregular patches this wide, to break up tiling"},
    {.name = "vary-scale",
     .kind = TB_OPT_RANGE,
     .at = AT(vary_scale),
     .value = "MIN:MAX",
     .help = "Scale textures at random between these multipliers, in the same patches"},
    {0},
};

const struct tb_option_group tb_rules_group = {
    .title = "Rules", .topic = "rules", .options = options};
