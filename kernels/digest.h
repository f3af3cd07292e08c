/* digest.h: xxHash's XXH3, whose library is built for the baseline processor alone. */
#ifndef TB_DIGEST_H
#define TB_DIGEST_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

TB_DECLARE_SIMD(tb_digest, uint64_t *hash, const void *data, size_t size, uint64_t seed);

/* `state` is an XXH3_state_t. */
TB_DECLARE_SIMD(tb_digest_more, void *state, const void *data, size_t size);

#endif
