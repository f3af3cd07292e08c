#include "base/hash.h"
#include "inspect/stream/stream.h"
#include "stage/stream/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum fault { FAULT_EDGE, FAULT_NEST, FAULT_BOUNDS, FAULT_HEIGHT, FAULT_WORD, FAULTS };

static const struct {
    const char *id, *what;
} fault_names[] = {
    {"seam", "differ from a neighbour along their edge"},
    {"seam", "do not pass through their parent's vertices"},
    {"node-bounds", "have heights, bounds or errors that their own or their parent's exclude"},
    {"node-samples", "have heights further from height.tif than --max-error"},
    {"node-samples", "have other words than control.tif"},
};

/* The walk meets a node's west and north neighbours last in their row and column. */
struct last_edge {
    uint64_t hash;
    int next; /* the column or row of the node that must match it */
};

struct checked_level {
    struct tbs_node node; /* the last that was met, so the parent of what is met below */
    struct tb_buffer metres;
    struct last_edge *edges[2]; /* east ones by row, and south ones by column */
};

struct stream_check {
    struct tb_stream_file stream;
    struct tb_node *sources[TBS_CONTROL + 1]; /* NULL where there is nothing to compare */
    double max_error;
    struct checked_level levels[TB_STREAM_LEVELS];
    struct tb_buffer samples, truth;
    size_t counts[FAULTS];
    struct tb_node_place firsts[FAULTS];
};

static void fault_if(struct stream_check *check, bool found, enum fault fault,
                     struct tb_node_place at)
{
    if (found && check->counts[fault]++ == 0)
        check->firsts[fault] = at;
}

/* Adds a map to the hashes of the west, north, east and south edges. */
static void hash_edges(const struct tbs_terrain *terrain, enum tbs_map map, const uint8_t *samples,
                       uint64_t *hashes)
{
    size_t side = terrain->side, size = tb_stream_sample_size(map), plane = side * side * size;
    for (size_t start = 0; start < tb_stream_map_size(terrain, map); start += plane)
        for (size_t edge = 0; edge < 4; edge++) {
            uint8_t line[TBS_MAX_SIDE * sizeof(float)];
            size_t along = edge % 2 ? 1 : side, first = edge / 2 * (side - 1) * (side / along);
            for (size_t i = 0; i < side; i++)
                memcpy(line + i * size, samples + start + (first + i * along) * size, size);
            hashes[edge] = tb_hash(line, side * size, hashes[edge]);
        }
}

static bool check_edges(struct stream_check *check, struct tb_node_place at, const uint64_t *hashes,
                        struct tb_error *err)
{
    struct tb_size nodes = tb_stream_nodes(check->stream.terrain, at.level);
    struct last_edge **edges = check->levels[at.level].edges;
    bool differs = false;
    for (int axis = 0; axis < 2; axis++) {
        if (!edges[axis] &&
            !(edges[axis] = tb_alloc(axis ? nodes.width : nodes.height, sizeof **edges, err)))
            return false;
        struct last_edge *last = &edges[axis][axis ? at.x : at.y];
        int place = axis ? at.y : at.x;
        differs |= place > 0 && last->next == place && last->hash != hashes[axis];
        *last = (struct last_edge){hashes[2 + axis], place + 1};
    }
    fault_if(check, differs, FAULT_EDGE, at);
    return true;
}

static void check_family(struct stream_check *check, struct tb_node_place at)
{
    const struct tbs_terrain *terrain = check->stream.terrain;
    const struct checked_level *own = &check->levels[at.level], *parent = own + 1;
    const struct tbs_bounds bounds = own->node.bounds;
    const float *metres = own->metres.data;
    int side = terrain->side, half = side / 2;
    bool outside = false, apart = false;
    for (int i = 0; i < side * side; i++)
        outside |= metres[i] > bounds.high;
    if (at.level + 1 < terrain->levels) {
        struct tbs_bounds told = parent->node.children[at.x % 2 + at.y % 2 * 2];
        struct tbs_bounds outer = parent->node.bounds;
        outside |= told.low != bounds.low || told.high != bounds.high ||
                   told.error != bounds.error || bounds.low < outer.low ||
                   bounds.high > outer.high || bounds.error > outer.error;
        const float *above = (float *)parent->metres.data + (at.y % 2 * side + at.x % 2) * half;
        for (int j = 0; j <= half; j++)
            for (int i = 0; i <= half; i++)
                apart |= metres[2 * (j * side + i)] != above[j * side + i];
    }
    fault_if(check, outside, FAULT_BOUNDS, at);
    fault_if(check, apart, FAULT_NEST, at);
}

