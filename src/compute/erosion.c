/* Gullies are cut at several scales, the widest first. Each scale drains over the ground that the
 * last one left, so its gullies are the tributaries of that one's. */
#include "compute/erosion.h"

#include "kernels/gullies.h"
#include "kernels/noise.h"

struct eroder {
    struct tb_program *program;
    const struct tb_erosion *erosion;
    struct tb_rect area, window;
    struct tb_planes metres, soil, eroded;
};

/* Of the ground that is raised to make up for a gully. */
static int radius_of(int cell)
{
    return (cell + 1) / 2;
}

/* How far round an area the scales from `first` on read. */
static int reach_from(const struct tb_erosion *erosion, int first)
{
    int reach = TB_SILT_REACH;
    for (int i = first; i < erosion->scales; i++)
        reach +=
            2 * radius_of(erosion->scale[i].cell) + (TB_GULLY_REACH + 1) * erosion->scale[i].cell;
    return reach;
}

struct tb_rect tb_erosion_window(const struct tb_erosion *erosion, struct tb_rect area)
{
    return tb_rect_grow(area, reach_from(erosion, 0) + TB_SLUMP_REACH);
}

static struct tb_rect widened(struct tb_rect box, int across, int down)
{
    return (struct tb_rect){box.x - across, box.y - down, box.width + 2 * across,
                            box.height + 2 * down};
}

struct soil_pass {
    int pass, source, target, move, amount;
};

static void add_soil(const struct eroder *eroder, struct tb_rect box, struct soil_pass pass)
{
    const struct tb_erosion *erosion = eroder->erosion;
    float unit = (float)(erosion->site.spacing / TB_GULLY_RISE);
    struct tb_step step = {
        .kernel = TB_KERNEL_soil,
        .pitch = eroder->window.width,
        .soil = {pass.pass, pass.source, pass.target, pass.move, pass.amount,
                 .corner = (int32_t)tb_index_in(eroder->window, box.x, box.y),
                 .plane_words = (int32_t)(eroder->soil.stride / sizeof(int32_t)), .unit = unit,
                 .per_metre = 1 / unit, .lowest = erosion->lowest, .highest = erosion->highest},
    };
    tb_program_add_box(eroder->program, step, box, eroder->metres, eroder->eroded, eroder->soil);
}

static void add_slumping(const struct eroder *eroder)
{
    struct tb_rect box = tb_rect_grow(eroder->window, -TB_SLUMP_REACH);
    int32_t strength = eroder->erosion->slump;
    for (int move = 1, left = TB_SLUMP_REACH - 1; left >= 0; left -= ++move) {
        add_soil(eroder, widened(box, left, left + move),
                 (struct soil_pass){TB_SOIL_SLUMP, TB_SOIL_HEIGHTS, TB_SOIL_SPARE, move, strength});
        add_soil(eroder, widened(box, left, left),
                 (struct soil_pass){TB_SOIL_SLUMP, TB_SOIL_SPARE, TB_SOIL_HEIGHTS,
                                    move * eroder->window.width, strength});
    }
}

static int64_t cell_at(int64_t sample, int cell)
{
    return sample / cell - (sample % cell < 0);
}

