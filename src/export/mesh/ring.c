/* The far ground is meshed with a hole a little larger than the terrain, and a strip of triangles
 * along each side then joins the hole's outline to the terrain's own vertices. */
#include "export/mesh/ring.h"

#include "export/common/fitted.h"
#include "export/mesh/mesh.h"
#include "stage/import/far_ground.h"
#include "store/cache/shard.h"

#include <math.h>
#include <stdlib.h>

static const char file_name[] = "surround.glb";

/* All in the far ground's samples. */
struct ring {
    struct tb_far_ground far;
    struct tb_mesh_ground ground;
    struct tb_rect all, opening;
    uint8_t *holes;
    struct tb_surface surface;
};

static struct tb_spot coarsely(const struct ring *ring, struct tb_spot spot)
{
    const struct tb_far_ground *far = &ring->far;
    return (struct tb_spot){spot.x / (float)far->step + (float)far->west,
                            spot.y / (float)far->step + (float)far->north, spot.metres};
}

static struct tb_rect opening_for(const struct ring *ring, const struct tb_ring_inside *inside)
{
    const struct tb_surface *north = &inside->sides[TB_NORTH_SIDE];
    const struct tb_surface *south = &inside->sides[TB_SOUTH_SIDE];
    struct tb_spot first = coarsely(ring, *(struct tb_spot *)north->spots.data);
    struct tb_spot last =
        coarsely(ring, ((struct tb_spot *)south->spots.data)[south->spot_count - 1]);
    int x = (int)floorf(first.x - 0.5F), y = (int)floorf(first.y - 0.5F);
    return (struct tb_rect){x, y, (int)ceilf(last.x + 0.5F) - x + 1,
                            (int)ceilf(last.y + 0.5F) - y + 1};
}

static bool open_ground(struct ring *ring, struct tb_export_job *job,
                        const struct tb_ring_inside *inside, struct tb_error *err)
{
    struct tb_mesh_ground *ground = &ring->ground;
    if (!tb_far_ground_open(&ring->far, job->folder, err))
        return false;
    struct tb_node *far = ring->far.heights;
    ring->all = tb_bounds(far->shape);
    ring->opening = opening_for(ring, inside);
    struct tb_node *opening = tb_limit(tb_constant(tb_shape_like(far, 1, TB_CELL_U8), 1, err),
                                       tb_rect_grow(ring->opening, -1), TB_VOID_BEYOND);
    ground->holes = tb_either(tb_flags(tb_share(far), 0, 1, err), opening, err);
    struct tb_extremes found;
    if (!ground->holes || !(ring->holes = tb_alloc(tb_area(ring->all), 1, err)) ||
        !tb_read(ground->holes, ring->all, 0, ring->holes, err) ||
        !tb_find_extremes(1, tb_share(far), -INFINITY, INFINITY, &found, err))
        return false;
    /* Normals beside a void need heights in it. */
    ground->heights = found.voids == found.count
                          ? tb_constant(far->shape, 0, err)
                          : tb_fill_voids(job->run, job->files.staging.text, tb_share(far), err);
    double spacing = inside->frame.spacing * ring->far.step;
    return (ground->normals[0] = tb_normals(tb_share(ground->heights), spacing, err));
}

static float along(struct tb_spot spot, enum tb_side side)
{
    return side < TB_WEST_SIDE ? spot.x : spot.y;
}

/* Whether the ring has the quad that lies just outside the opening, at this place along a side. */
static bool has_ground_beside(const struct ring *ring, enum tb_side side, float place)
{
    struct tb_rect line = tb_side_of(ring->opening, side);
    int x = side < TB_WEST_SIDE ? (int)place : line.x - (side == TB_WEST_SIDE);
    int y = side < TB_WEST_SIDE ? line.y - (side == TB_NORTH_SIDE) : (int)place;
    const uint8_t *north = ring->holes + tb_index_in(ring->all, x, y);
    const uint8_t *south = north + ring->all.width;
    return !(north[0] | north[1] | south[0] | south[1]);
}

