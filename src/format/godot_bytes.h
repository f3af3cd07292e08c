/* godot_bytes.h: the numbers, strings and tagged values that Godot's binary resources are made of.
 * A reader or writer that fails stays failed and does nothing more, so it is checked once. */
#ifndef TB_GODOT_BYTES_H
#define TB_GODOT_BYTES_H

#include "base/error.h"

#include <stdint.h>

enum tb_godot_tag {
    TB_GODOT_NIL = 1,
    TB_GODOT_BOOL = 2,
    TB_GODOT_INT = 3,
    TB_GODOT_REAL = 4,
    TB_GODOT_STRING = 5,
    TB_GODOT_VECTOR2 = 10,
    TB_GODOT_TRANSFORM = 17,
    TB_GODOT_NODE_PATH = 22,
    TB_GODOT_OBJECT = 24,
    TB_GODOT_DICTIONARY = 26,
    TB_GODOT_ARRAY = 30,
    TB_GODOT_BYTES = 31,
    TB_GODOT_STRINGS = 34,
    TB_GODOT_INT64 = 40,
    TB_GODOT_DOUBLE = 41,
    TB_GODOT_STRING_NAME = 44,
};

enum { TB_GODOT_INTERNAL_OBJECT = 2 };

struct tb_span {
    const uint8_t *data;
    size_t size;
};

struct tb_godot_reader {
    struct tb_span rest;
    bool doubles; /* a "real" has 64 bits */
    bool failed;
    uint32_t unknown_tag; /* what made it fail, or 0 */
};

struct tb_span tb_godot_take(struct tb_godot_reader *reader, uint64_t size);
uint32_t tb_godot_u32(struct tb_godot_reader *reader);
uint64_t tb_godot_u64(struct tb_godot_reader *reader);
double tb_godot_real(struct tb_godot_reader *reader);
uint32_t tb_godot_count(struct tb_godot_reader *reader);        /* of an array or a dictionary */
struct tb_span tb_godot_string(struct tb_godot_reader *reader); /* less its NUL */

/* Passes over one value of any type, giving its tag and payload. */
struct tb_span tb_godot_value(struct tb_godot_reader *reader);

/* A tagged value as a number, or as the bytes of a string or byte array. NAN or empty if not. */
double tb_godot_as_number(struct tb_span value, bool doubles);
struct tb_span tb_godot_as_bytes(struct tb_span value);

struct tb_span tb_span_of(const char *text);
bool tb_span_is(struct tb_span span, const char *text);

struct tb_godot_writer {
    struct tb_buffer buffer; /* the caller frees its data */
    size_t size;
    bool doubles, failed;
};

void tb_godot_put(struct tb_godot_writer *writer, const void *data, size_t size);
void tb_godot_put_u32(struct tb_godot_writer *writer, uint32_t value);
void tb_godot_put_u64(struct tb_godot_writer *writer, uint64_t value);
void tb_godot_put_real(struct tb_godot_writer *writer, double value);
void tb_godot_put_string(struct tb_godot_writer *writer, struct tb_span text);

#endif
