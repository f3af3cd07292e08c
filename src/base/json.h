/* json.h: JSON files, through jansson. */
#ifndef TB_JSON_H
#define TB_JSON_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

/* NULL with err set, naming the line, when the file is not JSON or repeats a key. */
json_t *tb_json_load(const char *path, struct tb_error *err);

/* What a person wrote. `source` is the path of a file of up to 1 MiB, or JSON text itself when it
 * starts with a brace or a bracket. */
json_t *tb_json_load_document(const char *source, struct tb_error *err);

/* Indented text with a final line end, to be freed. Numbers read back exactly. */
char *tb_json_text(const json_t *value, struct tb_error *err);
bool tb_json_save(const char *path, const json_t *value, struct tb_error *err);

/* For a cache, where a failure is harmless. Makes its folder; `flags` are json_dumps's. */
void tb_json_save_hint(const char *path, const json_t *value, size_t flags);

/* json_string for text that may not be UTF-8, such as a path: stray bytes become '?'. */
json_t *tb_json_string(const char *text);

/* Refuses an object with a key that is not in `known`, naming the nearest that is. */
bool tb_json_check_keys(const json_t *object, const char *const *known, const char *where,
                        struct tb_error *err);

uint64_t tb_hash_json(const json_t *value);

#endif