/* Adds a copy of each of the first `count` spots that lies on a side of the opening, in order. */
static bool copy_outline(struct ring *ring, enum tb_side side, size_t count, struct tb_error *err)
{
    struct tb_rect line = tb_side_of(ring->opening, side);
    size_t *numbers = tb_alloc(tb_area(line), sizeof *numbers, err);
    const struct tb_spot *spots = ring->surface.spots.data;
    for (size_t i = 0; numbers && i < count; i++)
        if (tb_rect_holds(line, (struct tb_rect){(int)spots[i].x, (int)spots[i].y, 1, 1}))
            numbers[tb_index_in(line, (int)spots[i].x, (int)spots[i].y)] = i + 1;
    bool ok = numbers;
    for (size_t i = 0; ok && i < tb_area(line); i++) {
        spots = ring->surface.spots.data;
        ok = !numbers[i] || tb_surface_add_spot(&ring->surface, spots[numbers[i] - 1], err);
    }
    free(numbers);
    return ok;
}

/* The middle of the piece from a spot to the next, unless that would be `end`. */
static float middle_after(const struct ring *ring, enum tb_side side, uint32_t spot, uint32_t end)
{
    const struct tb_spot *spots = ring->surface.spots.data;
    return spot + 1 < end ? (along(spots[spot], side) + along(spots[spot + 1], side)) / 2
                          : INFINITY;
}

static bool join_side(struct ring *ring, enum tb_side side, const struct tb_surface *edge,
                      size_t own_spots, struct tb_error *err)
{
    struct tb_surface *surface = &ring->surface;
    uint32_t outer = (uint32_t)surface->spot_count;
    bool ok = copy_outline(ring, side, own_spots, err);
    uint32_t outer_end = (uint32_t)surface->spot_count, inner = outer_end;
    for (size_t i = 0; ok && outer < outer_end && i < edge->spot_count; i++)
        ok = tb_surface_add_spot(surface, coarsely(ring, ((struct tb_spot *)edge->spots.data)[i]),
                                 err);
    uint32_t inner_end = (uint32_t)surface->spot_count;
    bool turned = side == TB_SOUTH_SIDE || side == TB_WEST_SIDE;
    while (ok && (outer + 1 < outer_end || inner + 1 < inner_end)) {
        float outside = middle_after(ring, side, outer, outer_end);
        float inside = middle_after(ring, side, inner, inner_end);
        uint32_t a = turned ? inner : outer, b = turned ? outer : inner;
        uint32_t next = outside < inside ? ++outer : ++inner;
        ok = !has_ground_beside(ring, side, fminf(outside, inside)) ||
             tb_surface_add_triangle(surface, a, b, next, err);
    }
    return ok;
}

static bool make_surface(struct ring *ring, const struct tb_ring_inside *inside, int jobs,
                         struct tb_error *err)
{
    double error = inside->frame.spacing * ring->far.step / 2;
    struct tb_surface_limits limits = {error, error,
                                       .patch = TB_MAX(ring->all.width, ring->all.height)};
    bool ok = tb_surface_make(&ring->surface, &ring->ground, ring->all, limits, jobs, err);
    size_t own_spots = ring->surface.spot_count;
    for (enum tb_side side = 0; ok && side < TB_SIDES; side++)
        ok = join_side(ring, side, &inside->sides[side], own_spots, err);
    return ok && tb_surface_weld(&ring->surface, err);
}

