#include "kernels/predictor.h"

#include <string.h>

typedef uint8_t bytes16 __attribute__((vector_size(16)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (bytes16){__VA_ARGS__})
#endif

/* Moves the lanes up by n, with zeros coming in. */
#define SHIFT_UP(lanes, n)                                                                   \
    SHUFFLE((bytes16){0}, lanes, 16 - (n), 17 - (n), 18 - (n), 19 - (n), 20 - (n), 21 - (n), \
            22 - (n), 23 - (n), 24 - (n), 25 - (n), 26 - (n), 27 - (n), 28 - (n), 29 - (n),  \
            30 - (n), 31 - (n))

void TB_SIMD(tb_running_sum)(uint8_t *bytes, size_t count)
{
    bytes16 carried = {0};
    size_t i = 0;
    for (; i + 16 <= count; i += 16) {
        bytes16 sums;
        memcpy(&sums, bytes + i, 16);
        sums += SHIFT_UP(sums, 1);
        sums += SHIFT_UP(sums, 2);
        sums += SHIFT_UP(sums, 4);
        sums += SHIFT_UP(sums, 8);
        sums += carried;
        memcpy(bytes + i, &sums, 16);
        carried =
            SHUFFLE(sums, sums, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15);
    }
    for (uint8_t sum = carried[0]; i < count; i++)
        bytes[i] = sum += bytes[i];
}

static void predict_row(uint8_t *restrict coded, const uint8_t *restrict bytes, size_t width)
{
    for (size_t plane = 0; plane < 4; plane++)
        coded[plane * width] = bytes[3 - plane] - (plane ? bytes[4 * width - plane] : 0);
    for (size_t x = 1; x < width; x++) {
        coded[x] = bytes[4 * x + 3] - bytes[4 * x - 1];
        coded[width + x] = bytes[4 * x + 2] - bytes[4 * x - 2];
        coded[2 * width + x] = bytes[4 * x + 1] - bytes[4 * x - 3];
        coded[3 * width + x] = bytes[4 * x] - bytes[4 * x - 4];
    }
}

void TB_SIMD(tb_predict_floats)(uint8_t *coded, const void *samples, size_t width, size_t rows)
{
    for (size_t y = 0; y < rows; y++)
        predict_row(coded + 4 * width * y, (const uint8_t *)samples + 4 * width * y, width);
}

static void join_planes(uint8_t *restrict bytes, const uint8_t *restrict planes, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        bytes[4 * x] = planes[3 * width + x];
        bytes[4 * x + 1] = planes[2 * width + x];
        bytes[4 * x + 2] = planes[width + x];
        bytes[4 * x + 3] = planes[x];
    }
}

void TB_SIMD(tb_unpredict_floats)(void *samples, uint8_t *coded, size_t width, size_t rows)
{
    for (size_t y = 0; y < rows; y++) {
        TB_SIMD(tb_running_sum)(coded + 4 * width * y, 4 * width);
        join_planes((uint8_t *)samples + 4 * width * y, coded + 4 * width * y, width);
    }
}
