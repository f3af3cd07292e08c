/* internal.h: what the files of this folder share with those of posix/ and windows/. */
#ifndef TB_OS_INTERNAL_H
#define TB_OS_INTERNAL_H

#include "base/os/files.h"

/* Reports why this thread's last call to the system failed, and leaves that reason standing. */
bool tb_os_failed(const char *path, const char *action, struct tb_error *err);

bool tb_os_fail_truncated(const struct tb_file *file, struct tb_error *err);
bool tb_os_fail_absent(const char *path, struct tb_error *err);
bool tb_os_fail_irregular(struct tb_file *file, struct tb_error *err); /* and closes it */

/* Whether one part of a path can only mean something in its folder, as "" and ".." do not. */
bool tb_os_is_entry_name(const char *name, size_t length);

bool tb_os_make_folder(const char *path); /* one that is there is no failure */
long tb_os_process_id(void);

#endif