static bool check_source(struct stream_check *check, struct tb_node_place at, enum tbs_map map,
                         const void *samples, struct tb_error *err)
{
    struct tb_node *source = check->sources[map];
    int side = check->stream.terrain->side;
    struct tb_rect area = {at.x * (side - 1), at.y * (side - 1), side, side};
    area = tb_rect_meet(area, tb_bounds(source->shape));
    float *truth = tb_reserve(&check->truth, tb_area(area) * sizeof *truth, err);
    if (!truth || !tb_read(source, area, 0, truth, err))
        return false;
    bool differs = false;
    const float *row = samples;
    for (int j = 0; j < area.height; j++, row += side, truth += area.width) {
        differs |= map == TBS_CONTROL &&
                   memcmp((const char *)row, (const char *)truth, area.width * sizeof *row) != 0;
        for (int i = 0; map == TBS_HEIGHT && i < area.width; i++)
            differs |= fabs((double)row[i] - truth[i]) > check->max_error;
    }
    fault_if(check, differs, map == TBS_HEIGHT ? FAULT_HEIGHT : FAULT_WORD, at);
    return true;
}

static bool check_node(void *context, struct tb_node_place at, const struct tbs_node *node,
                       struct tb_error *err)
{
    struct stream_check *check = context;
    const struct tbs_terrain *terrain = check->stream.terrain;
    struct checked_level *level = &check->levels[at.level];
    uint64_t hashes[4] = {0};
    level->node = *node;
    for (enum tbs_map map = 0; map < TBS_MAPS; map++) {
        if (map != TBS_HEIGHT && !(terrain->maps >> map & 1))
            continue;
        const void *samples = tb_stream_decode(
            &check->stream, at, map, map == TBS_HEIGHT ? &level->metres : &check->samples, err);
        if (!samples || (at.level == 0 && map <= TBS_CONTROL && check->sources[map] &&
                         !check_source(check, at, map, samples, err)))
            return false;
        hash_edges(terrain, map, samples, hashes);
    }
    check_family(check, at);
    return check_edges(check, at, hashes, err);
}

static bool open_stream(struct stream_check *check, const char *path, struct tb_folder *source,
                        struct tb_error *err)
{
    json_t *metadata = tb_stream_file_open(&check->stream, path, err)
                           ? tb_stream_metadata(&check->stream, err)
                           : NULL;
    if (!metadata)
        return false;
    check->max_error = json_number_value(json_object_get(metadata, "max_error"));
    json_decref(metadata);
    /* A map that does not open is a finding already. */
    for (int map = 0; source && map <= TBS_CONTROL; map++) {
        const char *name = map == TBS_HEIGHT ? "height.tif" : "control.tif";
        if (tb_folder_has(source, name))
            check->sources[map] = tb_folder_open_map(source, name, &(struct tb_error){0});
    }
    return true;
}

bool tb_check_stream(struct tb_checker *checker, const char *path, const char *shown,
                     struct tb_folder *source, struct tb_error *err)
{
    struct stream_check check = {0};
    bool ok = (open_stream(&check, path, source, err) &&
               tb_stream_walk(&check.stream, check_node, &check, err)) ||
              tb_add_unreadable(checker, shown, err);
    for (int fault = 0; fault < FAULTS; fault++) {
        struct tb_node_place first = check.firsts[fault];
        if (check.counts[fault] > 0)
            tb_add_finding(checker, fault_names[fault].id, shown,
                           "%s: %zu of its nodes %s; the first is %d,%d of level %d", shown,
                           check.counts[fault], fault_names[fault].what, first.x, first.y,
                           first.level);
    }
    for (int level = 0; level < TB_STREAM_LEVELS; level++) {
        free(check.levels[level].metres.data);
        free(check.levels[level].edges[0]);
        free(check.levels[level].edges[1]);
    }
    free(check.samples.data);
    free(check.truth.data);
    tb_node_close(check.sources[TBS_HEIGHT]);
    tb_node_close(check.sources[TBS_CONTROL]);
    tb_stream_file_close(&check.stream);
    return ok;
}
