#include "stage/atlas/strip.h"

#include "kernels/heights.h"
#include "stage/atlas/flag_levels.h"

#include <string.h>

static bool wants(const struct tb_strip *strip, enum tb_atlas_kind kind)
{
    return strip->kinds >> kind & 1;
}

static struct tb_planes add_cut(const struct tb_strip *strip, struct tb_planes samples,
                                struct tb_rect held, enum tb_region to)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    struct tb_cut_rule rule = {held, strip->window, tb_atlas_samples(atlas, strip->blocks),
                               atlas->stride};
    return tb_add_cut(&strip->job->program, samples, &rule, to);
}

/* Fills levels 1 and up from level 0. Heights may have their own filter. */
static void add_mips(const struct tb_strip *strip, struct tb_planes *levels,
                     enum tb_atlas_kind kind)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    enum tb_filter filter = tb_atlas_filter(atlas, kind);
    struct tb_reduce_rule rule = {
        .taps = kind == TB_ATLAS_CONTROL  ? TB_FIRST
                : filter == TB_FILTER_MIN ? TB_LOWEST
                : filter == TB_FILTER_MAX ? TB_HIGHEST
                                          : TB_MEAN,
        .pinned = filter == TB_FILTER_PINNED,
    };
    for (int level = 1; level < atlas->levels; level++)
        levels[level] = tb_add_reduce(&strip->job->program, levels[level - 1],
                                      atlas->block >> (level - 1), rule, levels[0].region);
}

static void plan_plain_map(struct tb_strip *strip, enum tb_atlas_kind kind, int planes,
                           int texel_size)
{
    if (!wants(strip, kind))
        return;
    strip->inputs[kind] = tb_program_planes(&strip->job->program, TB_INPUT, planes,
                                            tb_area(strip->window), texel_size);
    strip->levels[kind][0] = add_cut(strip, strip->inputs[kind], strip->window, TB_OUTPUT);
    struct tb_planes *levels = strip->levels[kind];
    if (kind != TB_ATLAS_HOLES)
        add_mips(strip, levels, kind);
    else /* for put_flags to fill */
        for (int level = 1; level < strip->sources->atlas->levels; level++)
            levels[level] = tb_program_planes(&strip->job->program, TB_OUTPUT, 1,
                                              levels[level - 1].texels / 4, 1);
}

static void plan_weights(struct tb_strip *strip)
{
    const struct tb_atlas_sources *sources = strip->sources;
    bool control = wants(strip, TB_ATLAS_CONTROL), exported = wants(strip, TB_ATLAS_WEIGHTS);
    bool derived = control && !sources->words,
         cut = exported || (control && sources->atlas->levels > 1);
    if (derived || cut)
        tb_weight_planes_plan(&strip->weights, &strip->job->program, sources->control->weights,
                              strip->window,
                              derived ? sources->control->packing.select : TB_SELECT_TOP2,
                              derived ? sources->control->tally : NULL);
    if (cut) {
        struct tb_planes *levels = strip->levels[TB_ATLAS_WEIGHTS];
        levels[0] = add_cut(strip, strip->weights.weights, strip->weights.held,
                            exported ? TB_OUTPUT : TB_SCRATCH);
        add_mips(strip, levels, TB_ATLAS_WEIGHTS);
    }
}

static void plan_control(struct tb_strip *strip)
{
    const struct tb_atlas_sources *sources = strip->sources;
    const struct tb_control *control = sources->control;
    struct tb_program *program = &strip->job->program;
    struct tb_planes *levels = strip->levels[TB_ATLAS_CONTROL], words, extras[TB_MAX_LEVELS] = {0};
    bool mips = sources->atlas->levels > 1;
    if (control->extras.vary && (mips || !sources->words))
        strip->extras = tb_program_planes(program, TB_INPUT, 1, tb_area(strip->window), 4);
    if (sources->words) {
        words = strip->inputs[TB_ATLAS_CONTROL] =
            tb_program_planes(program, TB_INPUT, 1, tb_area(strip->window), 4);
    } else {
        struct tb_planes pairs = tb_weight_planes_derive(&strip->weights, program, TB_SCRATCH);
        words = tb_add_pack(program, pairs, strip->extras, &control->rule, TB_SCRATCH);
    }
    levels[0] = add_cut(strip, words, strip->window, TB_OUTPUT);

    if (control->extras.vary && mips) {
        extras[0] = add_cut(strip, strip->extras, strip->window, TB_SCRATCH);
        add_mips(strip, extras, TB_ATLAS_CONTROL);
    }
    /* Always the top two: a selection that looks at neighbours would open the seams. */
    for (int level = 1; level < sources->atlas->levels; level++) {
        struct tb_planes pairs =
            tb_add_derive(program, strip->levels[TB_ATLAS_WEIGHTS][level], strip->weights.numbers,
                          control->rule.layer_count, TB_SCRATCH);
        levels[level] = tb_add_pack(program, pairs, extras[level], &control->rule, TB_OUTPUT);
    }
}

static void *input(const struct tb_strip *strip, enum tb_atlas_kind kind, int plane)
{
    return tb_job_plane(strip->job, strip->inputs[kind], plane);
}

