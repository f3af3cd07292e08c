/* last_import.h: skipping import when its options and every file that it read are as they were.
 * What is needed to know that, and what import said, is kept in the folder's disposable cache. */
#ifndef TB_LAST_IMPORT_H
#define TB_LAST_IMPORT_H

#include "cli/command.h"
#include "store/folder.h"

typedef bool tb_importer(struct tb_call *call, struct tb_folder *folder, struct tb_error *err);

/* What the next build needs to know of an import. Start from {0}. Its inputs are hashed beside the
 * later stages, so it must not move, and must be freed before the call ends. */
struct tb_import_record {
    const struct tb_call *call;
    json_t *saved, *paths, *headers; /* NULL when import was skipped */
    int64_t started_ns;
    struct tb_chore hashing;
};

/* Leaves the folder as `import` would, and the report too. `groups` are the options that import
 * reads, ending with NULL. */
bool tb_import_unless_current(struct tb_call *call, struct tb_folder *folder, tb_importer *import,
                              const struct tb_option_group *const *groups, bool force,
                              struct tb_import_record *record, struct tb_error *err);

/* Once the folder is committed. Failing to save is harmless. */
void tb_remember_import(struct tb_folder *folder, struct tb_import_record *record);
void tb_import_record_free(struct tb_import_record *record);

#endif
