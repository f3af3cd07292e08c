/* png_filters.h: undoing the filters of a PNG's rows. */
#ifndef TB_PNG_FILTERS_H
#define TB_PNG_FILTERS_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum tb_png_filter { TB_PNG_NONE, TB_PNG_SUB, TB_PNG_UP, TB_PNG_AVERAGE, TB_PNG_PAETH };

/* The most bytes in a pixel. Each of the three rows needs as many to spare after its end. */
enum { TB_PNG_LARGEST_PIXEL = 8 };

TB_DECLARE_SIMD(tb_png_unfilter, uint8_t *row, const uint8_t *filtered, const uint8_t *above,
                size_t size, size_t pixel_size, enum tb_png_filter filter);

#endif
