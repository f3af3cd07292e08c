#include "cli/options/import.h"

#include "base/json.h"
#include "cli/options/common.h"
#include "compute/layout.h"
#include "export/earlier.h"
#include "source/paint/classes.h"
#include "source/vector/request.h"

#include <string.h>

static const char *const alphas[] = {"auto", "layer", "ignore", NULL};
static const char *const combinations[] = {"normalize", "stack", NULL};

#define AT(field) offsetof(struct tb_import_options, field)
static const struct tb_option paint_options[] = {
    {.name = "weights",
     .letter = 'w',
     .kind = TB_OPT_LIST,
     .at = AT(masks.weights),
     .path = TB_NAMED_PATH,
     .value = "[NAMES=]FILE",
     .brief = "A mask: each channel paints the next layer",
     .help = "A mask, or a folder of them; each channel is the next layer. NAMES, as in "
             "grass,rock,-,grass, sends channels to layers: - skips one, and a repeated name sums"},
    {.name = "layer-names",
     .kind = TB_OPT_TEXT,
     .at = AT(masks.layer_names),
     .value = "NAME,...",
     .help = "The layers in order, painted by masks or rules. Channels with no name of their own "
             "take these in turn"},
    {.name = "base-layer",
     .kind = TB_OPT_TEXT,
     .at = AT(masks.base_layer),
     .value = "NAME",
     .help = "A layer that takes whatever the masks, or rules alone, leave uncovered; a new one "
             "goes first"},
    {.name = "combine",
     .kind = TB_OPT_CHOICE,
     .at = AT(masks.combine),
     .choices = combinations,
     .fallback = "normalize",
     .help = "Where masks overlap: share in proportion, or let each layer cover those before it",
     .idle = "there are no two masks to combine"},
    {.name = "alpha",
     .kind = TB_OPT_CHOICE,
     .at = AT(masks.alpha),
     .choices = alphas,
     .fallback = "auto",
     .help = "Whether a mask's alpha is a layer. auto: unless it is at full scale everywhere",
     .idle = "no mask has an alpha channel"},
    {.name = "invert",
     .kind = TB_OPT_LIST,
     .at = AT(masks.invert),
     .value = "LAYER",
     .help = "Invert a layer's mask, by name or by number from 0"},
    {.name = "mask-levels",
     .kind = TB_OPT_LIST,
     .at = AT(masks.levels),
     .value = "LAYER=LOW:HIGH",
     .help = "Stretch a layer's mask, which runs from 0 to 1, so that LOW is empty and HIGH full"},
    {.name = "classes",
     .kind = TB_OPT_TEXT,
     .at = AT(masks.classes),
     .path = TB_PATH,
     .value = "FILE",
     .brief = "Paint from a land-cover map",
     .help = "A land-cover raster, whose classes become layers"},
    {.name = "class-band",
     .kind = TB_OPT_INT,
     .at = AT(masks.class_band),
     .min = 1,
     .max = 65535,
     .value = "N",
     .help = "The band of --classes that holds the class numbers, from 1",
     .idle = "--classes was not given"},
    {.name = "class-table",
     .kind = TB_OPT_TEXT,
     .at = AT(masks.class_table),
     .path = TB_DOCUMENT_PATH,
     .choices = tb_class_table_names,
     .value = "nlcd|worldcover|FILE",
     .help = "Which class goes to which layer, as CSV or JSON (default: a layer for each class)"},
    {.name = "feather",
     .kind = TB_OPT_NUMBER,
     .at = AT(masks.feather),
     .max = 1e6,
     .value = "METRES",
     .help = "The width of the blend between classes (default: one land-cover cell)",
     .idle = "it is under two samples wide, as the default is"},
    {.name = "edge-noise",
     .kind = TB_OPT_NUMBER,
     .at = AT(masks.edge_noise),
     .max = 1e6,
     .value = "METRES",
     .help = "The most that noise moves a class's edge (default: one cell, where cells are coarser "
             "than the terrain)",
     .idle = "it is under half a sample, as the default is"},
    {.name = "seed",
     .kind = TB_OPT_INT,
     .at = AT(masks.seed),
     .max = INT_MAX,
     .value = "N",
     .brief = "Choose another pattern",
     .help = "Chooses the pattern of noise and of gullies (default: 0)",
     .idle = "nothing here uses noise"},
    {.name = "holes",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.holes),
     .path = TB_PATH,
     .value = "FILE",
     .help = "A mask that is not zero where the ground is cut away"},
    {.name = "navigable",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.navigable),
     .path = TB_PATH,
     .value = "FILE",
     .help = "A mask that is not zero where the ground can be walked"},
    {.name = "rotation",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.rotation),
     .path = TB_PATH,
     .value = "FILE",
     .help = "Texture rotation: turns as floats, or one turn over a whole-number type's range"},
    {.name = "scale",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.scale),
     .path = TB_PATH,
     .value = "FILE",
     .help = "Texture scale, as multipliers"},
    {.name = "color",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.color),
     .path = TB_PATH,
     .value = "FILE",
     .help = "A colour map: grey, RGB or RGBA"},
    {.name = "custom",
     .kind = TB_OPT_LIST,
     .at = AT(extras.custom),
     .path = TB_NAMED_PATH,
     .value = "NAME=FILE",
     .help = "The whole-number values of a layout's custom field"},
    {.name = "control",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.control),
     .path = TB_PATH,
     .value = "FILE",
     .help = "A packed control map to take apart, instead of --weights"},
    {.name = "from-layout",
     .kind = TB_OPT_TEXT,
     .at = AT(extras.from_layout),
     .path = TB_DOCUMENT_PATH,
     .choices = tb_layout_presets,
     .value = "compact|terrain3d|FILE.json",
     .help = "The layout that --control was packed in"},
    {.name = "surround",
     .kind = TB_OPT_NUMBER,
     .at = AT(surround),
     .min = 1e-3,
     .max = 1e6,
     .value = "METRES",
     .help =
         "Keep coarse heights this far past the terrain, where the sources have them. The targets "
         "mesh, terrain3d, unity, unreal and ogre then write that ground as surround.glb"},
    {0},
};

