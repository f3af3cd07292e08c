/* memos.h: what a build notes about a map for the next build. A memo lives in .cache, and is
 * believed only while the folder holds the very map that it was written with. */
#ifndef TB_MEMOS_H
#define TB_MEMOS_H

#include "store/publish.h"

/* Start from {0}. */
struct tb_memos {
    uint64_t key;    /* stands for the options and the program; 0 when no memos are wanted */
    bool distrusted; /* the earlier ones are not to be read */
    struct tb_memo *first;
};

/* The published map's memo, to be freed; NULL unless it was written under this signature. */
void *tb_memo_load(const struct tb_memos *memos, const struct tb_publisher *files, const char *map,
                   uint64_t signature, size_t *size);

/* Takes the data, which is about the map that will be published under this name. */
void tb_memo_add(struct tb_memos *memos, const char *map, uint64_t signature, void *data,
                 size_t size);

/* Once the maps are committed. A failure is harmless. */
void tb_memos_save(const struct tb_memos *memos, const struct tb_publisher *files);
void tb_memos_free(struct tb_memos *memos);

#endif
