/* disk_cache.h: --cache DIR, a folder of finished work that builds and machines share.
 *
 * An entry is one file, named by its key. It is written as a draft under a name that no other
 * process has, and then renamed. So nothing is ever locked, and NFS will do. */
#ifndef TB_DISK_CACHE_H
#define TB_DISK_CACHE_H

#include "base/os/files.h"
#include "base/run.h"
#include "store/cache/shard.h"

#include <stdatomic.h>

#define TB_CACHE_DRAFTS "drafts"

struct tb_disk_cache {
    /* The caller sets these, and leaves the rest zero. */
    struct tb_path folder;
    bool distrusted; /* no entry is to be read */
    bool careful;    /* an entry is checked whole when it is found, and not as it is read */
    uint64_t job;    /* of the options: tells this build's hints from those of others */
    struct tb_shard shard;
    struct tb_path scratch; /* for what the cache cannot take; needed from the first entry on */

    struct tb_run *run;
    uint64_t release; /* all that decides the bytes of every entry */
    uint64_t nonce;
    atomic_size_t drafts, found, stored;
    atomic_bool lost;    /* an entry that was counted on proved to be damaged or gone */
    atomic_bool unkeyed; /* some work could not be given a key */
    atomic_bool unwritable;
    struct tb_error why_unwritable;
    struct tb_mutex lock; /* guards the spool's size */
    struct tb_file spool;
};

/* Makes it run->cache, until it is closed. Closing reports how it was used. */
void tb_disk_cache_open(struct tb_disk_cache *cache, struct tb_run *run);
void tb_disk_cache_close(struct tb_disk_cache *cache);

/* The rest are safe from many threads. */

struct tb_path tb_entry_path(const struct tb_disk_cache *cache, uint64_t key);

/* By the hash that its name spells, which takes in the release as well as the key. */
struct tb_path tb_named_entry_path(const char *folder, uint64_t name);

/* Whether something in a cache is named as ours are. */
bool tb_is_draft_name(const char *name);
bool tb_is_entry_name(const char *name);
bool tb_is_entry_folder(const char *name);

/* Drafts are numbered from 1. Gives 0 once the cache has proved unwritable. */
size_t tb_new_draft(struct tb_disk_cache *cache);
struct tb_path tb_draft_path(const struct tb_disk_cache *cache, size_t draft);

/* Renames a finished draft to its entry. If that fails, the draft stays. */
bool tb_publish_draft(struct tb_disk_cache *cache, size_t draft, uint64_t key);

/* Nothing more is written, and the run ends with a warning. Returns false. */
bool tb_give_up_writing(struct tb_disk_cache *cache, const struct tb_error *cause);

#endif
