/* levels.h: the graph of a stream: each of its maps, at each level, before nodes are cut from it.
 */
#ifndef TB_STREAM_LEVELS_H
#define TB_STREAM_LEVELS_H

#include "format/stream_file.h"
#include "stage/control/control.h"
#include "stage/stream/stream.h"

/* Start from {0} and a terrain, and close it whatever happens. */
struct tb_stream_levels {
    struct tbs_terrain terrain;
    struct tb_node *maps[TB_STREAM_LEVELS][TBS_MAPS]; /* their edges repeat; NULL if not wanted */
    struct tb_control *control;                       /* holds the layout that the words need */
};

bool tb_stream_levels_open(struct tb_stream_levels *levels, struct tb_folder *folder,
                           struct tb_device *device, const struct tb_stream_options *options,
                           const char *scratch, struct tb_error *err);
void tb_stream_levels_close(struct tb_stream_levels *levels);

#endif
