#define TBS_IMPLEMENTATION
#include "format/stream_file.h"

#include "format/pmtiles_layout.h"

static bool read_range(void *file, uint64_t offset, size_t size, void *out)
{
    struct tb_error ignored;
    return tb_file_read(file, offset, out, size, &ignored);
}

bool tb_stream_file_open(struct tb_stream_file *stream, const char *path, struct tb_error *err)
{
    if (!tb_file_open(&stream->file, path, err))
        return false;
    stream->reader = tbs_open(read_range, &stream->file);
    const struct tbs_terrain *terrain = stream->reader ? tbs_describe(stream->reader) : NULL;
    struct tb_size nodes = terrain ? tb_stream_nodes(terrain, 0) : (struct tb_size){0};
    if (!terrain || TB_MAX(terrain->width, terrain->height) > TB_MAX_SIDE ||
        (int64_t)nodes.width * nodes.height > TB_MOST_FINEST_NODES)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: is damaged, or is not a terrain stream; copy or export it again", path);
    stream->terrain = terrain;
    return true;
}

json_t *tb_stream_metadata(struct tb_stream_file *stream, struct tb_error *err)
{
    const char *text = tbs_metadata(stream->reader);
    json_t *metadata = text ? json_loads(text, 0, NULL) : NULL;
    if (!metadata)
        tb_error_set(err, TB_BAD_INPUT, "%s: its metadata is damaged; copy or export it again",
                     stream->file.path.text);
    return metadata;
}

void tb_stream_file_close(struct tb_stream_file *stream)
{
    tbs_close(stream->reader);
    stream->reader = NULL;
    tb_file_close(&stream->file);
}

static bool is_file(const char *folder, const char *name)
{
    return tb_path_stamp(tb_path_join(folder, name).text).kind == TB_PATH_FILE;
}

bool tb_find_stream(const char *path, struct tb_path *file)
{
    if (is_file(path, "terrain.json"))
        return false;
    *file =
        is_file(path, TB_STREAM_NAME) ? tb_path_join(path, TB_STREAM_NAME) : tb_path("%s", path);
    struct tb_file opened = {0};
    struct tb_pmtiles_header header;
    struct tb_error ignored;
    char mark[4];
    bool found = tb_path_stamp(file->text).kind == TB_PATH_FILE &&
                 tb_file_open(&opened, file->text, &ignored) &&
                 read_range(&opened, 0, sizeof header, &header) &&
                 memcmp(header.magic, "PMTiles", sizeof header.magic) == 0 &&
                 header.tile_type == TB_PMTILES_OTHER &&
                 (!read_range(&opened, header.sections[TB_PM_TILES].offset, sizeof mark, mark) ||
                  memcmp(mark, "TBN", 3) == 0);
    tb_file_close(&opened);
    return found;
}

bool tb_stream_damaged(const struct tb_stream_file *stream, struct tb_node_place at,
                       struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: node %d,%d of level %d is damaged or missing; copy or export it again",
                   stream->file.path.text, at.x, at.y, at.level);
}

struct tb_size tb_stream_nodes(const struct tbs_terrain *terrain, int level)
{
    return (struct tb_size){tbs_last(terrain, level, terrain->width) + 1,
                            tbs_last(terrain, level, terrain->height) + 1};
}

static bool walk_from(struct tb_stream_file *stream, struct tb_node_place at,
                      tb_stream_visitor *visit, void *context, struct tb_error *err)
{
    struct tbs_node node;
    if (!tbs_head(stream->reader, at.level, at.x, at.y, &node))
        return tb_stream_damaged(stream, at, err);
    bool ok = visit(context, at, &node, err);
    for (int i = 0; ok && at.level > stream->terrain->finest && i < 4; i++) {
        struct tb_node_place child = {at.level - 1, 2 * at.x + i % 2, 2 * at.y + i / 2};
        ok = node.children[i].error < 0 || walk_from(stream, child, visit, context, err);
    }
    return ok;
}

bool tb_stream_walk(struct tb_stream_file *stream, tb_stream_visitor *visit, void *context,
                    struct tb_error *err)
{
    return walk_from(stream, (struct tb_node_place){stream->terrain->levels - 1, 0, 0}, visit,
                     context, err);
}

size_t tb_stream_map_size(const struct tbs_terrain *terrain, enum tbs_map map)
{
    return (size_t)terrain->side * terrain->side * tbs_plane_count(terrain, map);
}

void *tb_stream_decode(struct tb_stream_file *stream, struct tb_node_place at, enum tbs_map map,
                       struct tb_buffer *samples, struct tb_error *err)
{
    void *out = tb_reserve(samples, tb_stream_map_size(stream->terrain, map) + 1, err);
    if (!out)
        return NULL;
    bool ok = map == TBS_HEIGHT    ? tbs_heights(stream->reader, at.level, at.x, at.y, out)
              : map == TBS_CONTROL ? tbs_control(stream->reader, at.level, at.x, at.y, out)
                                   : tbs_planes(stream->reader, map, at.level, at.x, at.y, out);
    return ok || tb_stream_damaged(stream, at, err) ? out : NULL;
}
