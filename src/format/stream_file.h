/* stream_file.h: a stream on disk, opened with the reader that users get. */
#ifndef TB_STREAM_FILE_H
#define TB_STREAM_FILE_H

#include "base/grid.h"
#include "base/os/files.h"
#include "format/terrabake_stream.h.in" /* NOLINT(bugprone-suspicious-include) */

#include <jansson.h>

#define TB_STREAM_NAME "terrain.pmtiles"

enum { TB_MOST_FINEST_NODES = 1 << 22 };

struct tb_node_place {
    int level, x, y;
};

/* Start from {0}, do not move it, and close it whatever happens. It belongs to one thread. */
struct tb_stream_file {
    struct tb_file file;
    struct tbs_file *reader;
    const struct tbs_terrain *terrain;
};

bool tb_stream_file_open(struct tb_stream_file *stream, const char *path, struct tb_error *err);
void tb_stream_file_close(struct tb_stream_file *stream);

/* A new reference. */
json_t *tb_stream_metadata(struct tb_stream_file *stream, struct tb_error *err);

/* Whether a path is a stream, sound or not, or the folder of one. If so, *file is the stream. */
bool tb_find_stream(const char *path, struct tb_path *file);

/* Always fails, naming the node. */
bool tb_stream_damaged(const struct tb_stream_file *stream, struct tb_node_place at,
                       struct tb_error *err);

/* How many nodes a level has along each axis, with those that are all hole. */
struct tb_size tb_stream_nodes(const struct tbs_terrain *terrain, int level);

/* Visits every node that the root leads to, parents first. */
typedef bool tb_stream_visitor(void *context, struct tb_node_place at, const struct tbs_node *node,
                               struct tb_error *err);
bool tb_stream_walk(struct tb_stream_file *stream, tb_stream_visitor *visit, void *context,
                    struct tb_error *err);

/* The bytes of one map of a node, once decoded. */
size_t tb_stream_map_size(const struct tbs_terrain *terrain, enum tbs_map map);

/* Into `samples`: floats, words or planes of bytes. NULL with the error set. */
void *tb_stream_decode(struct tb_stream_file *stream, struct tb_node_place at, enum tbs_map map,
                       struct tb_buffer *samples, struct tb_error *err);

static inline size_t tb_stream_sample_size(enum tbs_map map)
{
    return map <= TBS_CONTROL ? 4 : 1;
}

#endif
