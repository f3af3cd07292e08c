/* Gullies are cut at several scales, the widest first. Each scale drains over the ground that the
 * last one left, so its gullies are the tributaries of that one's. */
#include "ops/erode.h"

#include "graph/work.h"
#include "kernels/gullies.h"
#include "kernels/noise.h"

#include <math.h>
#include <string.h>

enum { MOST_SCALES = 5, NARROWEST_CELL = 2 };

/* From one scale to the next. */
static const double NARROWING = 0.55, FADING = 0.72;

/* These were fitted so that real ground, shrunk and enlarged again, has the slopes that it had. The
 * first two are in the source's cells. */
static const double WIDEST_CELL = 0.9, ARM = 2.2, PER_RELIEF = 3.75, PER_BEND = 2.3;

/* For tb_erode at full strength. */
static const double CELLS_IN_A_HILL = 16, ERODING_PER_RELIEF = 1.8;

struct erosion {
    struct tb_erosion_site site;
    float lowest, highest;
    int32_t slump, arm, scales;
    struct scale {
        int32_t cell, per_relief, per_bend;
    } scale[MOST_SCALES];
};

struct planes {
    struct tb_rect rect;
    int32_t *plain, *heights, *cuts, *means, *spare;
};

/* Of the ground that is raised to make up for a gully. */
static int radius_of(int cell)
{
    return (cell + 1) / 2;
}

/* How far round an area the scales from `first` on read. */
static int reach_from(const struct erosion *erosion, int first)
{
    int reach = TB_SILT_REACH;
    for (int i = first; i < erosion->scales; i++)
        reach +=
            2 * radius_of(erosion->scale[i].cell) + (TB_GULLY_REACH + 1) * erosion->scale[i].cell;
    return reach;
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    return tb_rect_grow(area, reach_from(node->params, 0) + TB_SLUMP_REACH);
}

