#include "export/textures/convert.h"

#include "export/parts.h"
#include "export/textures/texture_files.h"
#include "stage/atlas/samplers.h"

struct conversion {
    struct tb_export_job *job;
    struct tb_atlas atlas;
    enum tb_container container;
    bool in_place;
    json_t *overrides, *samplers, *textures;
};

bool tb_convert_check(const struct tb_export_options *options, struct tb_error *err)
{
    if (options->array && options->container == TB_CONTAINER_DDS_LEGACY)
        return tb_fail(err, TB_USAGE,
                       "--array: legacy DDS has no arrays; give --container ktx2, dds or oitd");
    json_t *overrides = options->samplers ? tb_samplers_load(options->samplers, err) : NULL;
    bool ok = overrides || !options->samplers;
    json_decref(overrides);
    return ok;
}

static bool takes_bc(const struct conversion *conversion, const struct tb_atlas_map *map)
{
    return conversion->job->options->bc &&
           (map->kind == TB_ATLAS_WEIGHTS || map->kind == TB_ATLAS_NORMAL);
}

static void describe(const struct conversion *conversion, const struct tb_texture_files *files,
                     int channels)
{
    const struct tb_spool *spool = files->spool;
    json_t *names = json_array(), *layers = NULL;
    for (int i = 0; i < tb_texture_file_count(files); i++)
        json_array_append_new(names, json_string(tb_texture_file_name(files, i).text));
    if (spool->map->kind == TB_ATLAS_WEIGHTS)
        layers = json_array();
    for (int i = 0; layers && i < channels; i++)
        json_array_append_new(layers,
                              json_integer(spool->map->first_layer + spool->first_channel + i));
    json_object_set_new(conversion->textures, files->stem.text,
                        json_pack("{ss si so* ss so}", "format",
                                  tb_texel_format_names[spool->format], "levels", spool->levels,
                                  "layers", layers, //
                                  "sampler", spool->map->name, "files", names));
    tb_say(conversion->job->run, "    %-20s %-16s %2d levels, %d file%s", files->stem.text,
           tb_texel_format_names[spool->format], spool->levels, tb_texture_file_count(files),
           tb_texture_file_count(files) == 1 ? "" : "s");
}

/* One map's files, and what they are written from. */
struct map_conversion {
    struct tb_texture_files *files;
    struct tb_spool *spool;
    struct tb_tail *tail;
};

static struct tb_phrase name_file(void *context, size_t item, int index)
{
    (void)item;
    const struct tb_texture_files *files = ((const struct map_conversion *)context)->files;
    return index < tb_texture_file_count(files) ? tb_texture_file_name(files, index)
                                                : (struct tb_phrase){""};
}

static bool write_files(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)item, (void)worker;
    const struct map_conversion *map = context;
    return tb_spool_fill(map->spool, err) &&
           (!map->files->tail || tb_tail_open(map->tail, map->spool, err)) &&
           tb_texture_files_write(map->files, err);
}

static bool convert_channels(const struct conversion *conversion, const struct tb_atlas_map *map,
                             int first, int channels, struct tb_error *err)
{
    struct tb_spool spool = {.atlas = &conversion->atlas,
                             .map = map,
                             .format = map->format,
                             .first_channel = first,
                             .levels = conversion->atlas.levels,
                             .job = conversion->job};
    struct tb_texture_files files = {&spool, conversion->container, conversion->job->options->array,
                                     tb_phrase("%s", map->name), NULL};
    bool bc = takes_bc(conversion, map);
    if (bc) {
        spool.format = channels == 1 ? TB_BC4 : TB_BC5;
        spool.levels = tb_bc_levels(&conversion->atlas);
        const char *half = map->kind == TB_ATLAS_NORMAL ? "" : first == 0 ? "_rg" : "_ba";
        files.stem = tb_phrase("%s%s_bc", map->name, half);
    }
    struct tb_tail tail = {0};
    if (conversion->job->options->full_chain)
        files.tail = &tail;
    bool named_as_page =
        conversion->in_place && conversion->container == TB_CONTAINER_KTX2 && !files.array && !bc;
    if (named_as_page && files.tail)
        files.stem = tb_phrase("%s_full", map->name);
    describe(conversion, &files, channels);
    if (named_as_page && !files.tail)
        return true;
    bool ok = tb_make_export_part(
        conversion->job,
        (struct tb_file_items){.context = &(struct map_conversion){&files, &spool, &tail},
                               .make = write_files,
                               .name = name_file},
        err);
    tb_file_close(&tail.plain.file);
    tb_file_close(&spool.file);
    return ok;
}

