/* kept_map.h: work in between that is worth keeping for the next build, in a folder's .cache. What
 * is kept there is sealed with a hash, and is ignored unless that still holds. */
#ifndef TB_KEPT_MAP_H
#define TB_KEPT_MAP_H

#include "store/folder.h"

/* Takes a node, and gives it as a map, of which only the tiles whose keys have changed are made.
 * With no name, or no .cache to write to, it is a nameless map in `scratch`. With --cache it is
 * kept there, and a shard must call tb_end_round before reading it. */
struct tb_node *tb_kept_map(const struct tb_folder *folder, const char *name, const char *scratch,
                            enum tb_compression compression, struct tb_node *node,
                            struct tb_error *err);

#endif
