/* lone_file.h: an output that no manifest lists, such as a picture or a shader. A mark near its
 * start shows that it is ours to replace. */
#ifndef TB_LONE_FILE_H
#define TB_LONE_FILE_H

#include "base/run.h"

#define TB_DRAWN_MARK "Drawn by terrabake"

/* Replaces whatever is there: for a caller that has decided by itself that it may. */
bool tb_write_lone_file(struct tb_run *run, const char *path, const void *data, size_t size,
                        struct tb_error *err);

/* Without --overwrite, refuses to replace a file that does not start with `banner` or, where that
 * is NULL, that lacks TB_DRAWN_MARK in its header. */
bool tb_save_lone_file(struct tb_run *run, const char *path, const char *banner, const void *data,
                       size_t size, struct tb_error *err);

#endif
