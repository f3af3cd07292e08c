#include "export/mesh/surface.h"

#include "ops/tin/tin.h"

#include <math.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

static int parts_along(int samples, int quads)
{
    return TB_MAX(tb_ceil_div(samples - 1, quads), 1);
}

size_t tb_part_count(struct tb_rect area, int quads)
{
    return (size_t)parts_along(area.width, quads) * parts_along(area.height, quads);
}

static void narrow(int *first, int *samples, int64_t part, int parts)
{
    int start = (int)(part * (*samples - 1) / parts),
        end = (int)((part + 1) * (*samples - 1) / parts);
    *first += start;
    *samples = end - start + 1;
}

struct tb_rect tb_part_of(struct tb_rect area, int quads, size_t part)
{
    int across = parts_along(area.width, quads);
    narrow(&area.x, &area.width, (int64_t)part % across, across);
    narrow(&area.y, &area.height, (int64_t)part / across, parts_along(area.height, quads));
    return area;
}

struct tb_rect tb_side_of(struct tb_rect area, enum tb_side side)
{
    return side < TB_WEST_SIDE
               ? (struct tb_rect){area.x, area.y + side % 2 * (area.height - 1), area.width, 1}
               : (struct tb_rect){area.x + side % 2 * (area.width - 1), area.y, 1, area.height};
}

bool tb_surface_add_spot(struct tb_surface *surface, struct tb_spot spot, struct tb_error *err)
{
    size_t size = surface->spot_count++ * sizeof spot;
    return tb_append(&surface->spots, &size, &spot, sizeof spot, err);
}

bool tb_surface_add_triangle(struct tb_surface *surface, uint32_t a, uint32_t b, uint32_t c,
                             struct tb_error *err)
{
    uint32_t corners[] = {a, b, c};
    size_t size = surface->triangle_count++ * sizeof corners;
    return tb_append(&surface->corners, &size, corners, sizeof corners, err);
}

void tb_surface_free(struct tb_surface *surface)
{
    free(surface->spots.data);
    free(surface->corners.data);
    *surface = (struct tb_surface){0};
}

/* A mark for each sample, which says whether any corner of the quad to its south-east is a hole. */
static uint8_t *read_marks(const struct tb_mesh_ground *ground, struct tb_rect area,
                           struct tb_error *err)
{
    struct tb_rect corners = {area.x, area.y, area.width + 1, area.height + 1};
    uint8_t *marks = tb_alloc(tb_area(corners), 1, err), *next = marks;
    if (!marks || !ground->holes)
        return marks;
    if (!tb_read(ground->holes, corners, 0, marks, err)) {
        free(marks);
        return NULL;
    }
    for (int y = 0; y < area.height; y++) {
        const uint8_t *north = marks + (size_t)y * corners.width, *south = north + corners.width;
        for (int x = 0; x < area.width; x++)
            *next++ = north[x] | north[x + 1] | south[x] | south[x + 1] ? TB_MISSING : 0;
    }
    return marks;
}

/* Samples that have been read, and their marks. Start from {0}, and free it whatever happens. */
struct marked {
    float *metres;
    uint8_t *marks;
    double error;
};

static void free_marked(const struct marked *marked)
{
    free(marked->metres);
    free(marked->marks);
}

static bool read_heights(struct marked *marked, const struct tb_mesh_ground *ground,
                         struct tb_rect area, struct tb_error *err)
{
    return (marked->metres = tb_alloc_floats(tb_area(area), err)) &&
           tb_read(ground->heights, area, 0, marked->metres, err);
}

/* The outline of a hole on either side gets a pin, so that both sides have the same ones. */
static bool pin_line(struct marked *pinned, const struct tb_mesh_ground *ground,
                     struct tb_rect line, struct tb_tin_limits limits, double bend,
                     struct tb_error *err)
{
    struct tb_rect beside = {line.x - 1, line.y - 1, line.width + 1, line.height + 1};
    int count = (int)tb_area(line), along = line.height == 1 ? 1 : 2;
    int across = line.height == 1 ? beside.width : 1;
    uint8_t *quads = read_marks(ground, beside, err);
    bool ok = quads && read_heights(pinned, ground, line, err) &&
              (pinned->marks = tb_alloc(count, 1, err));
    for (int i = 0; ok && i < count; i++) {
        const uint8_t *before = quads + i * along, *after = before + along;
        pinned->marks[i] = *before != *after || before[across] != after[across] ? TB_PINNED : 0;
    }
    if (ok)
        pinned->error = tb_pin_line(pinned->metres, pinned->marks, count, limits, bend);
    free(quads);
    return ok;
}

