#include "stage/atlas/strip.h"

#include "stage/atlas/flag_levels.h"

#include <stdlib.h>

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
    return tb_add_cut(strip->chain->program, samples, &rule, to);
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
        levels[level] = tb_add_reduce(strip->chain->program, levels[level - 1],
                                      atlas->block >> (level - 1), rule, levels[0].region);
}

static void plan_plain_map(struct tb_strip *strip, enum tb_atlas_kind kind)
{
    if (!wants(strip, kind))
        return;
    struct tb_planes *levels = strip->levels[kind];
    struct tb_planes samples =
        tb_chain_add(strip->chain, strip->sources->nodes[kind], strip->window, TB_SCRATCH);
    levels[0] = add_cut(strip, samples, strip->window, TB_OUTPUT);
    if (kind == TB_ATLAS_HOLES) /* for put_flags to fill */
        for (int level = 1; level < strip->sources->atlas->levels; level++)
            levels[level] = tb_program_planes(strip->chain->program, TB_OUTPUT, 1,
                                              levels[level - 1].texels / 4, 1);
    else if (kind != TB_ATLAS_CONTROL)
        add_mips(strip, levels, kind);
}

static void plan_weights(struct tb_strip *strip)
{
    struct tb_planes *levels = strip->levels[TB_ATLAS_WEIGHTS];
    strip->weights =
        tb_chain_add_present(strip->chain, strip->sources->control->weights, strip->window);
    levels[0] = add_cut(strip, strip->weights->planes, strip->weights->area,
                        wants(strip, TB_ATLAS_WEIGHTS) ? TB_OUTPUT : TB_SCRATCH);
    add_mips(strip, levels, TB_ATLAS_WEIGHTS);
}

/* Words cannot be reduced, so each level is derived and packed from reduced weights. */
static void plan_control_mips(struct tb_strip *strip)
{
    const struct tb_control *control = strip->sources->control;
    struct tb_program *program = strip->chain->program;
    struct tb_planes fields[TB_MAX_LEVELS] = {0};
    if (control->fields) {
        struct tb_planes samples =
            tb_chain_add(strip->chain, control->fields, strip->window, TB_SCRATCH);
        fields[0] = add_cut(strip, samples, strip->window, TB_SCRATCH);
        add_mips(strip, fields, TB_ATLAS_CONTROL);
    }
    /* Always the top two: a selection that looks at neighbours would open the seams. */
    for (int level = 1; level < strip->sources->atlas->levels; level++) {
        struct tb_planes pairs =
            tb_add_derive(program, strip->levels[TB_ATLAS_WEIGHTS][level], strip->weights->numbers,
                          control->rule.layer_count, TB_SCRATCH);
        strip->levels[TB_ATLAS_CONTROL][level] =
            tb_add_pack(program, pairs, fields[level], &control->rule, TB_OUTPUT);
    }
}

/* Writes one map's flags into the levels that the device has finished with. */
static bool put_flags(const struct tb_strip *strip, enum tb_atlas_kind kind, struct tb_node *map,
                      uint32_t bits, struct tb_buffer *scratch, struct tb_error *err)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    const struct tb_planes *levels = strip->levels[kind];
    struct tb_flag_texels texels = {.texel_size = levels->texel_size, .bits = bits};
    for (int block = 0; wants(strip, kind) && block < strip->blocks.width; block++) {
        for (int level = 1; level < atlas->levels; level++)
            texels.levels[level] =
                (uint8_t *)tb_job_plane(strip->chain->job, levels[level], 0) +
                levels[level].texels / strip->blocks.width * block * texels.texel_size;
        if (!tb_flag_levels(atlas, map, strip->blocks.x + block, strip->blocks.y, &texels, scratch,
                            err))
            return false;
    }
    return true;
}

static bool put_all_flags(const struct tb_strip *strip, struct tb_error *err)
{
    const struct tb_control *control = strip->sources->control;
    struct tb_buffer scratch = {0};
    bool ok = put_flags(strip, TB_ATLAS_HOLES, strip->sources->nodes[TB_HOLE_FLAGS], UINT8_MAX,
                        &scratch, err);
    for (int field = TB_HOLE; ok && field <= TB_NAVIGABLE; field++)
        ok = !control->maps[field] ||
             put_flags(strip, TB_ATLAS_CONTROL, control->maps[field],
                       tb_field_put(&control->rule.layout->fields[field], 1), &scratch, err);
    free(scratch.data);
    return ok;
}

bool tb_strip_bake(struct tb_strip *strip, struct tb_chain *chain,
                   const struct tb_atlas_sources *sources, struct tb_rect blocks, unsigned kinds,
                   struct tb_error *err)
{
    struct tb_rect terrain = {0, 0, sources->terrain->width, sources->terrain->height};
    *strip = (struct tb_strip){sources, blocks,
                               tb_rect_meet(tb_atlas_samples(sources->atlas, blocks), terrain),
                               kinds, .chain = chain};
    bool mips = sources->atlas->levels > 1, control_mips = mips && wants(strip, TB_ATLAS_CONTROL);
    /* The weights come last, so that they are the ones that deriving has sent already. */
    for (enum tb_atlas_kind kind = 0; kind < TB_ATLAS_KINDS; kind++)
        if (kind != TB_ATLAS_WEIGHTS)
            plan_plain_map(strip, kind);
    if (control_mips || wants(strip, TB_ATLAS_WEIGHTS))
        plan_weights(strip);
    if (control_mips)
        plan_control_mips(strip);
    return tb_chain_run(chain, err) && (!mips || put_all_flags(strip, err));
}
