#include "cli/options/export.h"

#include "base/hash.h"
#include "format/container.h"

#include <string.h>
#include <strings.h>

static const struct tb_option target_options[] = {
    {.name = "target",
     .letter = 't',
     .kind = TB_OPT_LIST,
     .path = TB_NAMED_PATH,
     .value = "NAME[=DIR]",
     .brief = "unity, unreal, terrain3d (Godot), mesh and more",
     .help = "What to write, into DIR or else TERRAIN/NAME: atlas, stream, mesh, 3d-tiles, "
             "terrain3d, unity, unreal, ogre, vixen, images or voxels"},
    {0},
};

const struct tb_option_group tb_target_group = {
    .title = "Targets", .topic = "targets", .options = target_options};

#define AT(field) offsetof(struct tb_export_options, field)
static const struct tb_option export_options[] = {
    {.name = "fit",
     .kind = TB_OPT_CHOICE,
     .at = AT(fit),
     .choices = (const char *const[]){"resample", "pad", "crop", NULL},
     .idle = "the terrain already has a size that the engine takes",
     .brief = "How to reach a size that the engine takes",
     .help = "How to reach a size that the engine takes: change the spacing, add holes to the east "
             "and south, or keep the middle (default: the target chooses, and says so)"},
    {.name = "fit-size",
     .kind = TB_OPT_SIZE,
     .at = AT(fit_size),
     .min = 2,
     .max = TB_MAX_SIDE,
     .value = "WxH",
     .help = "The legal size to fit to, in samples; one number is the longer side (default: the "
             "nearest)"},
    {.name = "tile",
     .kind = TB_OPT_INT,
     .at = AT(tile),
     .min = 2,
     .max = TB_MAX_SIDE,
     .value = "N",
     .brief = "Cut into tiles of N samples a side",
     .help = "Cut into tiles of N samples a side that share their edges. unity: 2^k+1, 33 to 4097; "
             "unreal: a landscape size, such as 1009; vixen: 2^k, 4 to 1024; images, mesh: any; "
             "3d-tiles: up to 4097 (default: 257)"},
    {.name = "abut",
     .kind = TB_OPT_FLAG,
     .at = AT(abut),
     .help = "unreal, images: tiles are at most --tile a side and share no edges, as Unreal 5's "
             "importer expects"},
    {.name = "place",
     .kind = TB_OPT_NUMBERS,
     .count = 2,
     .at = AT(place),
     .min = -1e8,
     .max = 1e8,
     .value = "EAST,SOUTH",
     .brief = "Where the north-west corner goes, in metres",
     .help = "Put the north-west sample this many metres from the world's origin (default: centre "
             "the terrain)"},
    {.name = "anchor",
     .kind = TB_OPT_NUMBERS,
     .count = 2,
     .at = AT(anchor),
     .min = -1e9,
     .max = 1e9,
     .value = "EASTING,NORTHING",
     .help = "Put this point of the terrain's CRS at the world's origin, so that a new crop does "
             "not move the world"},
    {.name = "anchor-degrees",
     .kind = TB_OPT_NUMBERS,
     .count = 2,
     .at = AT(anchor_degrees),
     .min = -360,
     .max = 360,
     .value = "LAT,LON",
     .help = "The same, as a latitude and longitude: for a DEM in degrees, each crop of which gets "
             "a CRS of its own"},
    {.name = "region",
     .kind = TB_OPT_INT,
     .at = AT(region),
     .min = 64,
     .max = 2048,
     .value = "N",
     .help = "terrain3d: samples along a region's side, a power of two (default: that of imported "
             "regions, or 256, or more "
             "where the world needs it)"},
    {.name = "only",
     .kind = TB_OPT_TEXT,
     .at = AT(only),
     .value = "MAPS",
     .help = "terrain3d: in regions that exist, replace just these of height,control,color",
     .idle = "no region was there yet, so all three maps were written"},
    {.name = "images",
     .kind = TB_OPT_TEXT,
     .at = AT(images),
     .value = "MAPS",
     .brief = "images: which maps, as in height,normal",
     .help = "images: which maps, of height, weights, layers, normal, flow, wetness, sediment, "
             "control, "
             "holes, navigable, color, rotation, scale and custom_NAME (default: all that were "
             "imported)"},
    {.name = "image-format",
     .kind = TB_OPT_CHOICE,
     .at = AT(image_format),
     .choices = (const char *const[]){"png", "exr", "raw", "geotiff", NULL},
     .fallback = "png",
     .help = "images: the kind of file"},
    {.name = "level",
     .kind = TB_OPT_INT,
     .at = AT(level),
     .max = 10,
     .value = "N",
     .help = "images: write this level of the atlas's maps, and not the terrain's"},
    {.name = "container",
     .kind = TB_OPT_CHOICE,
     .at = AT(container),
     .choices = tb_container_names,
     .help = "atlas, ogre: the kind of texture file (default: ktx2; for ogre dds-legacy, or oitd "
             "where that cannot hold the atlas)"},
    {.name = "array",
     .kind = TB_OPT_FLAG,
     .at = AT(array),
     .help = "atlas, ogre: write texture arrays with a layer for each block, and not pages"},
    {.name = "bc",
     .kind = TB_OPT_FLAG,
     .at = AT(bc),
     .help = "atlas, ogre: store weights and normals as BC4 and BC5, down to the last level whose "
             "seams can stay exact"},
    {.name = "full-chain",
     .kind = TB_OPT_FLAG,
     .at = AT(full_chain),
     .help = "atlas: go on past the blocks' last level to 1 x 1, as Godot requires"},
    {.name = "samplers",
     .kind = TB_OPT_TEXT,
     .path = TB_PATH,
     .at = AT(samplers),
     .value = "FILE",
     .help = "atlas, ogre: JSON sampler blocks, by map name, that override the safe ones"},
    {.name = "vixen-compensate",
     .kind = TB_OPT_FLAG,
     .at = AT(vixen_compensate),
     .idle = "the terrain has fewer than three layers",
     .help = "vixen: store weights so that the loader's rescaling restores them where three or "
             "more layers overlap"},
    {.name = "node",
     .kind = TB_OPT_INT,
     .at = AT(node),
     .fallback = "129",
     .value = "N",
     .help = "stream: samples along a node's side, 2^k+1 from 5 to 1025"},
    {0},
};

