/* sink.h: where finished tiles go: a folder or a PMTiles file, which changes only at the end. */
#ifndef TB_SINK_H
#define TB_SINK_H

#include "format/pmtiles.h"
#include "store/publish.h"

struct tb_tile_sink {
    struct tb_run *run;
    struct tb_path path;
    struct tb_path scratch;            /* a folder for scratch files */
    struct tb_pmtiles_writer *archive; /* NULL for a folder */
    struct tb_publisher files;
    size_t most_tiles; /* the limit */
    size_t tiles;
    uint64_t bytes;
};

/* Close it whether or not this succeeds. */
bool tb_tile_sink_open(struct tb_tile_sink *sink, struct tb_run *run, const char *path,
                       struct tb_error *err);
void tb_tile_sink_close(struct tb_tile_sink *sink);

/* Each tile goes through both: the first from any thread, the second from one at a time and in an
 * order that does not depend on --jobs. */
bool tb_tile_sink_stage(struct tb_tile_sink *sink, struct tb_web_tile tile, const void *png,
                        size_t size, struct tb_error *err);
bool tb_tile_sink_add(struct tb_tile_sink *sink, struct tb_web_tile tile, const void *png,
                      size_t size, struct tb_error *err);

/* `description` becomes the folder's TileJSON, or the archive's metadata. */
bool tb_tile_sink_commit(struct tb_tile_sink *sink, const struct tb_pmtiles_facts *facts,
                         const json_t *description, struct tb_error *err);

#endif
