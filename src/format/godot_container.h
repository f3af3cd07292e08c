/* godot_container.h: the block compression around a Godot resource, which starts with "RSCC". */
#ifndef TB_GODOT_CONTAINER_H
#define TB_GODOT_CONTAINER_H

#include "format/godot_bytes.h"

enum { TB_GODOT_LARGEST = 1 << 29 }; /* bytes of a resource, packed or not */

/* The body, to be freed. Sets `unsupported` for a file that may be sound, but is not ours to read.
 */
uint8_t *tb_godot_unpack(struct tb_span file, const char *path, size_t *size, bool *unsupported,
                         struct tb_error *err);

bool tb_godot_save_packed(const char *path, struct tb_span body, int zstd_level,
                          struct tb_error *err);

#endif
