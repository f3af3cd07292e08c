/* entry.h: what one file of the cache holds: slices of bytes, such as tiles, each with its hash;
 * and a few notes, which are read with the list of slices. It holds no name and no path.
 *
 * All of it is safe from many threads, on different entries or to read one. */
#ifndef TB_ENTRY_H
#define TB_ENTRY_H

#include "base/grid.h"
#include "store/cache/disk_cache.h"

struct tb_slice {
    uint64_t offset, size, hash;
};

/* Where an entry is: under its key, or else in the run's own spool. */
struct tb_entry_place {
    uint64_t key;
    uint64_t spool_start, spool_end;
};

/* Start from {0}. */
struct tb_entry {
    struct tb_entry_place place;
    struct tb_buffer slices, notes;
    size_t slice_count, notes_size;
    struct tb_buffer bytes; /* of the slices, while it is being made */
    size_t size;            /* of all the slices */
};

void tb_entry_free(struct tb_entry *entry); /* leaves it {0} */

static inline const struct tb_slice *tb_entry_slice(const struct tb_entry *entry, size_t index)
{
    return (const struct tb_slice *)entry->slices.data + index;
}

bool tb_entry_add(struct tb_entry *entry, const void *bytes, size_t size, struct tb_error *err);
bool tb_entry_note(struct tb_entry *entry, const void *bytes, size_t size, struct tb_error *err);

/* Writes it for tb_publish_draft, and gives the draft; or 0 when the cache cannot take it. */
size_t tb_entry_draft(struct tb_disk_cache *cache, const struct tb_entry *entry);

/* Drafts and publishes it. A failure is harmless. */
void tb_entry_store(struct tb_disk_cache *cache, const struct tb_entry *entry);

/* Writes it to the spool instead, and sets its place. */
bool tb_entry_spool(struct tb_disk_cache *cache, struct tb_entry *entry, struct tb_error *err);

/* The same for a draft that could not be published. */
bool tb_spool_draft(struct tb_disk_cache *cache, size_t draft, struct tb_entry_place *place,
                    struct tb_error *err);

/* Publishes an entry that has only notes so far, with a slice for each file. With `moves`, the
 * files are not needed afterwards, and the first need not be copied. A failure is harmless. */
bool tb_entry_store_files(struct tb_disk_cache *cache, struct tb_entry *entry, struct tb_list paths,
                          bool moves);

/* Reads the notes and the list of slices. Both leave a {0} entry when it is absent or damaged. Only
 * the first is for work that can be done instead: it counts as a use, and heeds --force. */
bool tb_entry_find(struct tb_disk_cache *cache, uint64_t key, struct tb_entry *entry);
bool tb_entry_load(struct tb_disk_cache *cache, struct tb_entry_place place,
                   struct tb_entry *entry);

/* Slices that follow one another, end to end. To the second, damage is tb_entry_lost. */
bool tb_entry_try_read(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t first,
                       size_t count, void *bytes);
bool tb_entry_read(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t first,
                   size_t count, void *bytes, struct tb_error *err);

/* Writes a slice as a file, or with no `path` only checks it. False if it is damaged, or the file
 * cannot be written. */
bool tb_entry_copy_out(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t index,
                       const char *path);

/* Fails in a way that has the command start again, and check each entry before counting on it. */
bool tb_entry_lost(struct tb_disk_cache *cache, uint64_t key, struct tb_error *err);

#endif
