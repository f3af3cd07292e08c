/* Writing regions into a folder where people may have sculpted, painted and planted since.
 *
 * The manifest's "state" has, for each region, the hash of each map as terrabake last wrote it.
 * That tells edited maps from untouched ones even after --only has rewritten the file. */
#include "base/hash.h"
#include "base/threads.h"
#include "export/common/starters.h"
#include "export/parts.h"
#include "export/terrain3d/world.h"

#include <stdlib.h>
#include <string.h>

/* What became of one region; threads fill these, and the report is made from them in order. */
struct outcome {
    uint64_t hashes[TB_REGION_MAPS];
    enum tb_region_cover cover;
    bool written, existed, was_damaged, kept_instances;
};

struct region_writing {
    struct tb_export_job *job;
    struct tb_region_world *world;
    struct tb_region_maps *maps;
    struct outcome *outcomes;
};

/* A file that is in the folder already. */
struct existing {
    struct tb_phrase name;
    struct tb_path path;
    bool is_there, is_ours, is_readable;
    bool file_edited, map_edited[TB_REGION_MAPS];
    uint64_t written[TB_REGION_MAPS];
    struct tb_region_file region;
};

static json_t *old_state(const struct tb_export_job *job, const char *name)
{
    return json_object_get(json_object_get(job->files.old_manifest, "state"), name);
}

static size_t map_size(int side)
{
    return (size_t)side * side * sizeof(uint32_t);
}

/* Free existing->region whatever happens. */
static bool examine(struct tb_export_job *job, struct tb_phrase name, struct existing *existing,
                    struct tb_error *err)
{
    *existing = (struct existing){.name = name,
                                  .path = tb_path_join(job->files.folder.text, name.text),
                                  .is_ours = old_state(job, name.text)};
    existing->is_there = tb_path_stamp(existing->path.text).kind == TB_PATH_FILE &&
                         !tb_file_is_blank(existing->path.text);
    if (!existing->is_there)
        return true;
    existing->file_edited = !tb_publisher_is_intact(&job->files, name.text);
    struct tb_error failure;
    existing->is_readable = tb_region_load(&existing->region, existing->path.text, &failure);
    if (!existing->is_readable &&
        (existing->region.resource.unsupported || failure.status != TB_BAD_INPUT))
        return tb_fail(err, failure.status,
                       "%s; what it holds could not be kept, so move it away or choose another -o",
                       failure.message);
    size_t size = map_size(existing->region.size);
    uint32_t *texels = existing->is_readable ? tb_alloc(size, 1, err) : NULL;
    for (int map = 0; map < TB_REGION_MAPS; map++) {
        const char *hash = json_string_value(json_array_get(old_state(job, name.text), map));
        existing->written[map] = hash ? tb_hash_from_text(hash) : 0;
        if (texels)
            tb_region_get(&existing->region, map, texels);
        existing->map_edited[map] = !texels || tb_hash(texels, size, 0) != existing->written[map];
    }
    bool ok = texels || !existing->is_readable;
    free(texels);
    return ok;
}

static bool is_edited(const struct existing *existing)
{
    bool edited = existing->file_edited;
    for (int map = 0; map < TB_REGION_MAPS; map++)
        edited |= existing->map_edited[map];
    return edited;
}

static bool may_replace(const struct region_writing *writing, const struct existing *existing,
                        struct tb_error *err)
{
    const struct tb_export_job *job = writing->job;
    const struct tb_region_file *region = &existing->region;
    const char *path = existing->path.text, *only = job->options->only;
    if (!existing->is_there)
        return true;
    if (existing->is_readable && region->size != writing->world->size &&
        (only || region->has_instances))
        return tb_fail(err, TB_USAGE, "%s: %s cannot be kept in a region of %d; give --region %d",
                       path, only ? "its other maps" : "its instances", writing->world->size,
                       region->size);
    if (job->run->overwrite || !existing->is_ours) /* the publisher refuses a stranger's file */
        return true;
    if (!only && is_edited(existing))
        return tb_fail(err, TB_USAGE,
                       "%s: was edited since terrabake wrote it; --only MAPS replaces maps that "
                       "were not, and --overwrite replaces all three. Both keep instances",
                       path);
    for (int map = 0; map < TB_REGION_MAPS; map++)
        if (writing->world->replaces[map] && existing->map_edited[map])
            return tb_fail(err, TB_USAGE,
                           "%s: its %s map was edited since terrabake wrote it; leave it out of "
                           "--only, or replace it with --overwrite",
                           path, tb_region_map_names[map]);
    return true;
}

