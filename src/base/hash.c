#include "base/hash.h"

#include "base/appender.h"
#include "base/grid.h"
#include "kernels/digest.h"

#include <stdio.h>
#include <stdlib.h>
#define XXH_INLINE_ALL /* for a state on the stack, laid out as the kernels have it */
#include <xxhash.h>

uint64_t tb_hash(const void *data, size_t size, uint64_t seed)
{
    uint64_t hash;
    TB_BEST(tb_digest, &hash, data, size, seed);
    return hash;
}

bool tb_hash_and_copy(const struct tb_file *from, uint64_t offset, uint64_t size,
                      struct tb_file *to, uint64_t *hash, struct tb_error *err)
{
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    char *chunk = tb_reserve(&(struct tb_buffer){0}, TB_MIN(size, TB_APPENDER_SIZE), err);
    bool ok = chunk;
    for (uint64_t done = 0; ok && done < size; done += TB_APPENDER_SIZE) {
        size_t part = TB_MIN(size - done, TB_APPENDER_SIZE);
        ok = tb_file_read(from, offset + done, chunk, part, err) &&
             (!to || tb_file_append(to, chunk, part, err));
        if (ok)
            TB_BEST(tb_digest_more, &state, chunk, part);
    }
    free(chunk);
    *hash = XXH3_64bits_digest(&state);
    return ok;
}

bool tb_hash_file(const char *path, uint64_t *hash, struct tb_error *err)
{
    struct tb_file file;
    *hash = 0;
    bool ok =
        tb_file_open(&file, path, err) && tb_hash_and_copy(&file, 0, file.size, NULL, hash, err);
    tb_file_close(&file);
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
