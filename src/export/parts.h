/* parts.h: targets that are cut into files of their own, such as tiles or regions, which --cache
 * keeps and shards share out. As with a whole export, any change to the terrain reaches them all.
 */
#ifndef TB_EXPORT_PARTS_H
#define TB_EXPORT_PARTS_H

#include "export/export.h"
#include "store/cache/files.h"

/* Sets job->parts_key, if the run has a cache. */
bool tb_key_export_parts(const struct tb_export *export, struct tb_export_job *job,
                         struct tb_error *err);

/* A set of parts, which lie over the terrain in rows. */
struct tb_export_parts {
    uint64_t key;          /* of the first; each next is one more. TB_NO_KEY with no cache */
    struct tb_share share; /* those that this process is to find or make */
};

/* `name` tells the set from the target's others. */
bool tb_share_export_parts(struct tb_export_job *job, const char *name, struct tb_size grid,
                           struct tb_export_parts *parts, struct tb_error *err);

/* For files that are made in one go. Of `part`, give the context, `make`, `name` and any note. */
bool tb_make_export_part(struct tb_export_job *job, struct tb_file_items part,
                         struct tb_error *err);

/* A shard's share of the targets, which goes to the cache and nowhere else. */
bool tb_export_share(const struct tb_export *exports, int count, struct tb_folder *folder,
                     struct tb_error *err);

#endif
