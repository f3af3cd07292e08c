/* cutting.h: what nodes.c, which cuts a stream's nodes, shares with patches.c, which caches them.
 */
#ifndef TB_STREAM_CUTTING_H
#define TB_STREAM_CUTTING_H

#include "stage/stream/encode.h"
#include "stage/stream/nodes.h"

struct node_record {
    uint64_t key, hash;
    struct tbs_bounds bounds;
    uint32_t has_ground;
};

/* One block of memory: a record for each node, level by level; then, for each finest node, how far
 * it strays from each level. */
struct node_table {
    struct node_record *records;
    float *strays;
};

struct node_worker {
    struct tb_node_encoder encoder;
    struct tb_stream_file earlier;
};

struct node_slot {
    struct tb_buffer bytes;
    size_t size; /* 0 for a node that is not stored */
    uint32_t sizes[TBS_MAPS];
    bool encoded;
};

struct cutting {
    const struct tb_stream_levels *levels;
    const struct tbs_terrain *terrain;
    struct tb_run *run;
    struct tb_pmtiles_writer *archive;
    struct tb_stream_summary *summary;
    uint64_t setting; /* all but the samples that decides the bytes of a node's maps */
    size_t starts[TB_STREAM_LEVELS + 1];
    struct node_table now, before; /* `before` may be {0} */
    struct node_worker *workers;
    struct node_slot *slots;
    int slot_count, level;
    struct tb_pass_results *patches; /* or NULL */
};

/* NULL outside the terrain. */
struct node_record *tb_node_record(const struct cutting *cutting, struct tb_node_place at);
float *tb_node_strays(const struct cutting *cutting, struct tb_node_place finest);

uint64_t tb_stream_node_key(const struct cutting *cutting, struct tb_node_place at);

/* Fills the node's record and the slot. Its children's records must be filled. */
bool tb_cut_node(const struct cutting *cutting, struct tb_node_place at, int worker,
                 struct node_slot *slot, struct tb_error *err);

/* A patch is a node of the last of these levels, and all beneath it. It is one entry of --cache,
 * and needs nothing of any other patch. The levels above are a 256th of the stream. */
enum { TB_PATCH_LEVELS = 4 };

/* Sets cutting->patches. */
bool tb_make_patches(struct cutting *cutting, struct tb_error *err);

/* Fills the slot but for its head, and as much of the record as does not come from other nodes. */
bool tb_take_from_patch(const struct cutting *cutting, struct tb_node_place at,
                        struct node_slot *slot, struct tb_error *err);

#endif
