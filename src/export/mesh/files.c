#include "export/mesh/files.h"

#include "base/hash.h"
#include "export/parts.h"
#include "store/sealed.h"

#include <stdlib.h>

/* A key covers whole tiles of the maps, which is a wide margin round a mesh this small. */
enum { WIDEST_TO_REREAD = 4 * TB_TILE + 1 };

struct staging {
    struct tb_export_job *job;
    const struct tb_mesh_plan *plan;
    size_t count;
    struct tb_mesh_record *now, *before; /* `before` may be NULL */
    bool *kept;
    size_t first; /* the number of the first tile of the level that is being made */
    int jobs;     /* for each of its tiles */
};

struct tb_phrase tb_mesh_file_name(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    return tb_phrase("%s%s.glb", plan->nested ? "tiles/" : "", tb_mesh_tile_stem(plan, tile).text);
}

/* The memo is the terrain's, and may tell of an export to another folder. */
static void forget_lost_files(const struct staging *staging)
{
    struct tb_publisher *files = &staging->job->files;
    for (size_t i = 0; staging->before && i < staging->count; i++) {
        struct tb_mesh_record *record = &staging->before[i];
        struct tb_phrase name =
            tb_mesh_file_name(staging->plan, tb_mesh_tile_numbered(staging->plan, i));
        const char *hash = json_string_value(
            json_object_get(json_object_get(files->old_manifest, "outputs"), name.text));
        if (record->facts.triangles > 0 && !(hash && tb_hash_from_text(hash) == record->file_hash &&
                                             tb_publisher_is_intact(files, name.text)))
            *record = (struct tb_mesh_record){0};
    }
}

static bool write_tile(const struct staging *staging, struct tb_mesh_tile tile,
                       struct tb_mesh_record *record, struct tb_error *err)
{
    struct tb_publisher *files = &staging->job->files;
    struct tb_mesh_file file = {0};
    struct tb_path path;
    bool ok =
        tb_mesh_tile_make(&file, staging->plan, tile, files->staging.text, staging->jobs, err);
    record->facts = file.facts;
    if (ok && file.facts.triangles > 0) {
        ok = tb_publisher_stage(files, tb_mesh_file_name(staging->plan, tile).text, &path, err) &&
             tb_gltf_scene_save(&file.scene, path.text, err) &&
             tb_hash_file(path.text, &record->file_hash, err);
        record->file_size = ok ? tb_path_stamp(path.text).size : 0;
    }
    tb_gltf_scene_close(&file.scene);
    return ok;
}

static bool update_tile(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct staging *staging = context;
    const struct tb_mesh_plan *plan = staging->plan;
    size_t number = staging->first + item;
    struct tb_mesh_tile tile = tb_mesh_tile_numbered(plan, number);
    struct tb_mesh_record *record = &staging->now[number];
    struct tb_mesh_record old = staging->before ? staging->before[number] : *record;
    if (plan->tiled)
        tb_run_progress(staging->job->run, "mesh", number + 1, staging->count);
    record->key = tb_mesh_tile_key(plan, tile);
    bool kept = record->key != TB_NO_KEY && record->key == old.key;
    struct tb_rect area = tb_mesh_tile_area(plan, tile);
    if (!kept && plan->tiled && TB_MAX(area.width, area.height) <= WIDEST_TO_REREAD) {
        if (!tb_mesh_tile_content(plan, tile, &record->content, err))
            return false;
        kept = record->content == old.content && !staging->job->run->cache;
    }
    old.key = record->key;
    *record = kept ? old : *record;
    staging->kept[number] = kept;
    return kept || write_tile(staging, tile, record, err);
}

static struct tb_phrase name_file(void *context, size_t item, int index)
{
    const struct staging *staging = context;
    size_t number = staging->first + item;
    if (index > 0 || staging->now[number].facts.triangles == 0)
        return (struct tb_phrase){""};
    return tb_mesh_file_name(staging->plan, tb_mesh_tile_numbered(staging->plan, number));
}

/* A tile that the folder has already is not for the cache to give. */
static uint64_t key_unless_kept(void *context, size_t item, uint64_t coarse_key)
{
    (void)coarse_key;
    const struct staging *staging = context;
    size_t number = staging->first + item;
    uint64_t key = tb_mesh_tile_key(staging->plan, tb_mesh_tile_numbered(staging->plan, number));
    bool kept = staging->before && staging->before[number].key == key;
    return kept || key == TB_NO_KEY ? TB_NO_KEY : tb_hash(&key, sizeof key, staging->plan->nested);
}

/* Level by level, so that the few large tiles of a nested one have the threads between them. */
static bool update_tiles(struct staging *staging, struct tb_error *err)
{
    const struct tb_mesh_plan *plan = staging->plan;
    struct tb_run *run = staging->job->run;
    for (int level = 0; level < plan->levels; level++) {
        size_t end = tb_mesh_tile_number(plan, (struct tb_mesh_tile){.level = level + 1});
        int workers = tb_mesh_workers(plan, end - staging->first, run->jobs);
        staging->jobs = tb_ceil_div(run->jobs, workers);
        struct tb_export_parts parts;
        if (!tb_share_export_parts(staging->job, "tiles", tb_mesh_tiles(plan, level), &parts,
                                   err) ||
            !tb_make_file_items(&staging->job->files,
                                &(struct tb_file_items){parts.share, parts.key, workers, staging,
                                                        update_tile, staging->now + staging->first,
                                                        sizeof *staging->now, name_file,
                                                        key_unless_kept},
                                err))
            return false;
        staging->first = end;
    }
    size_t redone = 0;
    for (size_t i = 0; i < staging->count; i++) {
        redone += !staging->kept[i];
        if (staging->kept[i] && staging->now[i].facts.triangles > 0)
            tb_publisher_keep(&staging->job->files,
                              tb_mesh_file_name(plan, tb_mesh_tile_numbered(plan, i)).text);
    }
    tb_run_explain(run, plan->nested ? "3d-tiles" : "mesh", redone, staging->count, "tile",
                   !staging->before ? "there were no earlier tiles to keep"
                   : redone         ? "their samples or the options changed"
                                    : "no sample changed");
    return true;
}

struct tb_mesh_record *tb_mesh_stage_tiles(struct tb_export_job *job, struct tb_mesh_plan *plan,
                                           struct tb_error *err)
{
    const char *memo = plan->nested ? "3d-tiles.memo" : "mesh.memo";
    size_t count = tb_mesh_tile_count(plan), size = count * sizeof(struct tb_mesh_record);
    struct staging staging = {job,
                              plan,
                              count,
                              tb_alloc(count + 1, sizeof *staging.now, err),
                              tb_load_sealed_exactly(job->folder, memo, 0, size),
                              .kept = tb_alloc(count, sizeof(bool), err)};
    forget_lost_files(&staging);
    bool ok = staging.now && staging.kept &&
              tb_mesh_ground_reduce(&plan->ground, job, plan->levels, err) &&
              update_tiles(&staging, err);
    if (ok)
        tb_save_sealed(job->folder, memo, 0, staging.now, size);
    else
        free(staging.now);
    free(staging.before);
    free(staging.kept);
    return ok ? staging.now : NULL;
}