const struct tb_option_group tb_paint_group = {
    .title = "Weights and other maps", .topic = "weights", .options = paint_options};

static const struct tb_option detail_options[] = {
    {.name = "detail",
     .kind = TB_OPT_NUMBER,
     .at = AT(detail),
     .max = 1e4,
     .value = "METRES",
     .help = "Roughen enlarged heights with noise that is finer than the source's cells, and has "
             "this standard deviation on steep ground; gentle ground gets less",
     .idle = "it is 0"},
    {0},
};

const struct tb_option_group tb_detail_group = {
    .title = "Made-up detail", .topic = "shaping", .options = detail_options};

static const char *const enlargements[] = {"monotone", "smooth", "eroded", NULL};

static const struct tb_option enlarge_options[] = {
    {.name = "enlarge",
     .kind = TB_OPT_CHOICE,
     .at = AT(enlarge),
     .choices = enlargements,
     .brief = "Make up the ground between coarse samples",
     .help = "The surface between a source's samples. monotone (the default) never passes the "
             "heights around it; smooth has no creases; eroded adds the gullies and ridges that "
             "ground so rough would have",
     .idle = "the heights are not enlarged"},
    {0},
};

const struct tb_option_group tb_enlarge_group = {
    .title = "Enlarging", .topic = "shaping", .options = enlarge_options};

static const struct tb_option erode_options[] = {
    {.name = "erode",
     .kind = TB_OPT_NUMBER,
     .at = AT(erode),
     .max = 1,
     .value = "STRENGTH",
     .brief = "Cut gullies, from 0 (none) to 1 (badlands)",
     .help = "Cut branching gullies into every slope, from 0 (none) to 1 (badlands)"},
    {0},
};

const struct tb_option_group tb_erode_group = {
    .title = "Erosion", .topic = "shaping", .options = erode_options};

