/* The voxels target: a terrain as a block world. */
#include "base/json.h"
#include "base/threads.h"
#include "export/common/side_maps.h"
#include "export/parts.h"
#include "export/voxels/group.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* What a thread may need: dense woods have some twenty faces a column, and are held twice. */
enum { BYTES_A_COLUMN = 600, BYTES_A_THREAD = 1 << 20 };

static const char *const direction_names[] = {"west", "east", "down", "up", "north", "south"};

struct voxel_conversion {
    struct tb_voxel_output output;
    struct tb_run *run;
    struct tb_group_writer *writers;
    struct tb_voxel_tally *tallies; /* one for each group */
    int across, down;               /* groups */
};

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_voxel_world world;
    return tb_voxel_world_plan(&world, folder, options, err);
}

static bool open_maps(struct tb_voxel_output *output, struct tb_folder *folder,
                      struct tb_error *err)
{
    struct tb_ground_maps *maps = &output->maps;
    if (tb_folder_has(folder, "holes.tif") &&
        !(maps->holes = tb_folder_open_map(folder, "holes.tif", err)))
        return false;
    if (output->world.by_layer && !(maps->weights = tb_folder_open_map(folder, "weights.tif", err)))
        return false;
    maps->heights = tb_folder_open_map(folder, "height.tif", err);
    return maps->heights;
}

static bool write_group(void *context, size_t item, int worker, struct tb_error *err)
{
    struct voxel_conversion *work = context;
    tb_run_progress(work->run, "voxels", item + 1, (size_t)work->across * work->down);
    struct tb_group_writer *writer = &work->writers[worker];
    writer->tally = (struct tb_voxel_tally){0};
    bool ok = tb_group_write(writer, &work->output, (int)(item % work->across),
                             (int)(item / work->across), err);
    work->tallies[item] = writer->tally;
    return ok;
}

static struct tb_phrase name_file(void *context, size_t item, int index)
{
    const struct voxel_conversion *work = context;
    struct tb_phrase stem = tb_group_stem((int)(item % work->across), (int)(item / work->across));
    if (index > (work->tallies[item].meshes > 0))
        return (struct tb_phrase){""};
    return tb_phrase("%s.%s", stem.text, index ? "glb" : "blocks");
}

static void add_tally(struct tb_voxel_tally *sum, const struct tb_voxel_tally *part)
{
    for (int kind = 0; kind < TB_MAX_KINDS; kind++)
        sum->blocks[kind] += part->blocks[kind];
    for (int direction = 0; direction < TB_DIRECTIONS; direction++)
        sum->faces[direction] += part->faces[direction];
    sum->quads += part->quads;
    sum->meshes += part->meshes;
}

static bool write_groups(struct tb_export_job *job, struct voxel_conversion *work,
                         struct tb_voxel_tally *tally, struct tb_error *err)
{
    const struct tb_terrain *terrain = work->output.world.terrain;
    int side = work->output.group_chunks * TB_CHUNK;
    work->across = tb_ceil_div(terrain->width, side);
    work->down = tb_ceil_div(terrain->height, side);
    size_t affordable =
        work->run->memory / 2 / ((size_t)side * side * BYTES_A_COLUMN + BYTES_A_THREAD);
    int jobs = (int)TB_CLAMP(affordable, 1, (size_t)work->run->jobs);
    size_t count = (size_t)work->across * work->down;
    struct tb_export_parts parts;
    bool ok =
        (work->writers = tb_alloc(jobs, sizeof *work->writers, err)) &&
        (work->tallies = tb_alloc(count, sizeof *work->tallies, err)) &&
        tb_share_export_parts(job, "groups", (struct tb_size){work->across, work->down}, &parts,
                              err) &&
        tb_make_file_items(&job->files,
                           &(struct tb_file_items){parts.share, parts.key, jobs, work, write_group,
                                                   work->tallies, sizeof *tally, .name = name_file},
                           err);
    for (size_t i = 0; ok && i < count; i++)
        add_tally(tally, &work->tallies[i]);
    for (int i = 0; work->writers && i < jobs; i++)
        tb_group_writer_free(&work->writers[i]);
    free(work->tallies);
    free(work->writers);
    return ok;
}

