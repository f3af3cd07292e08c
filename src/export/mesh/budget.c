/* --max-triangles: a search for the error, each step of which meshes the terrain and counts. */
#include "export/mesh/plan.h"

#include <stdlib.h>

static const double LEAST_ERROR = 1e-5, NEAR_ENOUGH = 0.99;

struct census {
    const struct tb_mesh_plan *plan;
    struct tb_buffer patches; /* their rectangles */
    size_t *triangles;        /* for each worker */
};

static bool count_patch(void *context, size_t item, int worker, struct tb_error *err)
{
    const struct census *census = context;
    const struct tb_rect *patches = census->patches.data;
    struct tb_surface surface = {0};
    bool ok = tb_surface_make(&surface, &census->plan->ground, patches[item],
                              tb_mesh_limits(census->plan, 0), 1, err);
    census->triangles[worker] += surface.triangle_count;
    tb_surface_free(&surface);
    return ok;
}

static bool list_patches(struct census *census, struct tb_rect tile, size_t *size,
                         struct tb_error *err)
{
    int piece_quads = tb_mesh_piece_quads(census->plan);
    int patch_quads = tb_mesh_limits(census->plan, 0).patch;
    for (size_t i = 0; i < tb_part_count(tile, piece_quads); i++) {
        struct tb_rect piece = tb_part_of(tile, piece_quads, i);
        for (size_t k = 0; k < tb_part_count(piece, patch_quads); k++) {
            struct tb_rect patch = tb_part_of(piece, patch_quads, k);
            if (!tb_append(&census->patches, size, &patch, sizeof patch, err))
                return false;
        }
    }
    return true;
}

struct trial {
    double error, triangles;
};

static bool try_error(struct tb_mesh_plan *plan, struct trial *trial, struct tb_error *err)
{
    int jobs = plan->folder->files.run->jobs;
    struct census census = {plan, .triangles = tb_alloc(jobs, sizeof(size_t), err)};
    size_t size = 0, tiles = tb_mesh_tile_number(plan, (struct tb_mesh_tile){.level = 1});
    bool ok = census.triangles;
    plan->error = trial->error;
    for (size_t i = 0; ok && i < tiles; i++)
        ok = list_patches(&census, tb_mesh_tile_area(plan, tb_mesh_tile_numbered(plan, i)), &size,
                          err);
    ok = ok && tb_parallel(jobs, size / sizeof(struct tb_rect), count_patch, &census, err);
    trial->triangles = 0;
    for (int i = 0; ok && i < jobs; i++)
        trial->triangles += (double)census.triangles[i];
    free(census.triangles);
    free(census.patches.data);
    return ok;
}

/* The count is near enough a straight line against one over the error. Until there has been too
 * many, it errs on the coarse side, where trials are cheap. */
static double next_error(struct trial within, struct trial beyond, double budget)
{
    double aim = budget * (1 + NEAR_ENOUGH) / 2, ratio = within.triangles / aim;
    if (beyond.error == 0)
        return fmax(within.error * fmax(ratio < 0.25 ? sqrt(ratio) : ratio, 1 / 16.0), LEAST_ERROR);
    double share = (aim - within.triangles) / (beyond.triangles - within.triangles);
    share = TB_CLAMP(share, 0.1, 0.9);
    return 1 / ((1 - share) / within.error + share / beyond.error);
}

bool tb_mesh_fit_budget(struct tb_mesh_plan *plan, size_t triangles, struct tb_error *err)
{
    enum { MOST_TRIALS = 40 };
    const struct tb_terrain *terrain = &plan->folder->terrain;
    /* No sample is so far from any triangle, even on a globe. */
    double loosest =
        terrain->highest - terrain->lowest + terrain->spacing + 4e6 * tb_mesh_limits(plan, 0).bend;
    double budget = (double)triangles;
    struct trial within = {loosest, 0}, beyond = {0};
    if (!try_error(plan, &within, err))
        return false;
    if (within.triangles > budget)
        return tb_fail(err, TB_USAGE,
                       "--max-triangles %zu is too few: the terrain's size, tiles and holes need "
                       "%.0f",
                       triangles, within.triangles);
    for (int i = 0; i < MOST_TRIALS && within.triangles < NEAR_ENOUGH * budget &&
                    within.error > fmax(LEAST_ERROR, beyond.error * 1.002);
         i++) {
        struct trial trial = {next_error(within, beyond, budget), 0};
        if (!try_error(plan, &trial, err))
            return false;
        *(trial.triangles > budget ? &beyond : &within) = trial;
    }
    plan->error = within.error;
    return true;
}
