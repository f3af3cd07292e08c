/* diff.h: how two terrain folders differ. */
#ifndef TB_DIFF_H
#define TB_DIFF_H

#include "store/folder.h"

/* Reports the settings, files and blocks that differ, and fails with TB_FOUND if any do. With a
 * `picture`, also draws where, as PNG. */
bool tb_diff(struct tb_folder *a, struct tb_folder *b, const char *picture, struct tb_error *err);

enum { TB_DIFF_LINES = 20 };

/* Adds {key, a, b} for each value in which two objects differ. */
void tb_list_settings(json_t *settings, const char *prefix, json_t *a, json_t *b);
void tb_say_settings(struct tb_run *run, const json_t *settings);

/* Ends a line with each map's {samples, max} in a block or a node. */
void tb_say_map_changes(struct tb_run *run, json_t *block);

#endif
