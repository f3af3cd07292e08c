#include "cli/options/generate.h"

#include <math.h>

struct given {
    struct tb_landscape_options landscape;
    struct tb_size size;
};

#define AT(field) offsetof(struct given, field)
static const struct tb_option landscape_options[] = {
    {.name = "origin",
     .kind = TB_OPT_NUMBERS,
     .at = AT(landscape.origin),
     .count = 2,
     .min = -1e15,
     .max = 1e15,
     .fallback = "0,0",
     .value = "X,Y",
     .brief = "Where this piece lies in the endless world",
     .help = "The north-west sample's place in the endless world, in samples east and south"},
    {.name = "noise",
     .kind = TB_OPT_CHOICE,
     .at = AT(landscape.noise),
     .choices = tb_noise_names,
     .fallback = "ridged",
     .brief = "The kind of ground",
     .help = "The kind of ground: plain octaves of value noise, mountain ranges, or winding hills"},
    {.name = "feature-size",
     .kind = TB_OPT_NUMBER,
     .at = AT(landscape.feature_size),
     .min = 1e-6,
     .max = 1e9,
     .value = "METRES",
     .brief = "About the width of the largest hills",
     .help = "About the width of the largest hills (default: 512 samples)"},
    {.name = "relief",
     .kind = TB_OPT_NUMBER,
     .at = AT(landscape.relief),
     .min = 1e-6,
     .max = 1e9,
     .value = "METRES",
     .brief = "All heights lie between 0 and this",
     .help = "All heights lie between 0 and this (default: 0.3 of the feature size)"},
    {0},
};

static const struct tb_option window_options[] = {
    {.name = "size",
     .kind = TB_OPT_SIZE,
     .at = AT(size),
     .min = 1,
     .max = TB_MAX_SIDE,
     .fallback = "1025",
     .value = "WxH",
     .help = "The terrain's samples across and down; one number is a square"},
    {.name = "spacing",
     .kind = TB_OPT_NUMBER,
     .at = AT(landscape.spacing),
     .min = 1e-6,
     .max = 1e6,
     .fallback = "1",
     .value = "METRES",
     .help = "The distance between samples"},
    {.name = "sea",
     .kind = TB_OPT_NUMBER,
     .at = AT(landscape.sea),
     .min = -1e6,
     .max = 1e6,
     .value = "METRES",
     .brief = "Level the ground into shores at this height",
     .help = "The height of the sea: the ground levels out near it, and preset rules paint sand up "
             "to it (default: none)"},
    {0},
};

const struct tb_option_group tb_landscape_group = {
    .title = "Generated ground", .topic = "noise", .options = landscape_options};
const struct tb_option_group tb_window_group = {
    .title = "Window", .topic = "noise", .options = window_options};

bool tb_check_source_options(const struct tb_call *call, bool generate, struct tb_error *err)
{
    if (generate && call->operands.count > 0)
        return tb_fail(err, TB_USAGE,
                       "%s: --generate takes the place of a DEM; drop one of the two, or see "
                       "--detail, which adds noise to a DEM",
                       call->operands.items[0]);
    for (int i = 0; i < call->argument_count; i++) {
        const char *name = call->arguments[i].name;
        if (!generate && tb_group_has(&tb_landscape_group, name))
            return tb_fail(err, TB_USAGE, "--%s shapes generated ground, so it needs --generate",
                           name);
        if (generate && !tb_group_has(&tb_window_group, name) &&
            (tb_group_has(&tb_dem_group, name) || tb_group_has(&tb_plan_group, name) ||
             tb_group_has(&tb_detail_group, name) || tb_group_has(&tb_enlarge_group, name)))
            return tb_fail(err, TB_USAGE, "--%s is for a DEM, and --generate reads none", name);
    }
    return true;
}

static bool read_given(struct tb_call *call, struct given *given, struct tb_error *err)
{
    /* In a build, --sea voxels=N is for that target alone, and must be passed over here. */
    const struct tb_option_group *unused;
    struct tb_option_group window = tb_window_group;
    window.per_target = tb_command_option(call->command, "target", &unused);
    if (!tb_call_options(call, &tb_landscape_group, given, err) ||
        !tb_call_target_options(call, &window, "generate", given, err))
        return false;
    const struct tb_landscape_options *options = &given->landscape;
    if (given->size.height == 0)
        given->size.height = given->size.width;
    if (options->origin[0] != floor(options->origin[0]) ||
        options->origin[1] != floor(options->origin[1]))
        return tb_fail(err, TB_USAGE, "--origin is in samples, so both must be whole numbers");
    double samples = options->feature_size / options->spacing;
    if (samples < 2 || samples > 1 << TB_MOST_SCALES)
        return tb_fail(err, TB_USAGE,
                       "--feature-size %g is %.3g samples at a --spacing of %g; it must be from 2 "
                       "to %d samples",
                       options->feature_size, samples, options->spacing, 1 << TB_MOST_SCALES);
    return true;
}

static void record(struct tb_call *call, struct tb_folder *folder,
                   const struct tb_landscape_options *options, const struct tb_landscape *landscape)
{
    tb_call_record_import(call, folder);
    /* These are a DEM's options in `build` alone, and the manifest has them already. */
    for (const struct tb_option *option = window_options; option->name; option++)
        json_object_del(json_object_get(folder->stages[TB_IMPORT], "options"), option->name);
    json_t *generated = json_pack(
        "{si ss s[II] sf sf so}", "seed", options->seed, "noise", tb_noise_names[options->noise],
        "origin", (json_int_t)landscape->origin[0], (json_int_t)landscape->origin[1],
        "feature_size", landscape->feature_size, "relief", landscape->relief, "sea",
        isnan(landscape->sea) ? json_null() : json_real(landscape->sea));
    json_object_set(folder->stages[TB_IMPORT], "generated", generated);
    tb_result(call->run, "generated", generated);
}

bool tb_call_generate(struct tb_call *call, struct tb_folder *folder, struct tb_error *err)
{
    struct given given;
    struct tb_import_options options;
    if (!read_given(call, &given, err) || !tb_call_import_options(call, &options, err))
        return false;
    given.landscape.seed = options.masks.seed == TB_UNSET ? 0 : options.masks.seed;
    tb_run_used(call->run, "seed");
    struct tb_landscape landscape;
    tb_landscape_init(&landscape, &given.landscape);
    options.landscape = &landscape;
    /* A window's own range would give each window other 16-bit heights, and other paint. */
    if (!options.dem.height_range.given)
        options.dem.height_range = (struct tb_range){true, 0, landscape.relief};

    tb_say(call->run, "Source   %s noise, seed %d, from %.0f,%.0f, with features of %g m",
           tb_noise_names[given.landscape.noise], given.landscape.seed, given.landscape.origin[0],
           given.landscape.origin[1], landscape.feature_size);
    if (landscape.sea >= landscape.relief)
        tb_warn(call->run, "no-land",
                "--sea %g covers all the land, which lies under %g m; lower it, or raise --relief",
                landscape.sea, landscape.relief);
    folder->terrain.width = given.size.width;
    folder->terrain.height = given.size.height;
    folder->terrain.spacing = given.landscape.spacing;
    folder->terrain.georef = (struct tb_georef){0};
    if (!tb_generate(folder, &options, err))
        return false;
    record(call, folder, &given.landscape, &landscape);
    return true;
}
