/* last_import.h: skipping import when its options and every file that it read are as they were.
 * What is needed to know that, and what import said, is kept in the folder's disposable cache. */
#ifndef TB_LAST_IMPORT_H
#define TB_LAST_IMPORT_H

#include "cli/command.h"
#include "store/folder.h"

typedef bool tb_importer(struct tb_call *call, struct tb_folder *folder, struct tb_error *err);

/* Leaves the folder as `import` would, and the report too. `groups` are the options that import
 * reads, ending with NULL. *record is for tb_remember_import, and may be left NULL. */
bool tb_import_unless_current(struct tb_call *call, struct tb_folder *folder, tb_importer *import,
                              const struct tb_option_group *const *groups, bool force,
                              json_t **record, struct tb_error *err);

/* Once the folder is committed. Takes NULL; failing to save is harmless. */
void tb_remember_import(struct tb_folder *folder, json_t *record);

#endif