static struct tb_spot spot_at(struct tb_rect area, const float *metres, int x, int y, double step)
{
    return (struct tb_spot){(float)(area.x + x), (float)(area.y + y),
                            (float)tb_vertex_height(metres[y * area.width + x], step)};
}

bool tb_surface_add_side(struct tb_surface *spots, const struct tb_mesh_ground *ground,
                         struct tb_rect line, struct tb_surface_limits limits, struct tb_error *err)
{
    bool ok = true;
    for (size_t part = 0; ok && part < tb_part_count(line, limits.patch); part++) {
        struct tb_rect rect = tb_part_of(line, limits.patch, part);
        struct marked pinned = {0};
        ok = pin_line(&pinned, ground, rect, (struct tb_tin_limits){limits.edge_error, limits.step},
                      limits.bend, err);
        for (int i = spots->spot_count > 0; ok && i < (int)tb_area(rect); i++)
            ok =
                !pinned.marks[i] ||
                tb_surface_add_spot(
                    spots,
                    spot_at(rect, pinned.metres, i % rect.width, i / rect.width, limits.step), err);
        free_marked(&pinned);
    }
    return ok;
}

struct patchwork {
    const struct tb_mesh_ground *ground;
    struct tb_rect area;
    struct tb_surface_limits limits;
    struct tb_surface *patches;
};

static bool pin_side(const struct patchwork *work, struct marked *patch, struct tb_rect rect,
                     enum tb_side side, struct tb_error *err)
{
    struct tb_rect line = tb_side_of(rect, side);
    bool outer = tb_rect_holds(tb_side_of(work->area, side), line);
    struct tb_tin_limits limits = {outer ? work->limits.edge_error : work->limits.error,
                                   work->limits.step};
    struct marked pinned = {0};
    bool ok = pin_line(&pinned, work->ground, line, limits, work->limits.bend, err);
    for (int i = 0; ok && i < (int)tb_area(line); i++)
        patch->marks[tb_index_in(rect, line.x + i % line.width, line.y + i / line.width)] |=
            pinned.marks[i];
    patch->error = fmax(patch->error, pinned.error);
    free_marked(&pinned);
    return ok;
}

/* A flat triangle cuts through the globe, so the error is measured on ground that falls away. */
static float *bent_heights(const float *metres, struct tb_rect rect, double bend,
                           struct tb_error *err)
{
    float *bent = tb_alloc_floats(tb_area(rect), err), *next = bent;
    for (int y = -rect.height / 2; bent && y < (rect.height + 1) / 2; y++)
        for (int x = -rect.width / 2; x < (rect.width + 1) / 2; x++)
            *next++ = (float)(*metres++ - bend * (x * x + y * y));
    return bent;
}

static bool make_patch(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct patchwork *work = context;
    struct tb_surface_limits limits = work->limits;
    struct tb_rect rect = tb_part_of(work->area, limits.patch, item);
    struct tb_surface *surface = &work->patches[item];
    struct marked patch = {0};
    struct tb_tin tin = {0};
    float *bent = NULL;
    bool ok = read_heights(&patch, work->ground, rect, err) &&
              (patch.marks = read_marks(work->ground, rect, err)) &&
              (limits.bend == 0 || (bent = bent_heights(patch.metres, rect, limits.bend, err)));
    for (enum tb_side side = 0; ok && side < TB_SIDES; side++)
        ok = pin_side(work, &patch, rect, side, err);
    struct tb_tin_patch samples = {rect.width,
                                   rect.height,
                                   bent ? bent : patch.metres,
                                   patch.marks,
                                   {limits.error, limits.step}};
    ok = ok && tb_triangulate(&samples, &tin, err);
    for (size_t i = 0; ok && i < tin.point_count; i++)
        ok = tb_surface_add_spot(
            surface, spot_at(rect, patch.metres, tin.points[i].x, tin.points[i].y, limits.step),
            err);
    size_t corners = 3 * tin.triangle_count;
    if (ok && corners > 0 &&
        (ok = tb_reserve(&surface->corners, corners * sizeof(uint32_t), err))) {
        meshopt_optimizeVertexCache(surface->corners.data, tin.corners, corners, tin.point_count);
        surface->triangle_count = tin.triangle_count;
        surface->error = fmax(tin.error, patch.error);
    }
    tb_tin_free(&tin);
    free_marked(&patch);
    free(bent);
    return ok;
}

