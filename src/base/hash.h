/* hash.h: content hashes. All are 64-bit XXH3, as `xxhsum -H3` prints them. */
#ifndef TB_HASH_H
#define TB_HASH_H

#include "base/error.h"

#include <stdint.h>

struct tb_hash_text {
    char text[17];
};

/* Chain several pieces by passing each result as the next seed; a whole file's seed is 0. */
uint64_t tb_hash(const void *data, size_t size, uint64_t seed);
bool tb_hash_file(const char *path, uint64_t *hash, struct tb_error *err);

/* Hashes a part of a file, and appends it to `to` unless that is NULL. */
struct tb_file;
bool tb_hash_and_copy(const struct tb_file *from, uint64_t offset, uint64_t size,
                      struct tb_file *to, uint64_t *hash, struct tb_error *err);

struct tb_hash_text tb_hash_text(uint64_t hash);
uint64_t tb_hash_from_text(const char *text);

#endif
