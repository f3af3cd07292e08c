/* The atlas blocks that a viewer needs on a walk over a terrain, and the memory that they take. */
#include "inspect/cover/cover.h"
#include "inspect/cover/reach.h"
#include "inspect/cover/table.h"
#include "stage/atlas/geometry.h"

#include <math.h>
#include <stdlib.h>

enum { DETAIL_BLOCKS = 2, MOST_BLOCKS = 250000 };

static const struct tb_table_shape position_shape = {
    .count = 2,
    .required = 2,
    .on_the_ground = true,
    .columns = {{{"x", "east"}, -1e9, 1e9}, {{"y", "south"}, -1e9, 1e9}},
};

struct need {
    int x, y;
    int level;     /* the finest on the whole path */
    double metres; /* along the path, where any level of it is first needed */
};

/* One level of one block coming within reach, or leaving. */
struct event {
    double share;
    json_int_t bytes;
};

struct block_walk {
    const struct tb_terrain *terrain;
    struct tb_atlas atlas;
    double radius, detail_radius;
    int coarsest;                        /* the last level that every map can be drawn from */
    json_int_t bytes[TB_MAX_LEVELS + 1]; /* of one block of every map, from a level on */
    int *slots;                          /* for each block: its place in `needs`, from 1, or 0 */
    struct tb_buffer needs, events;
    size_t need_count, event_count;
    double metres; /* walked so far */
    json_int_t peak_bytes;
    double peak_at[2];
};

static void weigh_levels(struct block_walk *walk)
{
    const struct tb_atlas *atlas = &walk->atlas;
    int texel = 0;
    walk->coarsest = atlas->levels - 1;
    for (int i = 0; i < atlas->map_count; i++) {
        texel += tb_texel_size(atlas->maps[i].format);
        walk->coarsest =
            TB_MIN(walk->coarsest, tb_atlas_last_safe_level(atlas, atlas->maps[i].kind));
    }
    for (int level = atlas->levels - 1; level >= 0; level--) {
        json_int_t side = atlas->block >> level;
        walk->bytes[level] = walk->bytes[level + 1] + side * side * texel;
    }
}

static double block_metres(const struct block_walk *walk)
{
    return walk->atlas.stride * walk->terrain->spacing;
}

static struct tb_box ground_of(const struct block_walk *walk, int x, int y)
{
    double side = block_metres(walk), spacing = walk->terrain->spacing;
    return (struct tb_box){{x * side, y * side},
                           {fmin((x + 1) * side, (walk->terrain->width - 1) * spacing),
                            fmin((y + 1) * side, (walk->terrain->height - 1) * spacing)}};
}

static bool note_need(struct block_walk *walk, struct need need, struct tb_error *err)
{
    int *slot = &walk->slots[(size_t)need.y * walk->atlas.blocks.width + need.x];
    if (!*slot && walk->need_count == MOST_BLOCKS)
        return tb_fail(err, TB_BAD_INPUT,
                       "the path needs more than %d blocks, the limit; shorten it or --radius",
                       MOST_BLOCKS);
    struct need *needs = tb_reserve(&walk->needs, (walk->need_count + 1) * sizeof need, err);
    if (!needs)
        return false;
    if (!*slot) {
        needs[walk->need_count++] = need;
        *slot = (int)walk->need_count;
    }
    needs[*slot - 1].level = TB_MIN(needs[*slot - 1].level, need.level);
    return true;
}

static double length_of(struct tb_leg leg)
{
    return hypot(leg.to[0] - leg.from[0], leg.to[1] - leg.from[1]);
}

static bool pass_block(struct block_walk *walk, struct tb_leg leg, int x, int y,
                       struct tb_error *err)
{
    for (int level = walk->coarsest; level >= 0; level--) {
        bool last = level == walk->coarsest;
        double reach = last ? walk->radius : fmin(ldexp(walk->detail_radius, level), walk->radius);
        struct tb_stretch near = tb_within_reach(leg, ground_of(walk, x, y), reach);
        if (near.start > near.end)
            break;
        struct event *events =
            tb_reserve(&walk->events, (walk->event_count + 2) * sizeof *events, err);
        struct need need = {x, y, level, walk->metres + near.start * length_of(leg)};
        if (!events || !note_need(walk, need, err))
            return false;
        json_int_t bytes = walk->bytes[level] - (last ? 0 : walk->bytes[level + 1]);
        events[walk->event_count++] = (struct event){near.start, bytes};
        events[walk->event_count++] = (struct event){near.end, -bytes};
    }
    return true;
}

/* What arrives is loaded before what leaves at the same moment is dropped. */
static int by_share(const void *a, const void *b)
{
    const struct event *first = a, *second = b;
    if (first->share != second->share)
        return first->share < second->share ? -1 : 1;
    return (first->bytes < second->bytes) - (first->bytes > second->bytes);
}

static int block_near(const struct block_walk *walk, double metres, int count)
{
    return (int)TB_CLAMP(floor(metres / block_metres(walk)), 0, count - 1);
}

