/* journal.h: the moment at which a folder changes. Once the journal is written the change is
 * bound to happen: replaying it is safe from any point at which an earlier try stopped.
 *
 * Only the journal and the manifest are waited for until they are on the disk. What a power cut
 * does to the other files shows in their hashes. */
#ifndef TB_JOURNAL_H
#define TB_JOURNAL_H

#include "base/os/files.h"

#include <jansson.h>

struct tb_path tb_staging_path(const char *folder);
struct tb_path tb_staged_path(const char *folder, const char *name);

/* Refuses a name that would reach outside the folder, by ".." or through a link. */
bool tb_check_output_name(const char *folder, const char *name, struct tb_error *err);

/* `renames` and `removals` are arrays of names. The manifest is staged like any other file. */
bool tb_journal_write(const char *folder, const char *manifest_name, json_t *renames,
                      json_t *removals, struct tb_error *err);
bool tb_journal_exists(const char *folder);
bool tb_journal_replay(const char *folder, struct tb_error *err);

#endif
