/* appender.h: gathering many small writes at a file's end into large, aligned ones. The system can
 * then cache the file in large pages, which halves the cost of writing, reading and removing it. */
#ifndef TB_APPENDER_H
#define TB_APPENDER_H

#include "base/os/files.h"

enum { TB_APPENDER_SIZE = 1 << 18 };

/* Start from {&file}, and free `bytes.data` at the end. The file's size counts what is held, so
 * flush before using the file in any other way. */
struct tb_appender {
    struct tb_file *file;
    struct tb_buffer bytes;
    size_t held;
};

bool tb_appender_add(struct tb_appender *appender, const void *data, size_t size,
                     struct tb_error *err);
bool tb_appender_add_from(struct tb_appender *appender, const struct tb_file *source,
                          uint64_t offset, uint64_t size, struct tb_error *err);
bool tb_appender_flush(struct tb_appender *appender, struct tb_error *err);

#endif