const struct tb_option_group tb_export_group = {
    .title = "Exporting", .topic = "targets", .options = export_options, .per_target = true};

static const struct tb_option map_options[] = {
    {.name = "maps",
     .kind = TB_OPT_TEXT,
     .at = AT(maps),
     .fallback = "height,control",
     .value = "MAP,...",
     .help = "stream: its maps: height, control, weights, normal, holes, color, or all that the "
             "terrain has"},
    {0},
};

const struct tb_option_group tb_maps_group = {
    .title = "Maps", .topic = "targets", .options = map_options};

static const struct tb_option_group *const groups[] = {TB_EXPORT_GROUPS};

static bool takes(const struct tb_target *target, const char *option)
{
    return tb_name_index(target->options, option) >= 0;
}

bool tb_exports_take(const struct tb_exports *exports, const char *option)
{
    bool taken = false;
    for (int i = 0; i < exports->count; i++)
        taken |= takes(exports->items[i].target, option);
    return taken;
}

/* NULL unless it is one of the targets' own options. */
static const struct tb_option_group *group_of(const char *name)
{
    for (size_t i = 1; i < TB_COUNT(groups); i++)
        if (tb_group_has(groups[i], name))
            return groups[i];
    return NULL;
}

static size_t prefix_of(const struct tb_argument *argument)
{
    const struct tb_option_group *group = group_of(argument->name);
    return group && group->per_target ? tb_target_prefix(argument->text) : 0;
}

/* Hashes what was given for one option: a file by its bytes, so that its place does not count. */
static bool hash_option(const struct tb_call *call, const struct tb_option *option,
                        struct tb_export *export, struct tb_error *err)
{
    const char *target = export->target->name;
    uint64_t plain = 0, own = 0;
    for (int i = 0; i < call->argument_count; i++) {
        const char *text = call->arguments[i].text;
        size_t prefix = prefix_of(&call->arguments[i]);
        if (strcmp(call->arguments[i].name, option->name) != 0 ||
            (prefix &&
             (prefix != strlen(target) + 1 || strncasecmp(text, target, prefix - 1) != 0)))
            continue;
        const char *path = tb_option_path_in(option, text + prefix);
        uint64_t hash = tb_hash(text + prefix, strlen(text + prefix), 0);
        if (path && !tb_hash_file(path, &hash, err))
            return false;
        if (path)
            tb_run_read(call->run, path);
        uint64_t *sum = prefix ? &own : &plain;
        *sum = tb_hash(&hash, sizeof hash, option->kind == TB_OPT_LIST ? *sum : 0);
    }
    if (own || plain)
        export->options_hash ^= tb_hash(option->name, strlen(option->name), own ? own : plain);
    return true;
}

