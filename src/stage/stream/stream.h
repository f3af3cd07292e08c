/* stream.h: a terrain as a quadtree of nested nodes, in one PMTiles file. docs/stream.md has the
 * format. */
#ifndef TB_STREAM_H
#define TB_STREAM_H

#include "store/folder.h"

struct tb_device;

enum { TB_STREAM_LEVELS = 18 };

struct tb_stream_options {
    int side;              /* of a node: 2^k + 1 */
    double max_error;      /* metres */
    unsigned maps;         /* a bit for each enum tb_atlas_kind; heights and holes come unasked */
    struct tb_rect window; /* the part of the terrain to take; all of it if this has no area */
    int finest;            /* finer levels are left out */
    uint64_t most_bytes;   /* if not 0, further levels are left out until the nodes fit */
    bool remember;         /* keeps what makes the next one quick in the folder's .cache */
    const char *earlier;   /* optional: a sound stream whose nodes are kept where they still hold */
};

struct tb_stream_summary {
    int levels, finest; /* `finest` is 0 unless levels were left out */
    double step;
    unsigned maps;
    size_t nodes, encoded; /* those that are not all hole; those that were not kept */
    uint64_t level_bytes[TB_STREAM_LEVELS];
    double level_errors[TB_STREAM_LEVELS]; /* each level's worst */
};

bool tb_stream_check(const struct tb_folder *folder, const struct tb_stream_options *options,
                     struct tb_error *err);

/* Writes to an empty file. Control words need a folder that has been packed.
 * `scratch` is a folder for nameless files. */
bool tb_stream_write(struct tb_folder *folder, struct tb_device *device,
                     const struct tb_stream_options *options, const char *scratch,
                     struct tb_file *out, struct tb_stream_summary *summary, struct tb_error *err);

#endif
