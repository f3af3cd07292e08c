#include "inspect/diff/diff.h"
#include "inspect/stream/stream.h"
#include "stage/atlas/geometry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct stream_pair {
    struct tb_stream_file streams[2];
    struct tb_buffer samples[2];
    int walking; /* which of the two */
    json_t *nodes;
};

/* {samples, max}, or NULL where no sample differs. Words have no distance. */
static json_t *gaps_of(const struct stream_pair *pair, enum tbs_map map)
{
    const struct tbs_terrain *terrain = pair->streams[0].terrain;
    const uint8_t *a = pair->samples[0].data, *b = pair->samples[1].data;
    size_t area = (size_t)terrain->side * terrain->side, end = tb_stream_map_size(terrain, map);
    int samples = 0;
    double largest = 0;
    for (size_t i = 0; i < area; i++) {
        double gap = 0;
        if (map == TBS_HEIGHT)
            gap = fabs((double)((const float *)a)[i] - ((const float *)b)[i]);
        else if (map == TBS_CONTROL)
            gap = ((const uint32_t *)a)[i] != ((const uint32_t *)b)[i];
        for (size_t at = i; map > TBS_CONTROL && at < end; at += area)
            gap = fmax(gap, abs(a[at] - b[at]));
        samples += gap > 0;
        largest = fmax(largest, gap);
    }
    return samples ? json_pack("{si so*}", "samples", samples, "max",
                               map == TBS_CONTROL ? NULL : json_real(largest))
                   : NULL;
}

static bool compare_maps(struct stream_pair *pair, struct tb_node_place at, json_t *change,
                         struct tb_error *err)
{
    const struct tbs_terrain *a = pair->streams[0].terrain, *b = pair->streams[1].terrain;
    unsigned maps = (a->maps & b->maps) | 1U << TBS_HOLES;
    for (enum tbs_map map = 0; map < TBS_MAPS; map++) {
        if (!(maps >> map & 1) || tbs_plane_count(a, map) != tbs_plane_count(b, map))
            continue;
        for (int i = 0; i < 2; i++)
            if (!tb_stream_decode(&pair->streams[i], at, map, &pair->samples[i], err))
                return false;
        json_object_set_new(change, tb_atlas_kind_names[map], gaps_of(pair, map));
    }
    return true;
}

/* The hash in a head will not do: it stays as it is when what follows is damaged. */
static bool are_stored_alike(struct stream_pair *pair, const struct tbs_node *const *nodes)
{
    struct tb_error ignored;
    size_t size = nodes[0]->size;
    for (int i = 0; i < 2; i++)
        if (nodes[i]->size != size || size > pair->streams[i].file.size ||
            !tb_reserve(&pair->samples[i], size, &ignored) ||
            !tb_file_read(&pair->streams[i].file, nodes[i]->offset, pair->samples[i].data, size,
                          &ignored))
            return false;
    return memcmp(pair->samples[0].data, pair->samples[1].data, size) == 0;
}

static bool compare_node(void *context, struct tb_node_place at, const struct tbs_node *node,
                         struct tb_error *err)
{
    struct stream_pair *pair = context;
    struct tbs_node other;
    bool shared = tbs_head(pair->streams[!pair->walking].reader, at.level, at.x, at.y, &other);
    if (shared &&
        (pair->walking == 1 || are_stored_alike(pair, (const struct tbs_node *[]){node, &other})))
        return true;
    json_t *change = json_pack("{si s[ii] ss*}", "level", at.level, "node", at.x, at.y, "only_in",
                               shared          ? NULL
                               : pair->walking ? "b"
                                               : "a");
    bool ok = !shared || compare_maps(pair, at, change, err);
    if (json_object_size(change) > 2)
        json_array_append(pair->nodes, change);
    json_decref(change);
    return ok;
}

static void say_node(struct tb_run *run, json_t *change, const char *const *paths)
{
    int level = 0, x = 0, y = 0;
    const char *only_in = NULL;
    json_unpack(change, "{si s[ii] s?s}", "level", &level, "node", &x, &y, "only_in", &only_in);
    tb_text_add(&run->text, "level %d, node %d,%d", level, x, y);
    if (only_in)
        tb_text_add(&run->text, ": only in %s", paths[only_in[0] == 'b']);
    tb_say_map_changes(run, change);
}

static bool compare(struct tb_run *run, struct stream_pair *pair, json_t *settings,
                    struct tb_error *err)
{
    const struct tbs_terrain *a = pair->streams[0].terrain, *b = pair->streams[1].terrain;
    json_t *before = tb_stream_metadata(&pair->streams[0], err);
    json_t *after = before ? tb_stream_metadata(&pair->streams[1], err) : NULL;
    bool ok = after, alike = a->width == b->width && a->height == b->height && a->side == b->side;
    if (ok)
        tb_list_settings(settings, "", before, after);
    json_decref(before);
    json_decref(after);
    if (ok && !alike)
        tb_note(run, "sizes-differ", "the sizes differ, so no nodes were compared");
    for (pair->walking = 0; ok && alike && pair->walking < 2; pair->walking++)
        ok = tb_stream_walk(&pair->streams[pair->walking], compare_node, pair, err);
    return ok;
}

bool tb_diff_streams(struct tb_run *run, const char *a, const char *b, struct tb_error *err)
{
    struct stream_pair pair = {.nodes = json_array()};
    json_t *settings = json_array();
    tb_result(run, "settings", settings);
    tb_result(run, "nodes", pair.nodes);
    bool ok = tb_stream_file_open(&pair.streams[0], a, err) &&
              tb_stream_file_open(&pair.streams[1], b, err) && compare(run, &pair, settings, err);
    for (int i = 0; i < 2; i++) {
        tb_stream_file_close(&pair.streams[i]);
        free(pair.samples[i].data);
    }
    if (!ok)
        return false;
    size_t count = json_array_size(pair.nodes);
    tb_say_settings(run, settings);
    for (size_t i = 0; i < TB_MIN(count, TB_DIFF_LINES); i++)
        say_node(run, json_array_get(pair.nodes, i), (const char *[]){a, b});
    if (count > TB_DIFF_LINES)
        tb_say(run, "... --json lists them all");
    if (count + json_array_size(settings) > 0)
        return tb_fail(err, TB_FOUND, "%s and %s differ: nodes %zu, settings %zu", a, b, count,
                       json_array_size(settings));
    tb_say(run, "%s and %s are the same", a, b);
    return true;
}
