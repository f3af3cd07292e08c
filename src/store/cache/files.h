/* files.h: outputs that are whole files, such as pages and regions, to and from the cache. The
 * caller names them, so an entry never says where anything is written. */
#ifndef TB_CACHE_FILES_H
#define TB_CACHE_FILES_H

#include "store/cache/entry.h"
#include "store/publish.h"

/* Stages an entry's slices under those names. False, with none of them staged, if it has others or
 * is damaged. A shard only checks them. Both are safe from many threads. */
bool tb_stage_from_entry(struct tb_publisher *files, const struct tb_entry *entry,
                         struct tb_list names);

/* Publishes an entry that has its key and its notes, with those staged files. */
void tb_store_staged(struct tb_publisher *files, struct tb_entry *entry, struct tb_list names);

/* Numbered items that each stage some files, and fill a note of what they were. The functions are
 * called from many threads. */
struct tb_file_items {
    struct tb_share share;
    uint64_t key; /* of item 0; each next is one more. With TB_NO_KEY, all are simply made */
    int jobs;
    void *context;
    tb_task *make;

    void *notes; /* one for each item; no pointers */
    size_t note_size;
    /* An item's files, which may depend on its note. Empty past the last. */
    struct tb_phrase (*name)(void *context, size_t item, int index);
    /* Optional: takes the item's key, and gives a better one; or TB_NO_KEY for an item that depends
     * on more, such as a file that is there already. */
    uint64_t (*own_key)(void *context, size_t item, uint64_t key);
};

/* For a caller that makes its items in its own way. */
bool tb_find_file_item(struct tb_publisher *files, const struct tb_file_items *items, size_t item,
                       uint64_t key);
void tb_store_file_item(struct tb_publisher *files, const struct tb_file_items *items, size_t item,
                        uint64_t key);

/* Makes each item that the cache does not have. */
bool tb_make_file_items(struct tb_publisher *files, const struct tb_file_items *items,
                        struct tb_error *err);

#endif
