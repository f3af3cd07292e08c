#include "format/godot_resource.h"

#include "base/os/files.h"
#include "base/text.h"
#include "format/godot_container.h"

#include <stdlib.h>
#include <string.h>

enum { BY_INDEX = 1, HAS_UIDS = 2, HAS_DOUBLES = 4, HAS_SCRIPT_CLASS = 8 };
enum { RESERVED_BYTES = 44, NEWEST_FORMAT = 6 };

/* Hands memory to the resource, or frees it and gives NULL. */
static void *own(struct tb_godot_resource *resource, void *memory, struct tb_error *err)
{
    struct tb_buffer list = {resource->owned, resource->owned_count * sizeof(void *)};
    if (!memory || !tb_reserve(&list, list.capacity + sizeof(void *), err)) {
        free(memory);
        return NULL;
    }
    resource->owned = list.data;
    resource->owned[resource->owned_count++] = memory;
    return memory;
}

/* A copy of an array, with room for one more item. */
static void *grown(struct tb_godot_resource *resource, const void *items, size_t count, size_t size,
                   struct tb_error *err)
{
    void *copy = own(resource, tb_alloc(count + 1, size, err), err);
    if (copy && items)
        memcpy(copy, items, count * size);
    return copy;
}

void tb_godot_free(struct tb_godot_resource *resource)
{
    for (size_t i = 0; i < resource->owned_count; i++)
        free(resource->owned[i]);
    free(resource->owned);
    *resource = (struct tb_godot_resource){0};
}

bool tb_godot_create(struct tb_godot_resource *resource, const char *class_name,
                     struct tb_error *err)
{
    *resource = (struct tb_godot_resource){
        .major = 4, .minor = 2, .format = 5, .flags = BY_INDEX | HAS_UIDS, .uid = UINT64_MAX};
    resource->records = grown(resource, NULL, 0, sizeof *resource->records, err);
    if (resource->records)
        resource->records[resource->record_count++] = (struct tb_godot_record){
            .class_name = tb_span_of(class_name), .path = tb_span_of("local://main")};
    return resource->records;
}

/* Reads a count of things that take at least `least` bytes each, and makes room for them. */
static void *read_table(struct tb_godot_resource *resource, struct tb_godot_reader *reader,
                        size_t least, size_t item_size, uint32_t *count, struct tb_error *err)
{
    *count = tb_godot_u32(reader);
    reader->failed |= *count > reader->rest.size / least;
    if (reader->failed)
        *count = 0;
    return grown(resource, NULL, *count, item_size, err);
}

static bool read_header(struct tb_godot_resource *resource, struct tb_godot_reader *reader,
                        const char *path, struct tb_error *err)
{
    uint32_t big_endian = tb_godot_u32(reader);
    tb_godot_u32(reader);
    resource->major = tb_godot_u32(reader);
    resource->minor = tb_godot_u32(reader);
    resource->format = tb_godot_u32(reader);
    tb_godot_string(reader);
    tb_godot_u64(reader);
    resource->flags = tb_godot_u32(reader);
    resource->uid = tb_godot_u64(reader);
    if (resource->flags & HAS_SCRIPT_CLASS)
        resource->script_class = tb_godot_string(reader);
    tb_godot_take(reader, RESERVED_BYTES);
    reader->doubles = resource->doubles = resource->flags & HAS_DOUBLES;
    resource->unsupported = !reader->failed && (big_endian || resource->format > NEWEST_FORMAT ||
                                                !(resource->flags & BY_INDEX));
    if (resource->unsupported)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: saved by Godot %u.%u in format %u; terrabake reads Godot 4's "
                       "little-endian formats up to %d",
                       path, resource->major, resource->minor, resource->format, NEWEST_FORMAT);

    resource->names =
        read_table(resource, reader, 4, sizeof *resource->names, &resource->name_count, err);
    for (uint32_t i = 0; resource->names && i < resource->name_count; i++)
        resource->names[i] = tb_godot_string(reader);
    resource->external_count = tb_godot_u32(reader);
    resource->externals = reader->rest;
    for (uint32_t i = 0; i < resource->external_count && !reader->failed; i++) {
        tb_godot_string(reader);
        tb_godot_string(reader);
        tb_godot_take(reader, resource->flags & HAS_UIDS ? 8 : 0);
    }
    resource->externals.size -= reader->rest.size;
    return resource->names;
}

