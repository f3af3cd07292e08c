/* memos.h: a map's memo holds the key of each of its tiles, and what the tile reported, so that the
 * next build can keep those whose keys are the same. It lives in .cache, and is believed only while
 * the folder holds the very map that it was written with. */
#ifndef TB_MEMOS_H
#define TB_MEMOS_H

#include "store/map.h"

/* Start from {0}. */
struct tb_memos {
    bool wanted;
    bool distrusted; /* the earlier ones are not to be read */
    struct tb_memo *first;
};

struct tb_folder;

/* Stages a map, or keeps it, making only the tiles that its memo does not vouch for. */
bool tb_update_map(struct tb_folder *folder, const char *name, struct tb_node *node,
                   struct tb_error *err);

/* Once the maps are committed. A failure is harmless. */
void tb_memos_save(const struct tb_folder *folder);
void tb_memos_free(struct tb_memos *memos);

#endif
