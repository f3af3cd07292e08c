#include "stage/stream/encode.h"

#include "format/gzip_runs.h"
#include "kernels/cells.h"
#include "kernels/nodes.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* On a little-endian machine. */
struct __attribute__((packed)) stored_head {
    char magic[4];
    uint32_t width, height;
    uint16_t side;
    uint8_t layers, maps;
    double spacing;
    float step;
    struct tbs_bounds bounds, children[4];
    uint32_t sizes[TBS_MAPS];
    uint64_t hash;
    uint32_t sum;
};

_Static_assert(sizeof(struct stored_head) == TBS_HEAD_SIZE, "the head is packed");
_Static_assert((int)TBS_MAX_SIDE <= (int)TB_LONGEST_ROW, "the kernels take any node");

void tb_node_encoder_free(struct tb_node_encoder *encoder)
{
    for (int map = 0; map < TBS_MAPS; map++)
        free(encoder->samples[map].data);
    free(encoder->planes.data);
    free(encoder->split.data);
    libdeflate_free_compressor(encoder->compressor);
}

/* Fills encoder->planes, and says how many of them to store. */
static size_t predict(struct tb_node_encoder *encoder, const struct tbs_terrain *terrain,
                      enum tbs_map map, float low)
{
    size_t side = terrain->side, area = side * side, count = tbs_plane_count(terrain, map);
    const void *samples = encoder->samples[map].data;
    if (map == TBS_HEIGHT) {
        uint32_t used;
        TB_BEST(tb_predict_heights, encoder->planes.data, samples, side, low, terrain->step, &used);
        return 4 - __builtin_clz(used | 1) / 8;
    }
    if (map == TBS_HOLES && !memchr(samples, UINT8_MAX, area))
        return 0;
    if (map == TBS_CONTROL) {
        TB_BEST(tb_split_bands, encoder->split.data, area, samples, area, 4, 1);
        samples = encoder->split.data;
    }
    TB_BEST(tb_predict_bytes, encoder->planes.data, samples, side, count);
    return count;
}

/* The best is the smaller of two ways. libdeflate gives 0 when it does not fit the room. */
static size_t pack(const struct tb_node_encoder *encoder, size_t size, size_t area, uint8_t *out)
{
    const void *planes = encoder->planes.data;
    size_t room = tb_gzip_runs_bound(size);
    if (encoder->compression == TB_COMPRESS_BEST)
        room = tb_gzip_runs(out, planes, size, area);
    size_t packed = encoder->compressor
                        ? libdeflate_gzip_compress(encoder->compressor, planes, size, out, room)
                        : 0;
    return packed ? packed : tb_gzip_runs(out, planes, size, area);
}

bool tb_encode_maps(struct tb_node_encoder *encoder, const struct tbs_terrain *terrain,
                    struct tbs_node *node, struct tb_buffer *out, struct tb_error *err)
{
    size_t area = (size_t)terrain->side * terrain->side;
    int effort = encoder->compression == TB_COMPRESS_BEST ? 10 : 0;
    if (encoder->compression != TB_COMPRESS_FAST && !encoder->compressor &&
        !(encoder->compressor = libdeflate_alloc_compressor(effort)))
        return tb_fail(err, TB_SYSTEM, "out of memory");
    node->size = TBS_HEAD_SIZE;
    for (enum tbs_map map = 0; map < TBS_MAPS; map++) {
        node->sizes[map] = 0;
        if (!(terrain->maps >> map & 1))
            continue;
        size_t most = tb_stream_map_size(terrain, map);
        size_t room = tb_gzip_runs_bound(most);
        if (!tb_reserve(&encoder->planes, most, err) ||
            !tb_reserve(&encoder->split, 4 * area, err) || !tb_reserve(out, node->size + room, err))
            return false;
        size_t count = predict(encoder, terrain, map, node->bounds.low);
        if (count > 0)
            node->size += node->sizes[map] =
                pack(encoder, count * area, area, (uint8_t *)out->data + node->size);
    }
    return true;
}

void tb_encode_head(const struct tbs_terrain *terrain, const struct tbs_node *node, void *out)
{
    struct stored_head head = {
        .magic = {'T', 'B', 'N', '1'},
        .width = terrain->width,
        .height = terrain->height,
        .side = terrain->side,
        .layers = terrain->layers,
        .maps = terrain->maps,
        .spacing = terrain->spacing,
        .step = terrain->step,
        .bounds = node->bounds,
        .hash = node->hash,
    };
    memcpy(head.children, node->children, sizeof head.children);
    memcpy(head.sizes, node->sizes, sizeof head.sizes);
    head.sum = tbs_checksum((const uint8_t *)&head);
    memcpy(out, &head, sizeof head);
}
