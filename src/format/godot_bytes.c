#include "format/godot_bytes.h"

#include "base/grid.h"

#include <math.h>
#include <string.h>

enum { DEEPEST_VALUE = 64 };

struct tb_span tb_span_of(const char *text)
{
    return (struct tb_span){(const uint8_t *)text, strlen(text)};
}

bool tb_span_is(struct tb_span span, const char *text)
{
    return span.size == strlen(text) && (span.size == 0 || memcmp(span.data, text, span.size) == 0);
}

struct tb_span tb_godot_take(struct tb_godot_reader *reader, uint64_t size)
{
    reader->failed |= size > reader->rest.size;
    if (reader->failed || size == 0)
        return (struct tb_span){NULL, 0};
    struct tb_span taken = {reader->rest.data, size};
    reader->rest.data += size;
    reader->rest.size -= size;
    return taken;
}

static void take_into(struct tb_godot_reader *reader, void *value, size_t size)
{
    struct tb_span bytes = tb_godot_take(reader, size);
    if (bytes.data)
        memcpy(value, bytes.data, size);
}

uint32_t tb_godot_u32(struct tb_godot_reader *reader)
{
    uint32_t value = 0;
    take_into(reader, &value, sizeof value);
    return value;
}

uint64_t tb_godot_u64(struct tb_godot_reader *reader)
{
    uint64_t value = 0;
    take_into(reader, &value, sizeof value);
    return value;
}

double tb_godot_real(struct tb_godot_reader *reader)
{
    float narrow = 0;
    double wide = 0;
    if (reader->doubles)
        take_into(reader, &wide, sizeof wide);
    else
        take_into(reader, &narrow, sizeof narrow);
    return reader->doubles ? wide : narrow;
}

uint32_t tb_godot_count(struct tb_godot_reader *reader)
{
    return tb_godot_u32(reader) & INT32_MAX;
}