/* Walks one leg, and gives the bytes that are resident at its end. */
static bool walk_leg(struct block_walk *walk, struct tb_leg leg, json_int_t *at_end,
                     struct tb_error *err)
{
    int counts[2] = {walk->atlas.blocks.width, walk->atlas.blocks.height}, first[2], last[2];
    double margin = walk->radius + walk->terrain->spacing;
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = block_near(walk, fmin(leg.from[axis], leg.to[axis]) - margin, counts[axis]);
        last[axis] = block_near(walk, fmax(leg.from[axis], leg.to[axis]) + margin, counts[axis]);
    }
    walk->event_count = 0;
    for (int y = first[1]; y <= last[1]; y++)
        for (int x = first[0]; x <= last[0]; x++)
            if (!pass_block(walk, leg, x, y, err))
                return false;
    struct event *events = walk->events.data;
    if (walk->event_count > 0)
        qsort(events, walk->event_count, sizeof *events, by_share);
    json_int_t bytes = 0;
    *at_end = 0;
    for (size_t i = 0; i < walk->event_count; i++) {
        bytes += events[i].bytes;
        *at_end -= events[i].share == 1 ? TB_MIN(events[i].bytes, 0) : 0;
        if (bytes <= walk->peak_bytes)
            continue;
        walk->peak_bytes = bytes;
        for (int axis = 0; axis < 2; axis++)
            walk->peak_at[axis] =
                leg.from[axis] + (leg.to[axis] - leg.from[axis]) * events[i].share;
    }
    walk->metres += length_of(leg);
    return true;
}

static int by_first_need(const void *a, const void *b)
{
    const struct need *first = a, *second = b;
    if (first->metres != second->metres)
        return first->metres < second->metres ? -1 : 1;
    if (first->level != second->level)
        return first->level - second->level;
    return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static void report(struct tb_run *run, struct block_walk *walk)
{
    struct need *needs = walk->needs.data;
    json_t *blocks = json_array();
    json_int_t total = 0;
    int page = walk->atlas.page_blocks;
    if (walk->need_count > 0)
        qsort(needs, walk->need_count, sizeof *needs, by_first_need);
    for (size_t i = 0; i < walk->need_count; i++) {
        const struct need *need = &needs[i];
        json_int_t bytes = walk->bytes[need->level];
        total += bytes;
        json_array_append_new(blocks,
                              json_pack("{s[ii] s[ii] si sI sf}", "block", need->x, need->y, "page",
                                        need->x / page, need->y / page, "level", need->level,
                                        "bytes", bytes, "first_needed_at", need->metres));
        tb_say(run, "  block %d,%d (page %d,%d) from level %d: %lld bytes, first needed at %.0f m",
               need->x, need->y, need->x / page, need->y / page, need->level, bytes, need->metres);
    }
    tb_result(run, "radius", json_real(walk->radius));
    tb_result(run, "detail_radius", json_real(walk->detail_radius));
    tb_result(run, "blocks", blocks);
    tb_result(run, "preload_bytes", json_integer(total));
    tb_result(run, "peak_bytes", json_integer(walk->peak_bytes));
    tb_result(run, "peak_at", json_pack("[ff]", walk->peak_at[0], walk->peak_at[1]));
    tb_say(run, "Preload: %zu blocks, %lld bytes, over a path of %.0f m", walk->need_count, total,
           walk->metres);
    tb_say(run, "At most at once: %lld bytes, at %.1f,%.1f", walk->peak_bytes, walk->peak_at[0],
           walk->peak_at[1]);
}

static bool walk_path(struct tb_run *run, struct block_walk *walk, const struct tb_table *positions,
                      struct tb_error *err)
{
    const struct tb_table_row *rows = positions->rows.data;
    json_t *stops = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < positions->count; i++) {
        const double *from = rows[i ? i - 1 : 0].values, *to = rows[i].values;
        json_int_t bytes = 0;
        ok = walk_leg(walk, (struct tb_leg){{from[0], from[1]}, {to[0], to[1]}}, &bytes, err);
        json_array_append_new(stops,
                              json_pack("{sf sf sI}", "x", to[0], "y", to[1], "bytes", bytes));
    }
    if (ok) {
        tb_result(run, "positions", json_incref(stops));
        report(run, walk);
    }
    json_decref(stops);
    return ok;
}

static bool read_positions(const struct tb_cover_options *options, struct tb_table *positions,
                           struct tb_error *err)
{
    if ((options->positions.count > 0) == (options->path_file != NULL) || isnan(options->radius))
        return tb_fail(err, TB_USAGE,
                       "for a terrain folder, give --radius METRES and either --position X,Y or "
                       "--path FILE");
    return tb_table_gather(positions, &position_shape, "position", options->positions,
                           options->path_file, err);
}

static bool cover_folder(struct tb_run *run, const struct tb_folder *folder,
                         const struct tb_cover_options *options, const struct tb_table *positions,
                         struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct block_walk walk = {.terrain = terrain, .radius = options->radius};
    if (!tb_atlas_of(&walk.atlas, folder, err))
        return false;
    weigh_levels(&walk);
    walk.detail_radius = isnan(options->detail_radius) ? DETAIL_BLOCKS * block_metres(&walk)
                                                       : options->detail_radius;
    walk.slots = tb_alloc((size_t)walk.atlas.blocks.width * walk.atlas.blocks.height,
                          sizeof *walk.slots, err);
    bool ok = walk.slots && walk_path(run, &walk, positions, err);
    if (ok && walk.need_count == 0)
        ok = tb_fail(err, TB_FOUND,
                     "%s: the path never comes within --radius of the terrain; positions are "
                     "metres east and south of its north-west corner, up to %.10g,%.10g",
                     folder->files.folder.text, (terrain->width - 1) * terrain->spacing,
                     (terrain->height - 1) * terrain->spacing);
    free(walk.slots);
    free(walk.needs.data);
    free(walk.events.data);
    return ok;
}

bool tb_cover_terrain(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                      struct tb_error *err)
{
    struct tb_table positions = {0};
    struct tb_folder *folder =
        read_positions(options, &positions, err) ? tb_folder_open(run, path, TB_READ, err) : NULL;
    bool ok = folder && cover_folder(run, folder, options, &positions, err);
    tb_folder_close(folder);
    free(positions.rows.data);
    return ok;
}
