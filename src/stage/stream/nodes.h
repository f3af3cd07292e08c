/* nodes.h: the sink that cuts a stream's levels into nodes, from the finest up.
 *
 * A node whose key is as it was is not read, and one whose samples are as they were is not
 * encoded: its maps are copied from the earlier stream, under a new head. */
#ifndef TB_STREAM_NODES_H
#define TB_STREAM_NODES_H

#include "format/pmtiles.h"
#include "stage/stream/levels.h"

/* Adds to the summary's counts, bytes and errors. */
bool tb_stream_add_nodes(const struct tb_stream_levels *levels, const struct tb_folder *folder,
                         const struct tb_stream_options *options, struct tb_pmtiles_writer *archive,
                         struct tb_stream_summary *summary, struct tb_error *err);

#endif