static void report_counts(struct tb_export_job *job, const struct tb_voxel_world *world,
                          const struct tb_voxel_tally *tally)
{
    json_t *kinds = json_array(), *faces = json_object();
    struct tb_text *text = &job->run->text;
    const char *separator = " ";
    tb_text_add(text, "  blocks:");
    for (int kind = TB_WATER; kind < world->kind_count; kind++) {
        const char *name = world->kinds[kind].name;
        json_array_append_new(
            kinds, json_pack("{si so sb sI}", "number", kind, "name", tb_json_string(name), "solid",
                             tb_block_is_solid(kind), "blocks", (json_int_t)tally->blocks[kind]));
        if (tally->blocks[kind] > 0) {
            tb_text_add(text, "%s%" PRIu64 " %s", separator, tally->blocks[kind], name);
            separator = ", ";
        }
    }
    tb_text_add(text, "%s\n  faces:", tally->quads ? "" : " none");
    for (int direction = 0; direction < TB_DIRECTIONS; direction++) {
        const char *name = direction_names[direction];
        json_object_set_new(faces, name, json_integer((json_int_t)tally->faces[direction]));
        tb_text_add(text, " %" PRIu64 " %s,", tally->faces[direction], name);
    }
    tb_say(job->run, " merged into %" PRIu64 " quads", tally->quads);
    json_object_update_new(job->settings, json_pack("{so so sI}", "kinds", kinds, "faces", faces,
                                                    "quads", (json_int_t)tally->quads));
}

static void report(struct tb_export_job *job, const struct voxel_conversion *work,
                   const struct tb_voxel_tally *tally)
{
    const struct tb_voxel_world *world = &work->output.world;
    const struct tb_terrain *terrain = world->terrain;
    double spacing = terrain->spacing, surface = world->floor + world->sea * world->block_height;
    tb_say(job->run,
           "  %d x %d columns of %g x %g x %g m blocks on a floor at %g m, in %" PRIu64
           " .glb file%s",
           terrain->width, terrain->height, spacing, world->block_height, spacing, world->floor,
           tally->meshes, tally->meshes == 1 ? "" : "s");
    json_object_update_new(job->settings,
                           json_pack("{s[ii] s[fff] sf so si si s[ii]}", "columns", terrain->width,
                                     terrain->height, "block_size", spacing, world->block_height,
                                     spacing, "floor", world->floor, "water_surface",
                                     world->sea > 0 ? json_real(surface) : json_null(), "chunk",
                                     TB_CHUNK, "file_chunks", work->output.group_chunks, "files",
                                     work->across, work->down));
    report_counts(job, world, tally);

    if (tally->quads == 0)
        tb_warn(job->run, "no-blocks",
                "voxels: every column is a hole or lies under the floor at %g m; the highest "
                "ground is at %g m, so lower --floor",
                world->floor, terrain->highest);
    else if (world->tree_density > 0 && tally->blocks[TB_GRASS] == 0)
        tb_warn(job->run, "no-grass",
                "voxels: --trees has no grass to grow on; lower --sea or, with --top-block "
                "layer, name a layer \"grass\"");
    if (!isnan(job->options->sea) && tally->blocks[TB_WATER] == 0)
        tb_note(job->run, "no-water", "voxels: no ground lies a block under the --sea at %g m",
                job->options->sea);
}

static bool write_world(struct tb_export_job *job, struct tb_error *err)
{
    struct voxel_conversion work = {
        .output = {.files = &job->files, .group_chunks = job->options->file_chunks},
        .run = job->run};
    struct tb_voxel_tally tally = {0};
    bool ok = tb_voxel_world_plan(&work.output.world, job->folder, job->options, err) &&
              open_maps(&work.output, job->folder, err) && write_groups(job, &work, &tally, err);
    tb_node_close(work.output.maps.heights);
    tb_node_close(work.output.maps.holes);
    tb_node_close(work.output.maps.weights);
    if (ok)
        report(job, &work, &tally);
    struct tb_fit columns = tb_fit_none(&job->folder->terrain);
    return ok && tb_write_side_maps(job, "voxels", &columns, (struct tb_pictures){0},
                                    (const char *const[]){"holes", NULL}, err);
}

const struct tb_target tb_target_voxels = {
    .name = "voxels",
    .options = (const char *const[]){"voxel-size", "floor", "sea", "trees", "top-block",
                                     "file-chunks", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_world,
};
