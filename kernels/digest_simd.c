#include "kernels/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void TB_SIMD(tb_digest)(uint64_t *hash, const void *data, size_t size, uint64_t seed)
{
    *hash = XXH3_64bits_withSeed(data, size, seed);
}

void TB_SIMD(tb_digest_more)(void *state, const void *data, size_t size)
{
    XXH3_64bits_update(state, data, size);
}
