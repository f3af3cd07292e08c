#include "export/mesh/report.h"

#include <inttypes.h>

/* The error is rounded up, so that it is still a bound. */
struct tb_phrase tb_mesh_phrase(uint64_t triangles, double error)
{
    double scale = 1;
    while (error > 0 && error * scale < 1000)
        scale *= 10;
    return tb_phrase("%" PRIu64 " triangles, within %g m of every sample", triangles,
                     ceil(error * scale * (1 - 1e-12)) / scale);
}

void tb_mesh_note_error(const struct tb_mesh_plan *plan, const struct tb_export_options *options)
{
    if (isnan(options->max_error) && options->max_triangles == TB_UNSET)
        tb_note(
            plan->folder->files.run, "mesh-error",
            "%s: an error of %g m was chosen to suit the spacing and the relief; --max-error or "
            "--max-triangles sets another",
            plan->nested ? "3d-tiles" : "mesh", plan->error);
}

static json_t *report_level(struct tb_export_job *job, const struct tb_mesh_plan *plan,
                            const struct tb_mesh_record *records, int level,
                            struct tb_mesh_facts *sum)
{
    struct tb_size tiles = tb_mesh_tiles(plan, level);
    uint64_t files = 0, bytes = 0;
    records += tb_mesh_tile_number(plan, (struct tb_mesh_tile){.level = level});
    for (size_t i = 0; i < (size_t)tiles.width * tiles.height; i++) {
        tb_mesh_facts_add(sum, &records[i].facts);
        files += records[i].facts.triangles > 0;
        bytes += records[i].file_size;
    }
    struct tb_phrase name = tb_mesh_file_name(plan, (struct tb_mesh_tile){.level = level});
    if (plan->tiled)
        name = tb_phrase("level %d, %" PRIu64 " file%s", level, files, files == 1 ? "" : "s");
    tb_say(job->run, "  %s: %s, %.1f MB", name.text,
           tb_mesh_phrase(sum->triangles, sum->error).text, (double)bytes / 1e6);
    return json_pack("{s[ii] sI sI sI sf sI}", "tiles", tiles.width, tiles.height,        //
                     "files", (json_int_t)files, "triangles", (json_int_t)sum->triangles, //
                     "vertices", (json_int_t)sum->vertices, "error", sum->error,          //
                     "bytes", (json_int_t)bytes);
}

void tb_mesh_report(struct tb_export_job *job, const struct tb_mesh_plan *plan,
                    const struct tb_mesh_record *records)
{
    struct tb_mesh_facts finest = {0};
    json_t *levels = json_array();
    for (int level = 0; level < plan->levels; level++)
        json_array_append_new(levels, report_level(job, plan, records, level,
                                                   level ? &(struct tb_mesh_facts){0} : &finest));
    json_object_update_new(job->settings,
                           json_pack("{sf sf sI so* so}", "max_error", plan->error, "error",
                                     finest.error, "triangles", (json_int_t)finest.triangles,
                                     "tile", plan->tiled ? json_integer(plan->quads + 1) : NULL,
                                     "levels", levels));
    if (plan->collider) {
        tb_say(job->run, "  collider: %s",
               tb_mesh_phrase(finest.collider_triangles, finest.collider_error).text);
        json_object_set_new(job->settings, "collider",
                            json_pack("{sI sf}", "triangles", (json_int_t)finest.collider_triangles,
                                      "error", finest.collider_error));
    }
    tb_mesh_note_error(plan, job->options);
    if (finest.triangles == 0)
        tb_warn(job->run, "no-triangles", "every quad has a hole at a corner, so there is no mesh");
}