static bool load_heights(const struct tb_strip *strip, struct tb_buffer *scratch,
                         struct tb_error *err)
{
    const struct tb_terrain *terrain = strip->sources->terrain;
    struct tb_rect window = strip->window, wider = tb_rect_grow(window, 1);
    float *metres = tb_reserve(scratch, tb_area(wider) * sizeof *metres, err);
    if (!metres)
        return false;
    if (wants(strip, TB_ATLAS_HEIGHT)) {
        if (!tb_map_read(strip->sources->heights, window, 0, metres, err))
            return false;
        TB_BEST(tb_quantise_heights, input(strip, TB_ATLAS_HEIGHT, 0), metres, tb_area(window),
                terrain->height_min, terrain->height_max);
    }
    if (wants(strip, TB_ATLAS_NORMAL)) {
        if (!tb_map_read(strip->sources->heights, wider, 0, metres, err))
            return false;
        struct tb_rect reach = tb_map_reach(strip->sources->heights);
        tb_extend_slopes(metres, tb_rect_move(wider, -reach.x, -reach.y), reach.width,
                         reach.height);
        TB_BEST(tb_height_normals, input(strip, TB_ATLAS_NORMAL, 0),
                input(strip, TB_ATLAS_NORMAL, 1), metres, window.width, window.height,
                (float)terrain->spacing);
    }
    return true;
}

static bool load_holes(const struct tb_strip *strip, struct tb_error *err)
{
    uint8_t *holes = input(strip, TB_ATLAS_HOLES, 0);
    if (!strip->sources->holes)
        memset(holes, 0, tb_area(strip->window));
    else if (!tb_map_read(strip->sources->holes, strip->window, 0, holes, err))
        return false;
    for (size_t i = 0; i < tb_area(strip->window); i++)
        holes[i] = holes[i] ? UINT8_MAX : 0;
    return true;
}

/* For maps that go in as they are. */
static bool load_bands(const struct tb_strip *strip, enum tb_atlas_kind kind, struct tb_map *map,
                       struct tb_error *err)
{
    for (int band = 0; band < strip->inputs[kind].count; band++)
        if (!tb_map_read(map, strip->window, band, input(strip, kind, band), err))
            return false;
    return true;
}

static bool load(const struct tb_strip *strip, int worker, struct tb_error *err)
{
    const struct tb_atlas_sources *sources = strip->sources;
    struct tb_buffer *scratch = &sources->control->scratch[worker];
    return load_heights(strip, scratch, err) &&
           (!strip->weights.map || tb_weight_planes_load(&strip->weights, strip->job, err)) &&
           (!strip->extras.count ||
            tb_extras_read(&sources->control->extras, strip->window,
                           tb_job_plane(strip->job, strip->extras, 0), scratch, err)) &&
           (!wants(strip, TB_ATLAS_HOLES) || load_holes(strip, err)) &&
           load_bands(strip, TB_ATLAS_CONTROL, sources->words, err) &&
           load_bands(strip, TB_ATLAS_COLOR, sources->color, err);
}

/* Writes one map's flags into the levels that the device has finished with. */
static bool put_flags(const struct tb_strip *strip, enum tb_atlas_kind kind, struct tb_map *map,
                      uint32_t bits, int worker, struct tb_error *err)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    const struct tb_planes *levels = strip->levels[kind];
    struct tb_flag_texels texels = {.texel_size = levels->texel_size, .bits = bits};
    for (int block = 0; wants(strip, kind) && block < strip->blocks.width; block++) {
        for (int level = 1; level < atlas->levels; level++)
            texels.levels[level] =
                (uint8_t *)tb_job_plane(strip->job, levels[level], 0) +
                levels[level].texels / strip->blocks.width * block * texels.texel_size;
        if (!tb_flag_levels(atlas, map, strip->blocks.x + block, strip->blocks.y, &texels,
                            &strip->sources->control->scratch[worker], err))
            return false;
    }
    return true;
}

static bool put_all_flags(const struct tb_strip *strip, int worker, struct tb_error *err)
{
    const struct tb_extras *extras = &strip->sources->control->extras;
    if (strip->sources->atlas->levels == 1)
        return true;
    for (int field = TB_HOLE; field <= TB_NAVIGABLE; field++)
        if (extras->maps[field] &&
            !put_flags(strip, TB_ATLAS_CONTROL, extras->maps[field],
                       tb_field_put(&extras->layout->fields[field], 1), worker, err))
            return false;
    return put_flags(strip, TB_ATLAS_HOLES, strip->sources->holes, UINT8_MAX, worker, err);
}

bool tb_strip_bake(struct tb_strip *strip, const struct tb_atlas_sources *sources,
                   struct tb_rect blocks, unsigned kinds, int worker, struct tb_error *err)
{
    struct tb_rect terrain = {0, 0, sources->terrain->width, sources->terrain->height};
    *strip = (struct tb_strip){
        .sources = sources,
        .job = tb_device_job(sources->control->device, worker),
        .blocks = blocks,
        .window = tb_rect_meet(tb_atlas_samples(sources->atlas, blocks), terrain),
        .kinds = kinds,
    };
    plan_plain_map(strip, TB_ATLAS_HEIGHT, 1, 2);
    plan_plain_map(strip, TB_ATLAS_NORMAL, 2, 1);
    plan_plain_map(strip, TB_ATLAS_HOLES, 1, 1);
    plan_plain_map(strip, TB_ATLAS_COLOR, 4, 1);
    plan_weights(strip);
    if (wants(strip, TB_ATLAS_CONTROL))
        plan_control(strip);
    return tb_job_open(strip->job, err) && load(strip, worker, err) &&
           tb_job_run(strip->job, err) && put_all_flags(strip, worker, err);
}