/* Each pass over the springs reads their neighbours, so it leaves out one more ring of them. */
static void add_cuts(const struct eroder *eroder, struct tb_gully_scale scale, struct tb_rect box)
{
    const struct tb_erosion_site *site = &eroder->erosion->site;
    int cell = scale.cell;
    int64_t west = site->origin[0] + box.x, north = site->origin[1] + box.y;
    int64_t column = cell_at(west, cell) - TB_GULLY_REACH,
            row = cell_at(north, cell) - TB_GULLY_REACH;
    struct tb_rect cells = {
        0, 0, (int)(cell_at(west + box.width - 1, cell) + TB_GULLY_REACH + 1 - column),
        (int)(cell_at(north + box.height - 1, cell) + TB_GULLY_REACH + 1 - row)};
    uint64_t seed = tb_noise_hash(cell, 0, (uint64_t)site->seed);
    struct tb_step step = {
        .kernel = TB_KERNEL_gullies,
        .pitch = eroder->window.width,
        .gullies = {.cell = cell,
                    .columns = cells.width,
                    .first_x = (int)(column * cell - site->origin[0] - eroder->window.x),
                    .first_y = (int)(row * cell - site->origin[1] - eroder->window.y),
                    .column = TB_HALVES(column),
                    .row = TB_HALVES(row),
                    .seed = TB_HALVES(seed),
                    .per_relief = scale.per_relief,
                    .per_roughness = scale.per_roughness,
                    .arm = eroder->erosion->arm},
    };
    struct tb_planes springs = tb_program_planes(eroder->program, TB_SCRATCH, TB_SPRING_PLANES,
                                                 tb_area(cells), sizeof(int32_t));
    for (int pass = TB_GULLY_PLACE; pass <= TB_GULLY_CUT; pass++) {
        struct tb_rect part = pass == TB_GULLY_CUT
                                  ? tb_rect_move(box, -eroder->window.x, -eroder->window.y)
                                  : tb_rect_grow(cells, -pass);
        step.gullies.pass = pass;
        step.gullies.left = part.x;
        step.gullies.top = part.y;
        tb_program_add_box(eroder->program, step, part, eroder->soil, springs,
                           (struct tb_planes){0});
    }
}

static void add_scale(const struct eroder *eroder, int scale)
{
    int radius = radius_of(eroder->erosion->scale[scale].cell), down = eroder->window.width;
    struct tb_rect kept = tb_rect_grow(eroder->area, reach_from(eroder->erosion, scale + 1));
    add_cuts(eroder, eroder->erosion->scale[scale], tb_rect_grow(kept, 2 * radius));
    add_soil(eroder, widened(kept, 2 * radius, radius),
             (struct soil_pass){TB_SOIL_AVERAGE, TB_SOIL_CUTS, TB_SOIL_SPARE, down, radius});
    add_soil(eroder, widened(kept, 2 * radius, 0),
             (struct soil_pass){TB_SOIL_AVERAGE, TB_SOIL_SPARE, TB_SOIL_MEANS, down, radius});
    add_soil(eroder, widened(kept, radius, 0),
             (struct soil_pass){TB_SOIL_AVERAGE, TB_SOIL_MEANS, TB_SOIL_SPARE, 1, radius});
    add_soil(eroder, kept,
             (struct soil_pass){TB_SOIL_AVERAGE, TB_SOIL_SPARE, TB_SOIL_MEANS, 1, radius});
    add_soil(eroder, kept, (struct soil_pass){TB_SOIL_SETTLE, .source = TB_SOIL_MEANS});
}

static void add_silt(const struct eroder *eroder)
{
    int source = TB_SOIL_MEANS, target = TB_SOIL_SPARE;
    for (int left = TB_SILT_REACH; left >= 0; left--) {
        int pass = left == TB_SILT_REACH ? TB_SOIL_COVER : TB_SOIL_DRAIN, written = target;
        add_soil(eroder, tb_rect_grow(eroder->area, left),
                 (struct soil_pass){pass, source, target, .amount = eroder->erosion->silt});
        target = source;
        source = written;
    }
    add_soil(eroder, eroder->area, (struct soil_pass){TB_SOIL_METRES, .source = source});
}

struct tb_planes tb_add_erosion(struct tb_program *program, const struct tb_erosion *erosion,
                                struct tb_planes metres, struct tb_rect area, enum tb_region to)
{
    struct eroder eroder = {program, erosion, area, tb_erosion_window(erosion, area),
                            .metres = metres};
    eroder.soil =
        tb_program_planes(program, TB_SCRATCH, TB_SOIL_PLANES, metres.texels, sizeof(int32_t));
    eroder.eroded = tb_program_planes(program, to, 1, tb_area(area), sizeof(float));
    add_soil(&eroder, eroder.window, (struct soil_pass){.pass = TB_SOIL_WHOLE});
    if (erosion->slump > 0)
        add_slumping(&eroder);
    for (int scale = 0; scale < erosion->scales; scale++)
        add_scale(&eroder, scale);
    add_silt(&eroder);
    return eroder.eroded;
}
