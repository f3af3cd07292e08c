/* mesh_surface TERRAIN ERROR: the triangles and best processor seconds of meshing alone, on one
 * thread, as JSON. That includes ordering them for the vertex cache, and no textures. */
#include "export/mesh/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool time_meshing(const struct tb_mesh_plan *plan, struct tb_error *err)
{
    struct tb_rect all = tb_bounds(plan->ground.heights->shape);
    size_t triangles = 0;
    double best = INFINITY;
    bool ok = true;
    for (int run = 0; ok && run < 3; run++) {
        struct tb_surface surface = {0};
        clock_t started = clock();
        ok = tb_surface_make(&surface, &plan->ground, all, tb_mesh_limits(plan, 0), 1, err);
        best = fmin(best, (double)(clock() - started) / CLOCKS_PER_SEC);
        triangles = surface.triangle_count;
        tb_surface_free(&surface);
    }
    printf("[%zu, %g]\n", triangles, best);
    return ok;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return TB_USAGE;
    struct tb_run run;
    struct tb_error err;
    struct tb_mesh_plan plan = {0};
    struct tb_export_options options = {.tile = TB_UNSET,
                                        .place = {NAN},
                                        .anchor = {NAN},
                                        .anchor_degrees = {NAN},
                                        .max_error = strtod(arguments[2], NULL),
                                        .max_triangles = TB_UNSET};
    tb_run_init(&run);
    struct tb_folder *folder = tb_folder_open(&run, arguments[1], TB_READ, &err);
    bool ok = folder && tb_mesh_plan_open(&plan, folder, &options, false, &err) &&
              time_meshing(&plan, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    tb_mesh_plan_close(&plan);
    tb_folder_close(folder);
    tb_run_free(&run);
    return !ok;
}