static bool convert_map(const struct conversion *conversion, const struct tb_atlas_map *map,
                        struct tb_error *err)
{
    struct tb_export_job *job = conversion->job;
    bool bc = takes_bc(conversion, map);
    int safe = tb_atlas_last_safe_level(&conversion->atlas, map->kind);
    if (bc)
        safe = TB_MIN(safe, tb_bc_levels(&conversion->atlas) - 1);
    json_object_set_new(
        conversion->samplers, map->name,
        tb_sampler_override(job->run, conversion->overrides, map, safe, job->options->array));
    int channels = map->kind == TB_ATLAS_WEIGHTS
                       ? TB_MIN(job->folder->terrain.layer_count - map->first_layer, 4)
                       : 2;
    for (int first = 0, step = bc ? 2 : 4; first < channels; first += step)
        if (!convert_channels(conversion, map, first, TB_MIN(channels - first, step), err))
            return false;
    return true;
}

static bool check_maps(const struct conversion *conversion, struct tb_error *err)
{
    const struct tb_atlas *atlas = &conversion->atlas;
    struct tb_run *run = conversion->job->run;
    bool any_bc = false;
    for (int i = 0; i < atlas->map_count; i++) {
        any_bc |= takes_bc(conversion, &atlas->maps[i]);
        if (!tb_container_holds(conversion->container,
                                &(struct tb_texture){.format = atlas->maps[i].format}))
            return tb_fail(
                err, TB_USAGE,
                "legacy DDS cannot hold the %s map's integers; give another --container, "
                "or bake with --control-storage float or rgba8",
                atlas->maps[i].name);
    }
    int levels = tb_bc_levels(atlas);
    if (any_bc && levels == 0)
        return tb_fail(
            err, TB_USAGE,
            "--bc cannot keep the seams of blocks of %d exact; bake with a larger --block",
            atlas->block);
    if (conversion->job->options->bc && !any_bc)
        tb_warn(run, "nothing-to-compress",
                "--bc is for weights and normals, since it would ruin heights and control words, "
                "and the atlas has neither; bake it with --maps height,weights,normal");
    if (any_bc)
        tb_note(run, "bc-levels",
                "BC maps hold levels 0 to %d, with seams as exact as the atlas's%s. BC is lossy: "
                "divide weights by their sum in the shader",
                levels - 1,
                levels < atlas->levels ? "; in smaller blocks one 4 x 4 cell would span two seams"
                                       : "");
    return true;
}

static void warn_of_unused_samplers(const struct conversion *conversion)
{
    const char *name;
    json_t *block;
    json_object_foreach (conversion->overrides, name, block)
        if (!json_object_get(conversion->samplers, name) &&
            !json_object_get(conversion->samplers, tb_phrase("%s0", name).text))
            tb_note(conversion->job->run, "sampler-unused",
                    "the atlas has no %s map, so that sampler is not used", name);
}

bool tb_convert_atlas(struct tb_export_job *job, enum tb_container container, bool in_place,
                      json_t *samplers, struct tb_error *err)
{
    const struct tb_export_options *options = job->options;
    struct conversion conversion = {
        .job = job, .container = container, .in_place = in_place, .samplers = samplers};
    const struct tb_atlas *atlas = &conversion.atlas;
    if (!tb_atlas_of(&conversion.atlas, job->folder, err) || !check_maps(&conversion, err) ||
        (options->samplers && !(conversion.overrides = tb_samplers_load(options->samplers, err))))
        return false;

    const struct tb_terrain *terrain = &job->folder->terrain;
    json_t *record = json_deep_copy(job->folder->atlas);
    conversion.textures = json_object();
    json_object_del(record, "maps");
    json_object_update_new(
        record, json_pack("{ss si sf s[ff] so sO}", "container", tb_container_name(container),
                          "array_layers", options->array ? TB_ARRAY_LAYERS : 0,     //
                          "spacing", terrain->spacing,                              //
                          "height_range", terrain->height_min, terrain->height_max, //
                          "textures", conversion.textures, "samplers", samplers));
    if (options->full_chain)
        json_object_set_new(record, "full_chain", json_true());
    json_object_set_new(job->settings, "atlas", record);
    tb_say(job->run, "  The atlas as %s: %d x %d blocks of %d, in %s", tb_container_name(container),
           atlas->blocks.width, atlas->blocks.height, atlas->block,
           options->array ? "arrays with a layer for each block, row by row" : "pages");
    bool ok = true;
    for (int i = 0; ok && i < atlas->map_count; i++)
        ok = convert_map(&conversion, &atlas->maps[i], err);
    if (options->full_chain)
        tb_say(job->run,
               "  Each file goes on to 1 x 1, in levels that mix blocks; sample only those above.");
    if (ok)
        warn_of_unused_samplers(&conversion);
    json_decref(conversion.overrides);
    return ok;
}