struct tb_span tb_godot_string(struct tb_godot_reader *reader)
{
    struct tb_span text = tb_godot_take(reader, tb_godot_u32(reader));
    if (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    return text;
}

/* The types whose payload is so many reals and bytes, once or for each item of a packed array. */
static const struct plain_type {
    uint8_t tag, reals, bytes;
    bool packed;
} plain_types[] = {
    {1, 0, 0, false},  {2, 0, 4, false},   {3, 0, 4, false},   {4, 1, 0, false},
    {10, 2, 0, false}, {11, 4, 0, false},  {12, 3, 0, false},  {13, 4, 0, false},
    {14, 4, 0, false}, {15, 6, 0, false},  {16, 9, 0, false},  {17, 12, 0, false},
    {18, 6, 0, false}, {20, 0, 16, false}, {23, 0, 4, false},  {32, 0, 4, true},
    {33, 0, 4, true},  {35, 3, 0, true},   {36, 0, 16, true},  {37, 2, 0, true},
    {40, 0, 8, false}, {41, 0, 8, false},  {42, 0, 0, false},  {43, 0, 0, false},
    {45, 0, 8, false}, {46, 0, 16, false}, {47, 0, 12, false}, {48, 0, 8, true},
    {49, 0, 8, true},  {50, 4, 0, false},  {51, 0, 16, false}, {52, 16, 0, false},
    {53, 4, 0, true},
};

static void skip_plain(struct tb_godot_reader *reader, uint32_t tag)
{
    for (const struct plain_type *type = plain_types; type < plain_types + TB_COUNT(plain_types);
         type++)
        if (type->tag == tag) {
            uint64_t items = type->packed ? tb_godot_u32(reader) : 1;
            tb_godot_take(reader, items * (type->reals * (reader->doubles ? 8 : 4) + type->bytes));
            return;
        }
    if (!reader->failed)
        reader->unknown_tag = tag;
    reader->failed = true;
}

static void skip_object(struct tb_godot_reader *reader)
{
    uint32_t kind = tb_godot_u32(reader);
    if (kind == 1) { /* an old way to name another file: its class and path */
        tb_godot_string(reader);
        tb_godot_string(reader);
    } else if (kind != 0) {
        tb_godot_u32(reader);
    }
}

static void skip_node_path(struct tb_godot_reader *reader)
{
    uint32_t counts = tb_godot_u32(reader);
    for (uint32_t left = (counts & 0xFFFF) + (counts >> 16 & 0x7FFF); left > 0; left--) {
        uint32_t name = tb_godot_u32(reader);
        if (name >> 31)
            tb_godot_take(reader, name & INT32_MAX);
    }
}

static void skip_value(struct tb_godot_reader *reader, int depth)
{
    uint32_t tag = tb_godot_u32(reader);
    uint64_t count;
    reader->failed |= depth > DEEPEST_VALUE;
    switch (tag) {
    case TB_GODOT_STRING:
    case TB_GODOT_STRING_NAME:
        tb_godot_string(reader);
        break;
    case TB_GODOT_STRINGS:
        for (count = tb_godot_u32(reader); count > 0 && !reader->failed; count--)
            tb_godot_string(reader);
        break;
    case TB_GODOT_BYTES:
        tb_godot_take(reader, (tb_godot_u32(reader) + UINT64_C(3)) / 4 * 4);
        break;
    case TB_GODOT_OBJECT:
        skip_object(reader);
        break;
    case TB_GODOT_NODE_PATH:
        skip_node_path(reader);
        break;
    case TB_GODOT_DICTIONARY:
    case TB_GODOT_ARRAY:
        count = (uint64_t)tb_godot_count(reader) * (tag == TB_GODOT_DICTIONARY ? 2 : 1);
        for (; count > 0 && !reader->failed; count--)
            skip_value(reader, depth + 1);
        break;
    default:
        skip_plain(reader, tag);
    }
}

struct tb_span tb_godot_value(struct tb_godot_reader *reader)
{
    struct tb_span value = reader->rest;
    skip_value(reader, 0);
    value.size = reader->failed ? 0 : value.size - reader->rest.size;
    return value;
}

double tb_godot_as_number(struct tb_span value, bool doubles)
{
    struct tb_godot_reader reader = {.rest = value};
    uint32_t tag = tb_godot_u32(&reader);
    double wide = NAN;
    float narrow = NAN;
    if (tag == TB_GODOT_BOOL || tag == TB_GODOT_INT)
        return (int32_t)tb_godot_u32(&reader);
    if (tag == TB_GODOT_INT64)
        return (double)(int64_t)tb_godot_u64(&reader);
    if (tag == TB_GODOT_DOUBLE || (tag == TB_GODOT_REAL && doubles)) {
        take_into(&reader, &wide, sizeof wide);
        return wide;
    }
    if (tag == TB_GODOT_REAL)
        take_into(&reader, &narrow, sizeof narrow);
    return narrow;
}

struct tb_span tb_godot_as_bytes(struct tb_span value)
{
    struct tb_godot_reader reader = {.rest = value};
    uint32_t tag = tb_godot_u32(&reader);
    if (tag == TB_GODOT_STRING || tag == TB_GODOT_STRING_NAME)
        return tb_godot_string(&reader);
    return tb_godot_take(&reader, tag == TB_GODOT_BYTES ? tb_godot_u32(&reader) : 0);
}

void tb_godot_put(struct tb_godot_writer *writer, const void *data, size_t size)
{
    struct tb_error ignored;
    if (writer->failed || size == 0)
        return;
    size_t needed = writer->size + size;
    if (needed > writer->buffer.capacity)
        writer->failed = !tb_reserve(&writer->buffer, needed + needed / 8 + 256, &ignored);
    if (writer->failed)
        return;
    memcpy((char *)writer->buffer.data + writer->size, data, size);
    writer->size = needed;
}

void tb_godot_put_u32(struct tb_godot_writer *writer, uint32_t value)
{
    tb_godot_put(writer, &value, sizeof value);
}

void tb_godot_put_u64(struct tb_godot_writer *writer, uint64_t value)
{
    tb_godot_put(writer, &value, sizeof value);
}

void tb_godot_put_real(struct tb_godot_writer *writer, double value)
{
    float narrow = (float)value;
    if (writer->doubles)
        tb_godot_put(writer, &value, sizeof value);
    else
        tb_godot_put(writer, &narrow, sizeof narrow);
}

void tb_godot_put_string(struct tb_godot_writer *writer, struct tb_span text)
{
    tb_godot_put_u32(writer, (uint32_t)text.size + 1);
    tb_godot_put(writer, text.data, text.size);
    tb_godot_put(writer, "", 1);
}
