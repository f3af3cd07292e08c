/* error.h: how a function reports failure. It returns false (or NULL) and fills a tb_error. */
#ifndef TB_ERROR_H
#define TB_ERROR_H

#include "base/os/platform.h"

#include <stdbool.h>
#include <stddef.h>

#define TB_PRINTF(text, first) __attribute__((format(TB_PRINTF_DIALECT, text, first)))

/* The values are the program's exit codes. */
enum tb_status {
    TB_OK = 0,
    TB_FOUND = 1, /* a check found something, or --strict met a warning */
    TB_USAGE = 2,
    TB_BAD_INPUT = 3,
    TB_SYSTEM = 4,
    TB_NO_DEVICE = 5,
};

struct tb_error {
    enum tb_status status;
    char message[2048]; /* "FILE: cause; remedy" */
};

/* The arguments may quote err->message, to put context around an earlier failure. */
void tb_error_set(struct tb_error *err, enum tb_status status, const char *format, ...)
    TB_PRINTF(3, 4);

/* A macro, so that compilers and analysers see that `return tb_fail(...)` returns false. */
#define tb_fail(err, status, ...) (tb_error_set(err, status, __VA_ARGS__), false)

/* Zeroed memory for count items, or NULL with err set. Release it with free. */
void *tb_alloc(size_t count, size_t size, struct tb_error *err);

/* Memory that is reused from job to job. Start from {0} and free `data` at the end. */
struct tb_buffer {
    void *data;
    size_t capacity;
};

/* Grows the buffer to at least size bytes, keeping its contents. NULL with err set on failure. */
void *tb_reserve(struct tb_buffer *buffer, size_t size, struct tb_error *err);

/* Copies bytes to the end of the `*used` that a buffer holds, and counts them. */
bool tb_append(struct tb_buffer *buffer, size_t *used, const void *bytes, size_t size,
               struct tb_error *err);

/* Memory that is not cleared first, or NULL with err set. Release it with free. */
float *tb_alloc_floats(size_t count, struct tb_error *err);

#endif
