/* Each pixel waits for the one on its left, so a vector holds one pixel. Its spare lanes make
 * rubbish, which the next pixel overwrites. */
#include "kernels/png_filters.h"

#include <string.h>

typedef uint8_t stored_pixel __attribute__((vector_size(TB_PNG_LARGEST_PIXEL)));
typedef int16_t pixel __attribute__((vector_size(2 * TB_PNG_LARGEST_PIXEL)));

static inline pixel load(const uint8_t *at)
{
    pixel loaded;
    for (int i = 0; i < TB_PNG_LARGEST_PIXEL; i++)
        loaded[i] = at[i];
    return loaded;
}

static inline pixel where(pixel mask, pixel yes, pixel no)
{
    return (yes & mask) | (no & ~mask);
}

/* Of left, up and corner, the nearest to left + up - corner. The ties and the three distances come
 * down to where one number lies beside the lesser and the greater of the first two. */
static inline pixel paeth(pixel left, pixel up, pixel corner)
{
    pixel low, high, pivot = (3 * corner - up) - left;
    for (int i = 0; i < TB_PNG_LARGEST_PIXEL; i++) {
        low[i] = left[i] < up[i] ? left[i] : up[i];
        high[i] = left[i] > up[i] ? left[i] : up[i];
    }
    return where(pivot > low, where(high > pivot, corner, low), high);
}

static inline __attribute__((always_inline)) void undo(uint8_t *row, const uint8_t *filtered,
                                                       const uint8_t *above, size_t size,
                                                       size_t pixel_size, enum tb_png_filter filter)
{
    pixel left = {0}, corner = {0};
    for (size_t at = 0; at < size; at += pixel_size) {
        pixel up = load(above + at);
        pixel guess = filter == TB_PNG_SUB       ? left
                      : filter == TB_PNG_AVERAGE ? (left + up) >> 1
                                                 : paeth(left, up, corner);
        left = (load(filtered + at) + guess) & 255;
        corner = up;
        stored_pixel bytes = __builtin_convertvector(left, stored_pixel);
        memcpy(row + at, &bytes, sizeof bytes);
    }
}

void TB_SIMD(tb_png_unfilter)(uint8_t *restrict row, const uint8_t *filtered, const uint8_t *above,
                              size_t size, size_t pixel_size, enum tb_png_filter filter)
{
    if (filter == TB_PNG_NONE)
        memcpy(row, filtered, size);
    else if (filter == TB_PNG_UP)
        for (size_t at = 0; at < size; at++)
            row[at] = filtered[at] + above[at];
    else if (filter == TB_PNG_SUB)
        undo(row, filtered, above, size, pixel_size, TB_PNG_SUB);
    else if (filter == TB_PNG_AVERAGE)
        undo(row, filtered, above, size, pixel_size, TB_PNG_AVERAGE);
    else
        undo(row, filtered, above, size, pixel_size, TB_PNG_PAETH);
}