static const struct tb_option shape_options[] = {
    {.name = "shape",
     .kind = TB_OPT_LIST,
     .at = AT(shapes),
     .path = TB_NAMED_PATH,
     .value = "KIND=FILE[,KEY=VALUE]...",
     .brief = "Lay a road, river, pad or lake from a vector file",
     .help =
         "Apply a vector file's features, in order. Kinds, with their keys in metres: road "
         "(width, shoulder, grade in per cent), river (width, depth, shoulder), pad (height, "
         "shoulder), lake (height, depth, shoulder), paint and hole (width, shoulder). All take "
         "layer=NAME, mask=NAME, where=SQL and table=NAME, and @FIELD for a number"},
    {0},
};

const struct tb_option_group tb_shape_group = {
    .title = "Roads, pads and water", .topic = "shaping", .options = shape_options};

static bool has_group(const struct tb_call *call, const struct tb_option_group *group)
{
    for (int i = 0; tb_command_group(call->command, i); i++)
        if (tb_command_group(call->command, i) == group)
            return true;
    return false;
}

static bool take_group(struct tb_call *call, const struct tb_option_group *group, void *values,
                       struct tb_error *err)
{
    int count = call->argument_count;
    call->argument_count = has_group(call, group) ? count : 0;
    bool ok = tb_call_options(call, group, values, err);
    call->argument_count = count;
    return ok;
}

bool tb_call_import_options(struct tb_call *call, struct tb_import_options *options,
                            struct tb_error *err)
{
    *options = (struct tb_import_options){.device = call->device};
    return take_group(call, &tb_height_range_group, &options->dem, err) &&
           take_group(call, &tb_dem_group, &options->dem, err) &&
           take_group(call, &tb_plan_group, &options->plan, err) &&
           take_group(call, &tb_detail_group, options, err) &&
           take_group(call, &tb_enlarge_group, options, err) &&
           take_group(call, &tb_erode_group, options, err) &&
           take_group(call, &tb_shape_group, options, err) &&
           take_group(call, &tb_paint_group, options, err) &&
           take_group(call, &tb_rules_group, &options->rules, err);
}

/* Only the file loses its folders, and not a query that has a slash in it. */
static void record_shapes(const struct tb_call *call, json_t *recorded)
{
    struct tb_shape_request shape;
    for (int i = 0, count = 0; i < call->argument_count; i++) {
        const char *text = call->arguments[i].text;
        if (strcmp(call->arguments[i].name, "shape") != 0 ||
            !tb_parse_shape(text, &shape, &(struct tb_error){0}))
            continue;
        int kind = (int)strcspn(text, "=") + 1;
        const char *name = text + kind + (tb_path_name(shape.path.text) - shape.path.text);
        json_array_set_new(recorded, count++,
                           tb_json_string(tb_path("%.*s%s", kind, text, name).text));
    }
}

void tb_call_record_import(const struct tb_call *call, struct tb_folder *folder)
{
    static const struct tb_option_group *const groups[] = {TB_IMPORT_GROUPS};
    json_t *options = json_object();
    for (size_t i = 0; i < TB_COUNT(groups); i++)
        if (has_group(call, groups[i]))
            json_object_update_new(options, tb_call_record(call, groups[i]));
    record_shapes(call, json_object_get(options, "shape"));
    json_object_set_new(folder->stages[TB_IMPORT], "options", options);
}

bool tb_call_import(struct tb_call *call, struct tb_folder *folder, struct tb_error *err)
{
    struct tb_import_options options;
    if (!tb_call_import_options(call, &options, err) ||
        !tb_import(folder, call->operands, &options, err))
        return false;
    tb_call_record_import(call, folder);
    return true;
}

bool tb_call_new_terrain(struct tb_call *call,
                         bool (*stage)(struct tb_call *, struct tb_folder *, struct tb_error *),
                         struct tb_error *err)
{
    const char *output;
    if (!tb_call_options(call, &tb_terrain_output_group, &output, err))
        return false;
    struct tb_folder *folder = tb_folder_open(call->run, output, TB_CREATE, err);
    bool ok = folder && stage(call, folder, err) && tb_folder_commit(folder, err) &&
              tb_review_exports(NULL, 0, folder, err);
    tb_folder_close(folder);
    return ok;
}
