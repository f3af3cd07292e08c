/* edits.h: not losing a map that someone has edited in a folder of outputs. */
#ifndef TB_EDITS_H
#define TB_EDITS_H

#include "store/publish.h"

/* `renames` and `removals` name the files that a commit is about to replace and remove. Stages a
 * copy of each edited map among them, as height.edited.tif, and adds it to `renames`. No manifest
 * lists the copy, so it is the user's from then on. */
bool tb_keep_edits(struct tb_publisher *publisher, json_t *renames, const json_t *removals,
                   struct tb_error *err);

#endif