static bool read_record(struct tb_godot_resource *resource, struct tb_godot_reader *reader,
                        struct tb_godot_record *record, struct tb_error *err)
{
    record->class_name = tb_godot_string(reader);
    record->properties =
        read_table(resource, reader, 8, sizeof *record->properties, &record->count, err);
    for (uint32_t i = 0; record->properties && i < record->count && !reader->failed; i++) {
        struct tb_godot_property *property = &record->properties[i];
        uint32_t name = tb_godot_u32(reader);
        if (name >> 31) {
            property->name = tb_godot_take(reader, name & INT32_MAX);
            if (property->name.data)
                property->name.size = strnlen((const char *)property->name.data, name & INT32_MAX);
        } else if (name < resource->name_count) {
            property->name = resource->names[name];
        } else {
            reader->failed = true;
        }
        property->value = tb_godot_value(reader);
    }
    return record->properties;
}

/* Offsets count from the start of `whole`, which holds the magic only in a plain file. */
static bool read_body(struct tb_godot_resource *resource, struct tb_span whole, size_t start,
                      const char *path, struct tb_error *err)
{
    struct tb_godot_reader reader = {.rest = whole};
    tb_godot_take(&reader, start);
    if (!read_header(resource, &reader, path, err))
        return false;
    resource->records =
        read_table(resource, &reader, 12, sizeof *resource->records, &resource->record_count, err);
    if (!resource->records)
        return false;
    /* Records only go forward, so that a small file cannot have one read many times. */
    struct tb_godot_reader records = reader;
    for (uint32_t i = 0; i < resource->record_count && !records.failed; i++) {
        resource->records[i].path = tb_godot_string(&reader);
        tb_godot_take(&records, tb_godot_u64(&reader) - (whole.size - records.rest.size));
        if (!read_record(resource, &records, &resource->records[i], err))
            return false;
    }
    resource->unsupported = records.unknown_tag != 0;
    if (resource->unsupported)
        return tb_fail(err, TB_BAD_INPUT, "%s: holds a value of the unknown type %u", path,
                       records.unknown_tag);
    tb_godot_take(&records, 4); /* the closing magic */
    if (reader.failed || records.failed || resource->record_count == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: truncated or damaged; save it again in Godot", path);
    return true;
}

bool tb_godot_load(struct tb_godot_resource *resource, const char *path, struct tb_error *err)
{
    size_t size;
    uint8_t *file = (uint8_t *)tb_load_file(path, TB_GODOT_LARGEST, &size, err);
    if (!file)
        return false;
    struct tb_span magic = {file, size < 4 ? size : 4};
    if (tb_span_is(magic, "RSRC"))
        return own(resource, file, err) &&
               read_body(resource, (struct tb_span){file, size}, 4, path, err);
    uint8_t *body = NULL;
    if (tb_span_is(magic, "RSCC"))
        body =
            tb_godot_unpack((struct tb_span){file, size}, path, &size, &resource->unsupported, err);
    else
        tb_error_set(err, TB_BAD_INPUT, "%s: not a binary Godot resource", path);
    free(file);
    return own(resource, body, err) &&
           read_body(resource, (struct tb_span){body, size}, 0, path, err);
}

static bool same(struct tb_span a, struct tb_span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static uint32_t name_index(const struct tb_godot_resource *resource, struct tb_span name)
{
    uint32_t index = 0;
    while (index < resource->name_count && !same(resource->names[index], name))
        index++;
    return index;
}

static void write_header(const struct tb_godot_resource *resource, struct tb_godot_writer *writer)
{
    static const uint8_t reserved[RESERVED_BYTES];
    uint32_t versions[] = {0, 0, resource->major, resource->minor, resource->format};
    tb_godot_put(writer, versions, sizeof versions);
    tb_godot_put_string(writer, tb_godot_main(resource)->class_name);
    tb_godot_put_u64(writer, 0);
    tb_godot_put_u32(writer, resource->flags);
    tb_godot_put_u64(writer, resource->uid);
    if (resource->flags & HAS_SCRIPT_CLASS)
        tb_godot_put_string(writer, resource->script_class);
    tb_godot_put(writer, reserved, sizeof reserved);
    tb_godot_put_u32(writer, resource->name_count);
    for (uint32_t i = 0; i < resource->name_count; i++)
        tb_godot_put_string(writer, resource->names[i]);
    tb_godot_put_u32(writer, resource->external_count);
    tb_godot_put(writer, resource->externals.data, resource->externals.size);
}

static void write_record(const struct tb_godot_resource *resource,
                         const struct tb_godot_record *record, struct tb_godot_writer *writer)
{
    tb_godot_put_string(writer, record->class_name);
    tb_godot_put_u32(writer, record->count);
    for (uint32_t i = 0; i < record->count; i++) {
        const struct tb_godot_property *property = &record->properties[i];
        uint32_t index = name_index(resource, property->name);
        bool listed = index < resource->name_count;
        tb_godot_put_u32(writer, listed ? index : 1u << 31 | ((uint32_t)property->name.size + 1));
        if (!listed) {
            tb_godot_put(writer, property->name.data, property->name.size);
            tb_godot_put(writer, "", 1);
        }
        tb_godot_put(writer, property->value.data, property->value.size);
    }
}

bool tb_godot_save(const struct tb_godot_resource *resource, const char *path, int zstd_level,
                   struct tb_error *err)
{
    struct tb_godot_writer writer = {0};
    write_header(resource, &writer);
    tb_godot_put_u32(&writer, resource->record_count);
    size_t entry = writer.size;
    for (uint32_t i = 0; i < resource->record_count; i++) {
        tb_godot_put_string(&writer, resource->records[i].path);
        tb_godot_put_u64(&writer, 0);
    }
    for (uint32_t i = 0; i < resource->record_count && !writer.failed; i++) {
        uint64_t offset = writer.size;
        entry += 4 + resource->records[i].path.size + 1 + sizeof offset;
        memcpy((char *)writer.buffer.data + entry - sizeof offset, &offset, sizeof offset);
        write_record(resource, &resource->records[i], &writer);
    }
    tb_godot_put(&writer, "RSRC", 4);
    struct tb_span body = {writer.buffer.data, writer.size};
    bool ok = writer.failed ? tb_fail(err, TB_SYSTEM, "%s: out of memory", path)
                            : tb_godot_save_packed(path, body, zstd_level, err);
    free(writer.buffer.data);
    return ok;
}

struct tb_godot_record *tb_godot_main(const struct tb_godot_resource *resource)
{
    return &resource->records[resource->record_count - 1];
}

static uint32_t property_index(const struct tb_godot_record *record, const char *name)
{
    uint32_t index = 0;
    while (index < record->count && !tb_span_is(record->properties[index].name, name))
        index++;
    return index;
}

struct tb_span tb_godot_get(const struct tb_godot_record *record, const char *name)
{
    uint32_t index = property_index(record, name);
    return index < record->count ? record->properties[index].value : (struct tb_span){NULL, 0};
}

struct tb_godot_record *tb_godot_follow(const struct tb_godot_resource *resource,
                                        struct tb_span value)
{
    struct tb_godot_reader reader = {.rest = value};
    uint32_t tag = tb_godot_u32(&reader), kind = tb_godot_u32(&reader);
    uint32_t index = tb_godot_u32(&reader);
    bool found = tag == TB_GODOT_OBJECT && kind == TB_GODOT_INTERNAL_OBJECT &&
                 index < resource->record_count - 1;
    return found ? &resource->records[index] : NULL;
}

bool tb_godot_set(struct tb_godot_resource *resource, struct tb_godot_record *record,
                  const char *name, struct tb_godot_writer *value, struct tb_error *err)
{
    struct tb_godot_property property = {tb_span_of(name), {value->buffer.data, value->size}};
    bool kept = own(resource, value->buffer.data, err) && !value->failed;
    *value = (struct tb_godot_writer){.doubles = value->doubles};
    if (!kept)
        return tb_fail(err, TB_SYSTEM, "out of memory");
    if (name_index(resource, property.name) == resource->name_count) {
        resource->names =
            grown(resource, resource->names, resource->name_count, sizeof property.name, err);
        if (!resource->names)
            return false;
        resource->names[resource->name_count++] = property.name;
    }
    uint32_t index = property_index(record, name);
    if (index == record->count)
        record->properties =
            grown(resource, record->properties, record->count++, sizeof property, err);
    if (record->properties)
        record->properties[index] = property;
    return record->properties;
}

struct tb_godot_record *tb_godot_attach(struct tb_godot_resource *resource, const char *name,
                                        const char *class_name, struct tb_error *err)
{
    uint32_t index = resource->record_count - 1;
    struct tb_phrase *path = own(resource, tb_alloc(1, sizeof *path, err), err);
    struct tb_godot_record *records =
        grown(resource, resource->records, resource->record_count, sizeof *records, err);
    if (!path || !records)
        return NULL;
    *path = tb_phrase("local://%s_%u", class_name, index);
    records[index + 1] = records[index];
    records[index] = (struct tb_godot_record){.class_name = tb_span_of(class_name),
                                              .path = tb_span_of(path->text)};
    resource->records = records;
    resource->record_count++;

    struct tb_godot_writer reference = {0};
    uint32_t words[] = {TB_GODOT_OBJECT, TB_GODOT_INTERNAL_OBJECT, index};
    tb_godot_put(&reference, words, sizeof words);
    return tb_godot_set(resource, &records[index + 1], name, &reference, err) ? &records[index]
                                                                              : NULL;
}