static bool save(struct tb_export_job *job, const struct existing *existing, struct tb_error *err)
{
    struct tb_path path;
    int level = job->folder->compression == TB_COMPRESS_BEST ? 12 : 1;
    return tb_publisher_stage(&job->files, existing->name.text, &path, err) &&
           tb_godot_save(&existing->region.resource, path.text, level, err);
}

static bool write_region(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    struct region_writing *writing = context;
    struct tb_export_job *job = writing->job;
    const struct tb_region_world *world = writing->world;
    struct outcome *outcome = &writing->outcomes[item];
    int x = world->regions.x + (int)(item % world->regions.width);
    int y = world->regions.y + (int)(item / world->regions.width);
    tb_run_progress(job->run, "regions", item, tb_area(world->regions));

    struct existing existing;
    struct tb_region_file *region = &existing.region;
    uint32_t *texels = NULL;
    bool ok = examine(job, tb_region_name(x, y), &existing, err) &&
              may_replace(writing, &existing, err) &&
              tb_region_maps_cover(writing->maps, x, y, &outcome->cover, err) &&
              (texels = tb_alloc(map_size(world->size), 1, err));
    /* With nothing to keep, the bytes must not depend on what was there. */
    bool keeps = existing.is_readable && (job->options->only || region->has_instances);
    outcome->written =
        outcome->cover != TB_REGION_EMPTY || keeps || (existing.is_there && !existing.is_ours);
    outcome->existed = existing.is_there && job->options->only;
    outcome->was_damaged = existing.is_there && !existing.is_readable;
    outcome->kept_instances = keeps && region->has_instances;
    if (ok && keeps) {
        ok = tb_replant(job, world, writing->maps, region, x, y, err);
    } else if (ok) {
        tb_region_free(region);
        ok = tb_region_create(region, world->size, world->spacing, err);
    }
    for (int map = 0; ok && outcome->written && map < TB_REGION_MAPS; map++) {
        outcome->hashes[map] = existing.written[map];
        if (keeps && !world->replaces[map])
            continue;
        ok = tb_region_maps_read(writing->maps, map, x, y, texels, err) &&
             tb_region_set(region, map, texels, err);
        outcome->hashes[map] = tb_hash(texels, map_size(world->size), 0);
    }
    free(texels);
    ok = ok && (!outcome->written || save(job, &existing, err));
    tb_region_free(region);
    return ok;
}

static struct tb_phrase name_of(const struct region_writing *writing, size_t item)
{
    struct tb_rect regions = writing->world->regions;
    return tb_region_name(regions.x + (int)(item % regions.width),
                          regions.y + (int)(item / regions.width));
}

static struct tb_phrase name_file(void *context, size_t item, int index)
{
    const struct region_writing *writing = context;
    return index < writing->outcomes[item].written ? name_of(writing, item)
                                                   : (struct tb_phrase){""};
}

/* A region as terrabake left it may have been given instances before that, which the cache's lacks.
 */
static uint64_t key_unless_worked_on(void *context, size_t item, uint64_t key)
{
    const struct region_writing *writing = context;
    struct tb_error ignored;
    struct existing existing;
    bool plain =
        examine(writing->job, name_of(writing, item), &existing, &ignored) &&
        (!existing.is_there || (existing.is_ours && !is_edited(&existing) &&
                                !existing.region.has_instances && !writing->job->options->only));
    tb_region_free(&existing.region);
    return plain ? key : TB_NO_KEY;
}

/* Its ground takes the scene's new spacing, so its instances must too. */
static bool keep_leftover(const struct region_writing *writing, struct existing *existing,
                          struct tb_error *err)
{
    struct tb_export_job *job = writing->job;
    struct tb_region_file *region = &existing->region;
    const char *name = existing->name.text;
    json_object_set(job->state, name, old_state(job, name));
    if (!existing->is_readable || (float)region->spacing == (float)writing->world->spacing)
        return tb_publisher_keep(&job->files, name);
    return tb_region_move_instances(region, writing->world->spacing, NULL, NULL, err) &&
           save(job, existing, err);
}

