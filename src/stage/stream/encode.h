/* encode.h: a node's samples, to the bytes that docs/stream.md describes. */
#ifndef TB_STREAM_ENCODE_H
#define TB_STREAM_ENCODE_H

#include "base/run.h"
#include "format/stream_file.h"

struct libdeflate_compressor;

/* For one thread. Start from {0} and a compression. */
struct tb_node_encoder {
    enum tb_compression compression;
    struct tb_buffer samples[TBS_MAPS]; /* as the graph gives them */
    struct tb_buffer planes, split;
    struct libdeflate_compressor *compressor;
};

void tb_node_encoder_free(struct tb_node_encoder *encoder);

/* Leaves room for a head in `out`, packs the maps after that, and sets the node's sizes. */
bool tb_encode_maps(struct tb_node_encoder *encoder, const struct tbs_terrain *terrain,
                    struct tbs_node *node, struct tb_buffer *out, struct tb_error *err);

void tb_encode_head(const struct tbs_terrain *terrain, const struct tbs_node *node, void *out);

#endif
