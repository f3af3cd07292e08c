#include "export/parts.h"

#include "base/hash.h"
#include "base/json.h"
#include "graph/effort.h"
#include "graph/key.h"

#include <string.h>

/* The rest follows from these, and a shard does not know how well the pairs came out. */
static uint64_t hash_records(const struct tb_export *export, const struct tb_folder *folder)
{
    json_t *manifest = tb_folder_manifest(folder);
    json_t *atlas = tb_export_needs(export) >= TB_ATLAS
                        ? json_pack("[O O?]", folder->stages[TB_ATLAS], folder->stages[TB_MIPS])
                        : json_null();
    json_object_set_new(manifest, "atlas", atlas);
    json_object_set_new(manifest, "stages",
                        json_pack("[O? O? O? s I]", folder->stages[TB_IMPORT],
                                  json_object_get(folder->stages[TB_DERIVE], "select"),
                                  folder->stages[TB_PACK], export->target->name,
                                  (json_int_t) export->options_hash));
    uint64_t hash = tb_hash_json(manifest);
    json_decref(manifest);
    return hash;
}

bool tb_key_export_parts(const struct tb_export *export, struct tb_export_job *job,
                         struct tb_error *err)
{
    if (!job->run->cache || !export->target->has_parts)
        return true;
    uint64_t sum = hash_records(export, job->folder); /* the names come in no one order */
    const char *name;
    json_t *unused;
    json_object_foreach (job->folder->files.outputs, name, unused) {
        if (!tb_ends_with(name, ".tif") || strcmp(name, "pairs.tif") == 0 ||
            strcmp(name, "control.tif") == 0)
            continue;
        struct tb_node *map = tb_folder_open_map(job->folder, name, err);
        if (!map)
            return false;
        uint64_t key = tb_key_with(tb_hash(name, strlen(name), 0), map, tb_ground_of(map));
        tb_node_close(map);
        if (key == TB_NO_KEY)
            return tb_entry_lost(job->run->cache, key, err);
        sum += key;
    }
    job->parts_key = sum;
    return true;
}

struct parts_grid {
    const struct tb_node *heights;
    struct tb_size size;
};

static int edge_of(size_t part, int parts, int samples)
{
    return (int)(part * samples / parts);
}

static double effort(void *context, size_t part)
{
    const struct parts_grid *grid = context;
    struct tb_shape shape = grid->heights->shape;
    size_t column = part % grid->size.width, row = part / grid->size.width;
    int x = edge_of(column, grid->size.width, shape.width);
    int y = edge_of(row, grid->size.height, shape.height);
    return 1 +
           tb_effort(grid->heights,
                     (struct tb_rect){x, y, edge_of(column + 1, grid->size.width, shape.width) - x,
                                      edge_of(row + 1, grid->size.height, shape.height) - y});
}

bool tb_share_export_parts(struct tb_export_job *job, const char *name, struct tb_size grid,
                           struct tb_export_parts *parts, struct tb_error *err)
{
    size_t count = (size_t)grid.width * grid.height;
    *parts = (struct tb_export_parts){TB_NO_KEY, {0, count}};
    if (job->parts_key == TB_NO_KEY)
        return true;
    parts->key = tb_hash(&grid, sizeof grid, tb_hash(name, strlen(name), job->parts_key));
    struct tb_node *heights = tb_folder_open_map(job->folder, "height.tif", err);
    if (!heights)
        return false;
    parts->share = count == 1
                       ? tb_share_of_one(job->run, parts->key)
                       : tb_own_share(job->run, count, effort, &(struct parts_grid){heights, grid});
    tb_node_close(heights);
    return true;
}

bool tb_make_export_part(struct tb_export_job *job, struct tb_file_items part, struct tb_error *err)
{
    struct tb_export_parts one;
    if (!tb_share_export_parts(job, part.name(part.context, 0, 0).text, (struct tb_size){1, 1},
                               &one, err))
        return false;
    part.share = one.share;
    part.key = one.key;
    part.jobs = 1;
    return tb_make_file_items(&job->files, &part, err);
}

bool tb_export_share(const struct tb_export *exports, int count, struct tb_folder *folder,
                     struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    bool ok = true;
    for (const struct tb_export *export = exports; ok && export < exports + count; export ++) {
        const struct tb_target *target = export->target;
        /* No shard has the whole atlas, and each would mesh the whole terrain to fit a budget. */
        if (!target->has_parts || tb_export_needs(export) >= TB_ATLAS ||
            export->options.max_triangles != TB_UNSET)
            continue;
        struct tb_export_job job = {run, folder, export->device, &export->options,
                                    .settings = json_object()};
        ok = tb_publisher_open(&job.files, run,
                               tb_path_join(folder->files.folder.text, target->name).text,
                               "export.json", TB_CREATE, err) &&
             tb_key_export_parts(export, &job, err) && target->write(&job, err);
        tb_publisher_close(&job.files);
        json_decref(job.settings);
        json_decref(job.state);
    }
    return ok;
}