static bool save(struct ring *ring, struct tb_export_job *job, const struct tb_ring_inside *inside,
                 struct tb_error *err)
{
    struct tb_mesh_frame frame = inside->frame;
    frame.middle[0] = frame.middle[0] / ring->far.step + ring->far.west;
    frame.middle[1] = frame.middle[1] / ring->far.step + ring->far.north;
    frame.spacing *= ring->far.step;
    struct tb_gltf_model model = {.name = {"surround"}};
    struct tb_gltf_scene scene = {0};
    struct tb_skin skin = {0};
    struct tb_path path;
    bool ok =
        tb_model_shape(&model, &ring->surface, &frame, err) &&
        tb_skin_read(&skin, &ring->ground, ring->all, 0, err) &&
        tb_paint_like(&skin, ring->ground.heights, inside->ground, &job->folder->terrain, err) &&
        tb_model_dress(&model, ring->surface.spots.data, &skin, NULL, job->folder->compression,
                       job->run->jobs, err) &&
        tb_gltf_scene_open(&scene, inside->compact, job->files.staging.text, err) &&
        tb_gltf_scene_add(&scene, &model, err) &&
        tb_publisher_stage(&job->files, file_name, &path, err) &&
        tb_gltf_scene_save(&scene, path.text, err);
    tb_say(
        job->run,
        "  %s: the ground beyond, as %zu triangles from samples %g m apart. Put it at the origin.",
        file_name, model.triangle_count, frame.spacing);
    json_object_set_new(job->settings, "surround",
                        json_pack("{ss sI sf}", "file", file_name, "triangles",
                                  (json_int_t)model.triangle_count, "spacing", frame.spacing));
    tb_gltf_scene_close(&scene);
    tb_gltf_model_free(&model);
    tb_skin_free(&skin);
    return ok;
}

bool tb_ring_write(struct tb_export_job *job, struct tb_ring_inside *inside, struct tb_error *err)
{
    if (tb_is_shard(job->run)) /* it has only its share of the far ground */
        return true;
    struct ring ring = {0};
    bool ok =
        open_ground(&ring, job, inside, err) && make_surface(&ring, inside, job->run->jobs, err);
    if (ok && ring.surface.triangle_count == 0)
        tb_warn(job->run, "no-surround",
                "--surround: the sources have no ground beyond the terrain; crop it with --window "
                "or --extent, or add a wider, coarser DEM");
    ok = ok && (ring.surface.triangle_count == 0 || save(&ring, job, inside, err));
    tb_surface_free(&ring.surface);
    free(ring.holes);
    tb_mesh_ground_close(&ring.ground);
    tb_node_close(ring.far.heights);
    return ok;
}

/* An engine draws every sample, so the ring follows them to a hundredth of the spacing. */
static bool trace_fitted(struct tb_ring_inside *inside, const struct tb_fit *fit,
                         struct tb_error *err)
{
    struct tb_mesh_ground fitted = {
        .heights = tb_fit_map(fit, tb_share(inside->ground->heights), true, err)};
    struct tb_surface_limits limits = {.edge_error = fit->x.spacing / 100, .patch = TB_MAX_SIDE};
    struct tb_rect area = {0, 0, fit->x.ground, fit->y.ground};
    bool ok = fitted.heights;
    for (enum tb_side side = 0; ok && side < TB_SIDES; side++) {
        struct tb_surface *edge = &inside->sides[side];
        ok = tb_surface_add_side(edge, &fitted, tb_side_of(area, side), limits, err);
        struct tb_spot *spots = edge->spots.data;
        for (size_t i = 0; ok && i < edge->spot_count; i++) {
            spots[i].x = (float)(fit->x.first + spots[i].x * fit->x.step);
            spots[i].y = (float)(fit->y.first + spots[i].y * fit->y.step);
        }
    }
    tb_mesh_ground_close(&fitted);
    return ok;
}

bool tb_export_surround(struct tb_export_job *job, const struct tb_fit *fit, const double corner[2],
                        struct tb_error *err)
{
    if (!tb_has_far_ground(job->folder) || fit->x.ground < 2 || fit->y.ground < 2)
        return true;
    struct tb_mesh_ground ground = {0};
    struct tb_ring_inside inside = {.ground = &ground,
                                    .frame = {{fit->x.first, fit->y.first},
                                              {corner[0], corner[1]},
                                              .spacing = job->folder->terrain.spacing}};
    bool ok = tb_mesh_ground_open(&ground, job->folder, (struct tb_list){0}, err) &&
              trace_fitted(&inside, fit, err) && tb_ring_write(job, &inside, err);
    tb_ring_inside_free(&inside);
    tb_mesh_ground_close(&ground);
    return ok;
}

void tb_ring_inside_free(struct tb_ring_inside *inside)
{
    for (enum tb_side side = 0; side < TB_SIDES; side++)
        tb_surface_free(&inside->sides[side]);
}
