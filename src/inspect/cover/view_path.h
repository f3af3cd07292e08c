/* view_path.h: the views that the options ask about, in order of time. */
#ifndef TB_VIEW_PATH_H
#define TB_VIEW_PATH_H

#include "base/run.h"
#include "inspect/cover/cover.h"
#include "inspect/cover/view.h"

/* At least one view, to be freed; NULL on failure. */
struct tb_view *tb_view_path(struct tb_run *run, const struct tb_cover_options *options,
                             size_t *count, struct tb_error *err);

#endif
