#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tb_error_set(struct tb_error *err, enum tb_status status, const char *format, ...)
{
    struct tb_error next = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *err = next;
}

static void *out_of_memory(double bytes, struct tb_error *err)
{
    tb_error_set(err, TB_SYSTEM, "out of memory asking for %.1f MB; try fewer --jobs", bytes / 1e6);
    return NULL;
}

void *tb_alloc(size_t count, size_t size, struct tb_error *err)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    return memory ? memory : out_of_memory((double)count * (double)size, err);
}

void *tb_reserve(struct tb_buffer *buffer, size_t size, struct tb_error *err)
{
    if (buffer->data && size <= buffer->capacity)
        return buffer->data;
    size_t grown = buffer->capacity + buffer->capacity / 2 + 64;
    size_t capacity = size > grown ? size : grown;
    void *data = realloc(buffer->data, capacity);
    if (!data)
        return out_of_memory((double)capacity, err);
    *buffer = (struct tb_buffer){data, capacity};
    return data;
}

bool tb_append(struct tb_buffer *buffer, size_t *used, const void *bytes, size_t size,
               struct tb_error *err)
{
    char *data = tb_reserve(buffer, *used + size, err);
    if (data && size > 0) {
        memcpy(data + *used, bytes, size);
        *used += size;
    }
    return data;
}

float *tb_alloc_floats(size_t count, struct tb_error *err)
{
    return tb_reserve(&(struct tb_buffer){0}, count * sizeof(float), err);
}