static bool resolve(struct tb_call *call, const char *text, const char *terrain,
                    struct tb_export *export, struct tb_error *err)
{
    size_t length = strcspn(text, "=");
    const struct tb_target *target = export->target = tb_find_target(text, length, err);
    if (!target)
        return false;
    if (text[length] && !text[length + 1])
        return tb_fail(err, TB_USAGE, "--target %s: name a folder after the =", text);
    export->device = call->device;
    export->directory_named = text[length];
    export->directory =
        text[length] ? tb_path("%s", text + length + 1) : tb_path_join(terrain, target->name);
    for (size_t i = 1; i < TB_COUNT(groups); i++) {
        if (!tb_call_target_options(call, groups[i], target->name, &export->options, err))
            return false;
        for (const struct tb_option *option = groups[i]->options; option->name; option++) {
            /* An option that is meant for another target must not reach this one. */
            if (takes(target, option->name)
                    ? !hash_option(call, option, export, err)
                    : !tb_option_store(option, option->fallback, &export->options, err))
                return false;
        }
    }
    return !takes(target, "maps") ||
           (tb_call_options(call, &tb_maps_group, &export->options, err) &&
            hash_option(call, map_options, export, err));
}

static bool check_argument(struct tb_call *call, const struct tb_argument *argument,
                           const struct tb_exports *exports, struct tb_error *err)
{
    size_t prefix = prefix_of(argument);
    if (prefix) {
        const struct tb_target *target = tb_find_target(argument->text, prefix - 1, err);
        if (!target)
            return tb_fail(err, TB_USAGE, "--%s: %s", argument->name, err->message);
        return takes(target, argument->name) ||
               tb_fail(err, TB_USAGE, "--%s: the target %s does not take it", argument->name,
                       target->name);
    }
    if (tb_exports_take(exports, argument->name))
        return true;
    if (strcmp(argument->name, "sea") == 0 && tb_call_has(call, "generate"))
        return true; /* it shapes the coasts */
    const char *takers[16] = {NULL};
    for (size_t i = 0, count = 0; tb_targets[i] && count + 1 < TB_COUNT(takers); i++)
        if (takes(tb_targets[i], argument->name))
            takers[count++] = tb_targets[i]->name;
    tb_run_used(call->run, argument->name); /* so that it is said once */
    tb_warn(call->run, "option-unused", "--%s has no effect without --target %s", argument->name,
            tb_names_phrase(takers).text);
    return true;
}

static enum tb_stage stage_to_build(const struct tb_call *call, const struct tb_export *export)
{
    enum tb_stage stage = tb_export_needs(export);
    if (export->target->packs && tb_call_has(call, "select"))
        stage = TB_MAX(stage, TB_DERIVE);
    if (export->target->packs && tb_call_has(call, "order"))
        stage = TB_MAX(stage, TB_PACK);
    return stage == TB_ATLAS ? TB_MIPS : stage;
}

bool tb_call_exports(struct tb_call *call, const char *terrain, struct tb_exports *exports,
                     struct tb_error *err)
{
    struct tb_list names;
    if (!tb_call_options(call, &tb_target_group, &names, err))
        return false;
    *exports = (struct tb_exports){.count = TB_MAX(names.count, 1)};
    exports->items = tb_call_alloc(call, exports->count, sizeof *exports->items, err);
    if (!exports->items)
        return false;
    for (int i = 0; i < exports->count; i++) {
        struct tb_export *export = &exports->items[i];
        if (!resolve(call, names.count ? names.items[i] : "atlas", terrain, export, err))
            return false;
        for (int earlier = 0; earlier < i; earlier++) {
            const struct tb_export *other = &exports->items[earlier];
            if (other->target == export->target)
                return tb_fail(err, TB_USAGE, "--target %s is given twice", export->target->name);
            if (!tb_exports_are_apart(other, export, err))
                return false;
        }
        exports->last_stage = TB_MAX(exports->last_stage, stage_to_build(call, export));
    }
    for (int i = 0; i < call->argument_count; i++)
        if (group_of(call->arguments[i].name) &&
            !check_argument(call, &call->arguments[i], exports, err))
            return false;
    return true;
}
