/* both.h: for arithmetic that is written once, and compiled both as C and as GLSL.
 *
 * Floats give the same bits in both. Vulkan rounds sums and products as C does, once `precise`
 * keeps them from being fused, but not quotients and roots, which exact.glsl works out in integers.
 * So every float that is computed is a TB_REAL, and is divided only by tb_divide. */
#ifndef TB_BOTH_H
#define TB_BOTH_H

#ifdef VULKAN
#include "exact.glsl"

#define TB_UNROLLED
#define TB_REAL precise float
#define TB_FILLED out
#define TB_STRUCT(name) name
#define TB_AS(type, value) type(value)
#define TB_ARENA int arena
#define TB_IN arena
#define TB_INT_AT(word) int(words[word])
#define TB_FLOAT_AT(word) uintBitsToFloat(words[word])
#define TB_BYTE_AT(byte) int(bitfieldExtract(words[(byte) / 4], int((byte) % 4 * 8), 8))
#define TB_SET_INT(word, value) words[word] = uint(value)
#define TB_SET_FLOAT(word, value) words[word] = floatBitsToUint(value)
#define TB_SET_BYTE(byte, value) store_byte(byte, uint(value))
#else
#include "kernels/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TB_UNROLLED _Pragma("GCC unroll 9")
#define TB_REAL float
#define TB_FILLED /* an array that a function writes */
#define TB_STRUCT(name) struct name
#define TB_AS(type, value) ((type)(value))

/* A function that takes TB_ARENA sees `step` and the arena, and passes them on as TB_IN. */
#define TB_ARENA \
    uint8_t *arena __attribute__((unused)), const struct tb_step step __attribute__((unused))
#define TB_IN arena, step
#define TB_INT_AT(word) ((int32_t *)arena)[word]
#define TB_FLOAT_AT(word) ((float *)arena)[word]
#define TB_BYTE_AT(byte) arena[byte]
#define TB_SET_INT(word, value) (TB_INT_AT(word) = (value))
#define TB_SET_FLOAT(word, value) (TB_FLOAT_AT(word) = (value))
#define TB_SET_BYTE(byte, value) (arena[byte] = (uint8_t)(value))

#ifdef __clang__
#define TB_INDEPENDENT
#else
#define TB_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* One case of a SIMD form: with the pass known, the compiler can vectorise the rows of a box of
 * `width` x `height`. No pass reads what it writes for another texel. */
#define TB_CASE_OF_PASS(function, pass)                                                 \
    case pass:                                                                          \
        for (int y = 0; y < height; y++) {                                              \
            TB_INDEPENDENT for (int x = 0; x < width; x++) function(TB_IN, pass, x, y); \
        }                                                                               \
        break;

TB_SHARED float tb_divide(float a, float b)
{
    return a / b;
}

TB_SHARED int32_t tb_bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

TB_SHARED float tb_float_of(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
#endif

/* The index of the word at a place. */
#define TB_WORD(place) TB_AS(int32_t, (place) / 4)

TB_SHARED uint64_t tb_wide(uint32_t low, uint32_t high)
{
    return TB_AS(uint64_t, high) << 32 | low;
}

TB_SHARED int32_t tb_least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

TB_SHARED int32_t tb_most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* NaN becomes `low`. */
TB_SHARED float tb_clamp(float value, float low, float high)
{
    float raised = value > low ? value : low;
    return raised < high ? raised : high;
}

/* Devices differ in which NaN and which zero they give. */
TB_SHARED float tb_canonical(float value)
{
    int32_t bits = tb_bits_of(value), size = bits & 0x7fffffff;
    return tb_float_of(size > 0x7f800000 ? 0x7fc00000 : size == 0 ? 0 : bits);
}

#endif
