/* The mesh target: a terrain as glTF, in one file or in tiles. */
#include "export/common/place.h"
#include "export/mesh/mesh.h"
#include "export/mesh/report.h"
#include "export/mesh/ring.h"
#include "stage/import/far_ground.h"

#include <stdlib.h>

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_mesh_plan plan;
    return tb_mesh_plan(&plan, folder, options, false, err);
}

/* The very vertices that the tiles have along one side of the terrain. */
static bool trace_side(struct tb_surface *spots, const struct tb_mesh_plan *plan, enum tb_side side,
                       struct tb_error *err)
{
    struct tb_rect whole = tb_side_of(tb_bounds(plan->ground.heights->shape), side);
    struct tb_size tiles = tb_mesh_tiles(plan, 0);
    int quads = tb_mesh_piece_quads(plan);
    for (size_t i = 0; i < (size_t)tiles.width * tiles.height; i++) {
        struct tb_rect line =
            tb_side_of(tb_mesh_tile_area(plan, tb_mesh_tile_numbered(plan, i)), side);
        for (size_t piece = 0; tb_rect_holds(whole, line) && piece < tb_part_count(line, quads);
             piece++)
            if (!tb_surface_add_side(spots, &plan->ground, tb_part_of(line, quads, piece),
                                     tb_mesh_limits(plan, 0), err))
                return false;
    }
    return true;
}

static bool write_surround(struct tb_export_job *job, const struct tb_mesh_plan *plan,
                           struct tb_error *err)
{
    struct tb_ring_inside inside = {.ground = &plan->ground,
                                    .frame = plan->frame,
                                    .compact = job->folder->compression == TB_COMPRESS_BEST};
    bool ok = true;
    for (enum tb_side side = 0; ok && side < TB_SIDES; side++)
        ok = trace_side(&inside.sides[side], plan, side, err);
    ok = ok && tb_ring_write(job, &inside, err);
    tb_ring_inside_free(&inside);
    return ok;
}

static void report_use(struct tb_export_job *job, const struct tb_mesh_plan *plan)
{
    struct tb_fit fit = tb_fit_none(&job->folder->terrain);
    tb_say(job->run, "  +X is east, +Y up and +Z south. Put every file at the origin.");
    json_object_set_new(job->settings, "place",
                        json_pack("[ff]", plan->corner[0], plan->corner[1]));
    tb_place_report(job, &fit, plan->corner);
    if (job->folder->compression == TB_COMPRESS_BEST)
        tb_note(job->run, "mesh-extensions",
                "--compress best needs a reader that has KHR_mesh_quantization and "
                "EXT_meshopt_compression, which Godot lacks; --compress fast writes plain glTF");
}

static bool write_meshes(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_mesh_plan plan = {0};
    struct tb_mesh_record *records = NULL;
    bool ok = tb_mesh_plan_open(&plan, job->folder, job->options, false, err) &&
              (records = tb_mesh_stage_tiles(job, &plan, err));
    if (ok)
        tb_mesh_report(job, &plan, records);
    ok = ok && (!tb_has_far_ground(job->folder) || write_surround(job, &plan, err));
    if (ok)
        report_use(job, &plan);
    free(records);
    tb_mesh_plan_close(&plan);
    return ok;
}

const struct tb_target tb_target_mesh = {
    .name = "mesh",
    .options = (const char *const[]){"max-error", "max-triangles", "tile", "lods", "collider",
                                     "tint", "place", "anchor", "anchor-degrees", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_meshes,
};

bool tb_mesh_save(struct tb_folder *folder, const struct tb_export_options *options,
                  const char *path, struct tb_phrase *description, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_mesh_plan plan = {0};
    struct tb_mesh_file file = {0};
    bool ok =
        tb_mesh_plan_open(&plan, folder, options, false, err) &&
        tb_mesh_tile_make(&file, &plan, (struct tb_mesh_tile){0}, folder->files.staging.text,
                          run->jobs, err) &&
        (file.facts.triangles > 0 ||
         tb_fail(err, TB_BAD_INPUT, "every quad has a hole at a corner, so there is no mesh")) &&
        tb_gltf_scene_save(&file.scene, path, err);
    if (ok) {
        *description = tb_mesh_phrase(file.facts.triangles, file.facts.error);
        tb_result(run, "mesh",
                  json_pack("{sf sf sI}", "max_error", plan.error, "error", file.facts.error,
                            "triangles", (json_int_t)file.facts.triangles));
        tb_mesh_note_error(&plan, options);
    }
    tb_gltf_scene_close(&file.scene);
    tb_mesh_plan_close(&plan);
    return ok;
}