static bool take_patch(struct tb_surface *surface, const struct tb_surface *patch,
                       struct tb_error *err)
{
    const uint32_t *corners = patch->corners.data;
    uint32_t first = (uint32_t)surface->spot_count;
    size_t size = first * sizeof(struct tb_spot);
    surface->spot_count += patch->spot_count;
    surface->error = fmax(surface->error, patch->error);
    bool ok = tb_append(&surface->spots, &size, patch->spots.data,
                        patch->spot_count * sizeof(struct tb_spot), err);
    for (size_t i = 0; ok && i < 3 * patch->triangle_count; i += 3)
        ok = tb_surface_add_triangle(surface, first + corners[i], first + corners[i + 1],
                                     first + corners[i + 2], err);
    return ok;
}

bool tb_surface_weld(struct tb_surface *surface, struct tb_error *err)
{
    size_t count = surface->spot_count, corners = 3 * surface->triangle_count;
    if (corners == 0)
        return true;
    uint32_t *numbers = tb_alloc(count, sizeof *numbers, err), *indices = surface->corners.data;
    void *spots = surface->spots.data;
    if (!numbers)
        return false;
    surface->spot_count = meshopt_generateVertexRemap(numbers, indices, corners, spots, count,
                                                      sizeof(struct tb_spot));
    meshopt_remapVertexBuffer(spots, spots, count, sizeof(struct tb_spot), numbers);
    meshopt_remapIndexBuffer(indices, indices, corners, numbers);
    free(numbers);
    return true;
}

bool tb_surface_make(struct tb_surface *surface, const struct tb_mesh_ground *ground,
                     struct tb_rect area, struct tb_surface_limits limits, int jobs,
                     struct tb_error *err)
{
    size_t count = tb_part_count(area, limits.patch);
    struct patchwork work = {ground, area, limits, tb_alloc(count, sizeof *work.patches, err)};
    bool ok = work.patches && tb_parallel(jobs, count, make_patch, &work, err);
    for (size_t i = 0; work.patches && i < count; i++) {
        if (ok && work.patches[i].triangle_count > 0)
            ok = take_patch(surface, &work.patches[i], err);
        tb_surface_free(&work.patches[i]);
    }
    free(work.patches);
    return ok && tb_surface_weld(surface, err);
}

static bool lies_on(struct tb_spot spot, struct tb_rect line)
{
    return line.height == 1 ? spot.y == (float)line.y : spot.x == (float)line.x;
}

static bool add_wall(struct tb_surface *surface, uint32_t from, uint32_t to, double depth,
                     struct tb_error *err)
{
    const struct tb_spot *spots = surface->spots.data;
    struct tb_spot start = spots[from], end = spots[to];
    uint32_t foot = (uint32_t)surface->spot_count;
    start.metres -= (float)depth;
    end.metres -= (float)depth;
    return tb_surface_add_spot(surface, start, err) && tb_surface_add_spot(surface, end, err) &&
           tb_surface_add_triangle(surface, to, from, foot, err) &&
           tb_surface_add_triangle(surface, to, foot, foot + 1, err);
}

bool tb_surface_add_skirts(struct tb_surface *surface, struct tb_rect area, struct tb_rect whole,
                           double depth, struct tb_error *err)
{
    size_t count = 3 * surface->triangle_count;
    for (enum tb_side side = 0; side < TB_SIDES; side++) {
        struct tb_rect line = tb_side_of(area, side);
        for (size_t i = 0; !tb_rect_holds(tb_side_of(whole, side), line) && i < count; i++) {
            const struct tb_spot *spots = surface->spots.data;
            const uint32_t *corners = surface->corners.data;
            uint32_t from = corners[i], to = corners[i % 3 == 2 ? i - 2 : i + 1];
            if (lies_on(spots[from], line) && lies_on(spots[to], line) &&
                !add_wall(surface, from, to, depth, err))
                return false;
        }
    }
    return true;
}
