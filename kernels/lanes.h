/* lanes.h: as many bytes as the instruction set's vectors hold. */
#ifndef TB_LANES_H
#define TB_LANES_H

#include "kernels/step.h"

#include <stddef.h>
#include <string.h>

#if defined __AVX512BW__
enum { LANES = 64 };
#elif defined __AVX2__
enum { LANES = 32 };
#else
enum { LANES = 16 };
#endif

typedef uint8_t lanes __attribute__((vector_size(LANES)));

/* Where the vector for texel i starts: the last overlaps the one before, so none reads past the
 * end. There must be at least LANES texels. */
TB_SHARED size_t lanes_start(size_t i, size_t end)
{
    return i + LANES <= end ? i : end - LANES;
}

TB_SHARED lanes lanes_load(const uint8_t *at)
{
    lanes loaded;
    memcpy(&loaded, at, LANES);
    return loaded;
}

TB_SHARED void lanes_store(uint8_t *at, lanes stored)
{
    memcpy(at, &stored, LANES);
}

/* `mask` is a comparison's result. */
TB_SHARED lanes lanes_where(lanes mask, lanes yes, lanes no)
{
    return (yes & mask) | (no & ~mask);
}

/* C has no vector minimum, but compilers know this loop for one. */
TB_SHARED lanes lanes_lesser(lanes a, lanes b)
{
    lanes lesser;
    for (int i = 0; i < LANES; i++)
        lesser[i] = a[i] < b[i] ? a[i] : b[i];
    return lesser;
}

TB_SHARED lanes lanes_greater(lanes a, lanes b)
{
    lanes greater;
    for (int i = 0; i < LANES; i++)
        greater[i] = a[i] > b[i] ? a[i] : b[i];
    return greater;
}

TB_SHARED lanes lanes_beyond(lanes value, lanes limit)
{
    return value - lanes_lesser(value, limit);
}

/* Bit k is set where lane k of a comparison's result is. */
TB_SHARED uint64_t lanes_bits(lanes mask)
{
    typedef char chars __attribute__((vector_size(LANES), unused));
#if defined __AVX512BW__
    return __builtin_ia32_cvtb2mask512((chars)mask);
#elif defined __AVX2__
    return (uint32_t)__builtin_ia32_pmovmskb256((chars)mask);
#elif defined __SSE2__
    return (uint32_t)__builtin_ia32_pmovmskb128((chars)mask);
#else
    uint64_t words[LANES / 8], bits = 0;
    memcpy(words, &mask, LANES);
    for (int i = 0; i < LANES / 8; i++)
        bits |= (words[i] & 0x0101010101010101U) * 0x0102040810204080U >> 56 << 8 * i;
    return bits;
#endif
}

#endif