static struct tb_gully_box box_of(const struct planes *planes, struct tb_rect rect)
{
    rect = tb_rect_move(rect, -planes->rect.x, -planes->rect.y);
    return (struct tb_gully_box){rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
}

static int64_t cell_at(int64_t sample, int cell)
{
    return sample / cell - (sample % cell < 0);
}

/* The cells whose springs have a say in a rectangle. */
static struct tb_gullies gullies_round(const struct erosion *erosion, const struct planes *planes,
                                       struct scale scale, struct tb_rect rect)
{
    int cell = scale.cell;
    const int64_t *origin = erosion->site.origin;
    int64_t west = origin[0] + rect.x, north = origin[1] + rect.y;
    int64_t column = cell_at(west, cell) - TB_GULLY_REACH,
            row = cell_at(north, cell) - TB_GULLY_REACH;
    return (struct tb_gullies){
        .stride = planes->rect.width,
        .cell = cell,
        .left = (int)(column * cell - origin[0] - planes->rect.x),
        .top = (int)(row * cell - origin[1] - planes->rect.y),
        .columns = (int)(cell_at(west + rect.width - 1, cell) + TB_GULLY_REACH + 1 - column),
        .rows = (int)(cell_at(north + rect.height - 1, cell) + TB_GULLY_REACH + 1 - row),
        .column = column,
        .row = row,
        .seed = tb_noise_hash(cell, 0, (uint64_t)erosion->site.seed),
        .per_relief = scale.per_relief,
        .arm = erosion->arm,
        .per_bend = scale.per_bend,
    };
}

static bool cut_scale(struct tb_work *work, const struct planes *planes, int scale)
{
    const struct erosion *erosion = work->params;
    int radius = radius_of(erosion->scale[scale].cell);
    struct tb_rect kept = tb_rect_grow(work->area, reach_from(erosion, scale + 1));
    struct tb_rect cut = tb_rect_grow(kept, 2 * radius);
    struct tb_gullies gullies = gullies_round(erosion, planes, erosion->scale[scale], cut);
    gullies.springs =
        tb_borrow(work, (size_t)gullies.columns * gullies.rows, sizeof *gullies.springs);
    if (!gullies.springs)
        return false;
    tb_gullies_trace(&gullies, planes->heights, planes->plain);
    TB_BEST(tb_gullies_cut, &gullies, box_of(planes, cut), planes->cuts);
    TB_BEST(tb_gullies_apply, gullies.stride, box_of(planes, kept), radius, planes->cuts,
            planes->spare, planes->means, planes->heights);
    return true;
}

static int32_t whole_height(float units)
{
    return fabsf(units) < TB_GULLY_HIGHEST ? (int32_t)units : TB_GULLY_VOID;
}

static bool fill(struct tb_work *work)
{
    const struct erosion *erosion = work->params;
    struct tb_rect area = work->area, wide = needs(work->node, 0, area);
    size_t count = tb_area(wide);
    const float *metres = tb_window(work, 0, 0);
    int32_t *room = metres ? tb_borrow(work, 5 * count, sizeof *room) : NULL;
    if (!room)
        return false;
    struct planes planes = {
        wide, room, room + count, room + 2 * count, room + 3 * count, room + 4 * count};
    float unit = (float)(erosion->site.spacing / TB_GULLY_RISE), per_metre = 1 / unit;
    for (size_t i = 0; i < count; i++)
        planes.plain[i] = whole_height(metres[i] * per_metre);
    memcpy(planes.heights, planes.plain, count * sizeof *room);
    if (erosion->slump > 0)
        TB_BEST(tb_gullies_slump, wide.width, box_of(&planes, tb_rect_grow(wide, -TB_SLUMP_REACH)),
                erosion->slump, planes.spare, planes.heights);
    for (int scale = 0; scale < erosion->scales; scale++)
        if (!cut_scale(work, &planes, scale))
            return false;
    int32_t *silted = planes.means;
    TB_BEST(tb_gullies_silt, wide.width, box_of(&planes, area), planes.heights, planes.spare,
            silted);
    float *out = work->out;
    for (int y = area.y; y < area.y + area.height; y++)
        for (size_t i = tb_index_in(wide, area.x, y), end = i + area.width; i < end; i++) {
            float height = metres[i] + (float)(silted[i] - planes.plain[i]) * unit;
            *out++ = isnan(height) ? height : TB_CLAMP(height, erosion->lowest, erosion->highest);
        }
    return true;
}

static const struct tb_op op = {"the erosion or its seed", needs, .fill = fill};

static void plan_scales(struct erosion *erosion, double widest, double per_relief, double per_bend)
{
    double cell = TB_CLAMP(widest, NARROWEST_CELL, TB_WIDEST_GULLY), share = TB_GULLY_ONE;
    while (lround(cell) >= NARROWEST_CELL && erosion->scales < MOST_SCALES) {
        erosion->scale[erosion->scales++] =
            (struct scale){(int32_t)lround(cell), (int32_t)lround(per_relief * share),
                           (int32_t)lround(per_bend * share)};
        cell *= NARROWING;
        share *= FADING;
    }
}

struct tb_node *tb_add_gullies(struct tb_node *heights, struct tb_erosion_site site, double cell,
                               struct tb_error *err)
{
    /* On smooth ground the change of slope is in proportion to the arm, so a short one can stand
     * for one that is out of reach. */
    double arm = fmin(ARM * cell, TB_GULLY_UPSTREAM * TB_WIDEST_GULLY);
    struct erosion erosion = {site, -INFINITY, INFINITY, .arm = (int32_t)lround(arm)};
    plan_scales(&erosion, WIDEST_CELL * cell, PER_RELIEF, PER_BEND * fmin(ARM * cell / arm, 64));
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(erosion), err);
}

struct tb_node *tb_erode(struct tb_node *heights, struct tb_erosion_site site, double strength,
                         struct tb_erosion_limits limits, struct tb_error *err)
{
    if (!(strength > 0))
        return heights;
    struct erosion erosion = {site, (float)limits.lowest, (float)limits.highest,
                              .slump = (int32_t)lround(strength * TB_GULLY_ONE)};
    plan_scales(&erosion, limits.hill / CELLS_IN_A_HILL, strength * ERODING_PER_RELIEF, 0);
    return tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_PARAMS(erosion), err);
}
