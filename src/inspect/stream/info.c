#include "inspect/stream/stream.h"
#include "stage/atlas/geometry.h"
#include "stage/stream/stream.h"

#include <math.h>
#include <stdlib.h>

struct level_tally {
    json_int_t nodes, bytes;
    double error;
};

struct stream_tally {
    struct level_tally levels[TB_STREAM_LEVELS];
    json_int_t map_bytes[TBS_MAPS];
};

static bool count_node(void *context, struct tb_node_place at, const struct tbs_node *node,
                       struct tb_error *err)
{
    (void)err;
    struct stream_tally *tally = context;
    struct level_tally *level = &tally->levels[at.level];
    level->nodes++;
    level->bytes += (json_int_t)node->size;
    level->error = fmax(level->error, node->bounds.error);
    for (int map = 0; map < TBS_MAPS; map++)
        tally->map_bytes[map] += node->sizes[map];
    return true;
}

static void describe_levels(struct tb_run *run, const struct tbs_terrain *terrain,
                            const struct stream_tally *tally)
{
    json_t *levels = json_array(), *maps = json_object();
    const char *label = "Maps";
    for (int map = 0; map < TBS_MAPS; map++) {
        if (!(terrain->maps >> map & 1))
            continue;
        json_object_set_new(maps, tb_atlas_kind_names[map], json_integer(tally->map_bytes[map]));
        tb_say(run, "%-8s %s: %lld bytes", label, tb_atlas_kind_names[map], tally->map_bytes[map]);
        label = "";
    }
    for (int i = terrain->finest; i < terrain->levels; i++) {
        const struct level_tally *level = &tally->levels[i];
        json_array_append_new(levels, json_pack("{si sI sI sf}", "level", i, "nodes", level->nodes,
                                                "bytes", level->bytes, "error", level->error));
        tb_say(run, "%-8s %d: %lld node%s, %lld bytes, error up to %.4g m",
               i == terrain->finest ? "Levels" : "", i, level->nodes, level->nodes == 1 ? "" : "s",
               level->bytes, level->error);
    }
    tb_result(run, "map_bytes", maps);
    tb_result(run, "by_level", levels);
}

static bool describe_whole(struct tb_run *run, struct tb_stream_file *stream, struct tb_error *err)
{
    const struct tbs_terrain *terrain = stream->terrain;
    struct stream_tally tally = {0};
    struct tbs_node root;
    json_t *metadata = tb_stream_metadata(stream, err), *layer;
    if (!metadata || !tb_stream_walk(stream, count_node, &tally, err) ||
        !tbs_head(stream->reader, terrain->levels - 1, 0, 0, &root)) {
        json_decref(metadata);
        return false;
    }
    tb_say(run, "Stream   %d level%s of nodes of %d x %d, in %.1f MB", terrain->levels,
           terrain->levels == 1 ? "" : "s", terrain->side, terrain->side,
           (double)stream->file.size / 1e6);
    tb_say(run, "Size     %d x %d samples, %.6g m apart", terrain->width, terrain->height,
           terrain->spacing);
    tb_say(run, "Heights  %.7g to %.7g m, in steps of %g m", root.bounds.low, root.bounds.high,
           terrain->step);
    size_t i;
    json_array_foreach (json_object_get(metadata, "layers"), i, layer) {
        const char *name = json_string_value(json_object_get(layer, "name"));
        tb_say(run, "%-8s %zu %s", i == 0 ? "Layers" : "", i, name ? name : "");
    }
    tb_result(run, "stream", metadata);
    tb_result(run, "bytes", json_integer((json_int_t)stream->file.size));
    describe_levels(run, terrain, &tally);
    return true;
}

static bool describe_sample(struct tb_run *run, struct tb_stream_file *stream, const double at[2],
                            struct tb_error *err)
{
    const struct tbs_terrain *terrain = stream->terrain;
    int last[] = {terrain->width - 1, terrain->height - 1};
    for (int axis = 0; axis < 2; axis++)
        if (at[axis] != floor(at[axis]) || at[axis] < 0 || at[axis] > last[axis])
            return tb_fail(err, TB_USAGE,
                           "--at %g,%g is no sample of %s; they run from 0,0 to %d,%d", at[0],
                           at[1], stream->file.path.text, last[0], last[1]);
    json_t *heights = json_array();
    for (int level = terrain->finest; level < terrain->levels; level++) {
        float metres;
        bool found = tbs_height_at(stream->reader, level, at[0] * terrain->spacing,
                                   at[1] * terrain->spacing, &metres);
        json_array_append_new(heights, json_pack("{si so}", "level", level, "height",
                                                 found ? json_real(metres) : json_null()));
        tb_say(run, "Level %-2d %s", level, found ? tb_phrase("%.7g m", metres).text : "no ground");
    }
    tb_result(run, "by_level", heights);
    return true;
}

bool tb_describe_stream(struct tb_run *run, const char *path, const double at[2],
                        struct tb_error *err)
{
    struct tb_stream_file stream = {0};
    bool ok =
        tb_stream_file_open(&stream, path, err) &&
        (isnan(at[0]) ? describe_whole(run, &stream, err) : describe_sample(run, &stream, at, err));
    tb_stream_file_close(&stream);
    return ok;
}
