/* godot_resource.h: Godot 4's binary resource (.res), as records of named values.
 * Values stay encoded, so whatever is not replaced is written back as it was read. */
#ifndef TB_GODOT_RESOURCE_H
#define TB_GODOT_RESOURCE_H

#include "format/godot_bytes.h"

struct tb_godot_property {
    struct tb_span name, value;
};

struct tb_godot_record {
    struct tb_span class_name, path;
    struct tb_godot_property *properties;
    uint32_t count;
};

/* Start from {0} or tb_godot_create, and free it whatever happens. */
struct tb_godot_resource {
    uint32_t major, minor, format, flags;
    uint64_t uid;
    bool doubles;
    bool unsupported; /* reading failed, though Godot itself may well load the file */
    struct tb_span script_class;
    struct tb_span *names; /* values may refer to these by position */
    uint32_t name_count, external_count, record_count;
    struct tb_span externals;        /* the table of other files that it refers to, encoded */
    struct tb_godot_record *records; /* the last is the main one */
    void **owned;
    size_t owned_count;
};

/* An empty resource in the oldest format that every Terrain3D release loads. */
bool tb_godot_create(struct tb_godot_resource *resource, const char *class_name,
                     struct tb_error *err);
bool tb_godot_load(struct tb_godot_resource *resource, const char *path, struct tb_error *err);
bool tb_godot_save(const struct tb_godot_resource *resource, const char *path, int zstd_level,
                   struct tb_error *err);
void tb_godot_free(struct tb_godot_resource *resource);

struct tb_godot_record *tb_godot_main(const struct tb_godot_resource *resource);

/* A tagged value; empty when the record has no such property. */
struct tb_span tb_godot_get(const struct tb_godot_record *record, const char *name);

/* The record that a value refers to, or NULL. */
struct tb_godot_record *tb_godot_follow(const struct tb_godot_resource *resource,
                                        struct tb_span value);

/* Sets a property to what was written, taking the writer's memory. `name` must last. */
bool tb_godot_set(struct tb_godot_resource *resource, struct tb_godot_record *record,
                  const char *name, struct tb_godot_writer *value, struct tb_error *err);

/* Adds a record, and points a property of the main one at it. Earlier record pointers go stale. */
struct tb_godot_record *tb_godot_attach(struct tb_godot_resource *resource, const char *name,
                                        const char *class_name, struct tb_error *err);

#endif