/* A region that the terrain no longer covers. Terrain3D loads every one in the folder. */
static bool settle_leftover(struct region_writing *writing, struct existing *existing,
                            struct tb_error *err)
{
    struct tb_export_job *job = writing->job;
    const char *name = existing->name.text;
    bool planted = existing->is_readable && existing->region.has_instances;
    if (existing->is_ours && !planted && !(job->options->only && is_edited(existing)))
        return job->run->overwrite || !is_edited(existing) ||
               tb_fail(err, TB_USAGE,
                       "%s: lies outside the terrain now, but was edited since terrabake wrote it; "
                       "move it away, or let --overwrite delete it",
                       existing->path.text);
    if (existing->is_readable && existing->region.size != writing->world->size)
        return tb_fail(err, TB_USAGE,
                       "%s: must stay, and Terrain3D cannot load it beside regions of %d; give "
                       "--region %d, or move it away",
                       existing->path.text, writing->world->size, existing->region.size);
    if (existing->is_ours && !keep_leftover(writing, existing, err))
        return false;
    tb_warn(job->run, "region-kept",
            "%s lies outside the terrain, and Terrain3D will load it too; it stays, since %s", name,
            planted             ? "it has instances"
            : existing->is_ours ? "it was edited"
                                : "terrabake did not write it");
    return true;
}

static bool visit_file(void *context, const char *name, struct tb_error *err)
{
    struct region_writing *writing = context;
    int x, y;
    if (!tb_region_location(name, &x, &y) ||
        tb_area(tb_rect_meet(writing->world->regions, (struct tb_rect){x, y, 1, 1})) > 0)
        return true;
    struct existing existing;
    bool ok = examine(writing->job, tb_phrase("%s", name), &existing, err) &&
              (!existing.is_there || settle_leftover(writing, &existing, err));
    tb_region_free(&existing.region);
    return ok;
}

static void record(const struct region_writing *writing)
{
    struct tb_rect regions = writing->world->regions;
    struct tb_run *run = writing->job->run;
    size_t planted = 0;
    for (size_t i = 0; i < tb_area(regions); i++) {
        const struct outcome *outcome = &writing->outcomes[i];
        if (!outcome->written)
            continue;
        writing->world->has_gaps |= outcome->cover != TB_REGION_SOLID;
        struct tb_phrase name = name_of(writing, i);
        json_t *hashes = json_array();
        for (int map = 0; map < TB_REGION_MAPS; map++)
            json_array_append_new(hashes, json_string(tb_hash_text(outcome->hashes[map]).text));
        json_object_set_new(writing->job->state, name.text, hashes);
        planted += outcome->kept_instances;
        if (outcome->existed)
            tb_run_used(run, "only");
        if (outcome->was_damaged)
            tb_note(run, "region-damaged", "%s could not be read, and was replaced whole",
                    name.text);
    }
    if (planted > 0)
        tb_note(run, "instances-kept", "instances were kept in %zu region%s, and follow the ground",
                planted, planted == 1 ? "" : "s");
}

bool tb_write_regions(struct tb_export_job *job, struct tb_region_world *world,
                      struct tb_error *err)
{
    /* The old file and its neighbour, the new maps, and the body that they are joined into. */
    size_t each = 14 * map_size(world->size);
    int jobs = (int)TB_CLAMP(job->run->memory / each, 1, (size_t)job->run->jobs);
    struct region_writing writing = {.job = job, .world = world};
    struct tb_export_parts parts;
    job->state = json_object();
    bool ok =
        tb_list_folder(job->files.folder.text, visit_file, &writing, err) &&
        (writing.outcomes = tb_alloc(tb_area(world->regions), sizeof *writing.outcomes, err)) &&
        (writing.maps = tb_region_maps_open(job, world, err)) &&
        tb_share_export_parts(job, "regions",
                              (struct tb_size){world->regions.width, world->regions.height}, &parts,
                              err) &&
        tb_make_file_items(&job->files,
                           &(struct tb_file_items){parts.share, parts.key, jobs, &writing,
                                                   write_region, writing.outcomes,
                                                   sizeof *writing.outcomes, name_file,
                                                   key_unless_worked_on},
                           err);
    if (ok)
        record(&writing);
    tb_region_maps_close(writing.maps);
    free(writing.outcomes);
    return ok;
}
