/* Instances that are kept follow the new ground. */
#include "export/terrain3d/world.h"

#include <math.h>
#include <stdlib.h>

/* New heights less old ones, for a region and the first line of its east and south neighbours,
 * which its last cells reach to. */
struct rises {
    int side;
    float *metres;
};

static double rise_at(const void *context, double x, double z)
{
    const struct rises *rises = context;
    x = fmin(fmax(x, 0), rises->side - 1);
    z = fmin(fmax(z, 0), rises->side - 1);
    int left = TB_MIN((int)x, rises->side - 2), top = TB_MIN((int)z, rises->side - 2);
    const float *north = rises->metres + top * rises->side + left, *south = north + rises->side;
    double east = x - left;
    return (north[0] + (north[1] - north[0]) * east) * (top + 1 - z) +
           (south[0] + (south[1] - south[0]) * east) * (z - top);
}

/* Fills the part of `rises` that lies in the region `east` and `south` of the first. */
static void subtract(struct rises *rises, int east, int south, const float *new, const float *old)
{
    int size = rises->side - 1;
    for (int y = south * size; y <= size; y++)
        for (int x = east * size; x <= size; x++) {
            int at = TB_MIN(y - south * size, size - 1) * size + TB_MIN(x - east * size, size - 1);
            rises->metres[y * rises->side + x] = new[at] - old[at];
        }
}

bool tb_replant(struct tb_export_job *job, const struct tb_region_world *world,
                struct tb_region_maps *maps, struct tb_region_file *region, int x, int y,
                struct tb_error *err)
{
    if (!region->has_instances || !world->replaces[TB_REGION_HEIGHT])
        return tb_region_move_instances(region, world->spacing, NULL, NULL, err);
    size_t count = (size_t)world->size * world->size;
    struct rises rises = {world->size + 1, NULL};
    float *old = tb_alloc(2 * count, sizeof *old, err);
    bool ok = old && (rises.metres = tb_alloc(rises.side, rises.side * sizeof(float), err));
    for (int i = 0; ok && i < 4; i++) {
        struct tb_rect at = {x + i % 2, y + i / 2, 1, 1};
        struct tb_path path = tb_path_join(job->files.folder.text, tb_region_name(at.x, at.y).text);
        struct tb_region_file neighbour = {0};
        struct tb_error ignored;
        /* Without a neighbour, the region's own last line stands in. */
        if (i == 0 ||
            (tb_area(tb_rect_meet(world->regions, at)) > 0 &&
             tb_region_load(&neighbour, path.text, &ignored) && neighbour.size == world->size)) {
            tb_region_get(i == 0 ? region : &neighbour, TB_REGION_HEIGHT, (uint32_t *)old);
            ok = tb_region_maps_read(maps, TB_REGION_HEIGHT, at.x, at.y, (uint32_t *)(old + count),
                                     err);
            subtract(&rises, i % 2, i / 2, old + count, old);
        }
        tb_region_free(&neighbour);
    }
    ok = ok && tb_region_move_instances(region, world->spacing, rise_at, &rises, err);
    free(rises.metres);
    free(old);
    return ok;
}
