#include "base/hash.h"

#include "base/grid.h"
#include "base/os/files.h"

#include <stdio.h>
#include <stdlib.h>
#define XXH_STATIC_LINKING_ONLY /* for a state on the stack */
#include <xxhash.h>

uint64_t tb_hash(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

bool tb_hash_file(const char *path, uint64_t *hash, struct tb_error *err)
{
    struct tb_file file;
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    char chunk[1 << 17];
    bool ok = tb_file_open(&file, path, err);
    for (uint64_t done = 0; ok && done < file.size; done += sizeof chunk) {
        size_t part = TB_MIN(file.size - done, sizeof chunk);
        ok = tb_file_read(&file, done, chunk, part, err);
        XXH3_64bits_update(&state, chunk, part);
    }
    tb_file_close(&file);
    *hash = XXH3_64bits_digest(&state);
    return ok;
}

struct tb_hash_text tb_hash_text(uint64_t hash)
{
    struct tb_hash_text hex;
    snprintf(hex.text, sizeof hex.text, "%016llx", (unsigned long long)hash);
    return hex;
}

uint64_t tb_hash_from_text(const char *text)
{
    return strtoull(text, NULL, 16);
}
