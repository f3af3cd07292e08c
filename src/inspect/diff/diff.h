/* diff.h: how two terrain folders differ. */
#ifndef TB_DIFF_H
#define TB_DIFF_H

#include "store/folder.h"

/* Reports the settings, files and blocks that differ, and fails with TB_FOUND if any do. With a
 * `picture`, also draws where, as PNG. */
bool tb_diff(struct tb_folder *a, struct tb_folder *b, const char *picture, struct tb_error *err);

#endif
