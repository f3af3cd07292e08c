#include "stage/stream/levels.h"

#include "ops/nested.h"
#include "ops/ops.h"
#include "store/cache/shard.h"
#include "store/kept_map.h"

/* What each level is made from. The fields of a word come first, by their ids. Flags are the share
 * of the ground that has them, from 0 to 255. */
enum { HEIGHTS = TB_MAX_FIELDS, WEIGHTS, NORMALS, COLORS, SOURCES };

struct descent {
    struct tb_stream_levels *levels;
    struct tb_folder *folder;
    struct tb_device *device;
    const struct tb_stream_options *options;
    struct tb_node *sources[SOURCES]; /* of the level that has been reached */
};

static bool wants(const struct descent *descent, enum tbs_map map)
{
    return descent->levels->terrain.maps >> map & 1;
}

static bool is_flag(int source)
{
    return source == TB_HOLE || source == TB_NAVIGABLE;
}

/* A map may have a margin, and a stream ends at its last sample. */
static struct tb_node *cut(struct tb_node *node, struct tb_rect window, struct tb_error *err)
{
    struct tb_rect rect = tb_area(window) ? window : tb_bounds(tb_shape_of(node));
    return tb_limit(tb_crop(node, rect, err), (struct tb_rect){0, 0, rect.width, rect.height},
                    TB_REPEATS);
}

static bool take(struct descent *descent, int source, struct tb_node *node, struct tb_error *err)
{
    node = is_flag(source) ? tb_flags(node, UINT8_MAX, 0, err) : node;
    return (descent->sources[source] = cut(node, descent->options->window, err));
}

static bool open_sources(struct descent *descent, struct tb_error *err)
{
    struct tb_folder *folder = descent->folder;
    struct tb_control **control = &descent->levels->control;
    struct tb_packing packing;
    if (wants(descent, TBS_CONTROL) &&
        !(tb_packing_of(&packing, folder, err) &&
          (*control = tb_control_open(folder, descent->device, &packing, err))))
        return false;
    struct tb_node *heights = tb_folder_open_map(folder, "height.tif", err);
    bool ok = take(descent, HEIGHTS, tb_share(heights), err);
    if (ok && wants(descent, TBS_NORMAL))
        ok = take(descent, NORMALS, tb_normals(tb_share(heights), folder->terrain.spacing, err),
                  err);
    tb_node_close(heights);
    if (ok && (*control || wants(descent, TBS_WEIGHTS)))
        ok = take(descent, WEIGHTS,
                  *control ? tb_share((*control)->weights)
                           : tb_folder_open_map(folder, "weights.tif", err),
                  err);
    if (ok && wants(descent, TBS_COLOR))
        ok = take(descent, COLORS, tb_folder_open_map(folder, "color.tif", err), err);
    for (int field = 0; ok && *control && field < TB_MAX_FIELDS; field++)
        ok = !(*control)->maps[field] ||
             take(descent, field, tb_share((*control)->maps[field]), err);
    if (ok && wants(descent, TBS_HOLES) && !descent->sources[TB_HOLE])
        ok = take(descent, TB_HOLE, tb_folder_open_map(folder, "holes.tif", err), err);
    return ok;
}

/* 255 where three quarters of the ground has the flag: 192 is the first share that rounds to 1. */
static struct tb_node *mostly(struct tb_node *shares, struct tb_error *err)
{
    struct tb_node *ones = tb_to_bytes(tb_values(shares, -1, false, err), 1 / 383.0F, 0, err);
    return tb_flags(ones, UINT8_MAX, 0, err);
}

/* Words cannot be filtered, so each level's are derived and packed from its own weights. */
static struct tb_node *words_of(const struct descent *descent, struct tb_error *err)
{
    struct tb_control *control = descent->levels->control;
    tb_node_close(control->weights);
    control->weights = tb_share(descent->sources[WEIGHTS]);
    control->choosing.select = TB_SELECT_TOP2;
    for (int field = 0; field < TB_MAX_FIELDS; field++) {
        if (!control->maps[field])
            continue;
        struct tb_node *map = tb_share(descent->sources[field]);
        tb_node_close(control->maps[field]);
        if (!(control->maps[field] = is_flag(field) ? mostly(map, err) : map))
            return NULL;
    }
    return tb_control_derive(control, false, err) ? tb_share(control->words) : NULL;
}

static struct tb_node *map_of(const struct descent *descent, int level, enum tbs_map map,
                              struct tb_error *err)
{
    static const int from[TBS_MAPS] = {HEIGHTS, WEIGHTS, WEIGHTS, NORMALS, TB_HOLE, COLORS};
    if (map == TBS_CONTROL)
        return level ? words_of(descent, err)
                     : cut(tb_folder_open_map(descent->folder, "control.tif", err),
                           descent->options->window, err);
    struct tb_node *source = tb_share(descent->sources[from[map]]);
    if (map == TBS_HEIGHT)
        return tb_round_heights(source, descent->levels->terrain.step, err);
    if (map == TBS_WEIGHTS && level)
        return tb_normalise(source, err);
    return map == TBS_HOLES && level ? mostly(source, err) : source;
}

static bool descend(struct descent *descent, int level, const char *scratch, struct tb_error *err)
{
    for (int i = 0; i < SOURCES; i++) {
        struct tb_node *node = descent->sources[i];
        if (!node)
            continue;
        node = node->shape.cell == TB_CELL_U8 ? tb_tent(node, descent->device, err)
                                              : tb_thin(node, err);
        /* Compressing a map that is seldom zero would take a quarter of the whole bake. */
        bool dense = i >= HEIGHTS && tb_shape_of(node).bands <= 8;
        struct tb_phrase name = tb_phrase("stream-%d-%d.tif", i, level);
        descent->sources[i] =
            tb_kept_map(descent->folder, descent->options->remember ? name.text : NULL, scratch,
                        dense ? TB_COMPRESS_NONE : TB_COMPRESS_FAST, node, err);
        if (!descent->sources[i])
            return false;
    }
    return tb_end_round(descent->folder->files.run, err);
}

bool tb_stream_levels_open(struct tb_stream_levels *levels, struct tb_folder *folder,
                           struct tb_device *device, const struct tb_stream_options *options,
                           const char *scratch, struct tb_error *err)
{
    struct descent descent = {levels, folder, device, options, {NULL}};
    bool ok = open_sources(&descent, err);
    for (int level = 0; ok && level < levels->terrain.levels; level++) {
        ok = level == 0 || descend(&descent, level, scratch, err);
        for (enum tbs_map map = 0; ok && map < TBS_MAPS; map++)
            ok = !wants(&descent, map) ||
                 (levels->maps[level][map] = map_of(&descent, level, map, err));
    }
    for (int i = 0; i < SOURCES; i++)
        tb_node_close(descent.sources[i]);
    return ok;
}

void tb_stream_levels_close(struct tb_stream_levels *levels)
{
    for (int level = 0; level < TB_STREAM_LEVELS; level++)
        for (int map = 0; map < TBS_MAPS; map++)
            tb_node_close(levels->maps[level][map]);
    tb_control_close(levels->control);
}
