/* cells.h: the loops that every sample of a source passes through. Buffers must not overlap. */
#ifndef TB_CELLS_H
#define TB_CELLS_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum tb_cell { TB_CELL_U8, TB_CELL_U16, TB_CELL_I16, TB_CELL_U32, TB_CELL_I32, TB_CELL_F32 };

static inline size_t tb_cell_size(enum tb_cell cell)
{
    return cell == TB_CELL_U8 ? 1 : cell <= TB_CELL_I16 ? 2 : 4;
}

TB_DECLARE_SIMD(tb_cells_to_floats, float *samples, const void *cells, enum tb_cell cell,
                size_t count);

/* Takes interleaved cells of `size` bytes apart. Planes are plane_stride cells from one another. */
TB_DECLARE_SIMD(tb_split_bands, void *planes, size_t plane_stride, const void *pixels, size_t count,
                int bands, size_t size);

TB_DECLARE_SIMD(tb_swap_bytes, void *cells, size_t count, size_t size);

/* Each cell becomes the sum of those up to it, which undoes TIFF's predictor 2. */
TB_DECLARE_SIMD(tb_sum_cells, void *cells, size_t count, size_t size);

/* Samples that are infinite or equal to `nodata` become NaN. */
TB_DECLARE_SIMD(tb_mark_voids, float *samples, size_t count, float nodata);

/* sample * scale + offset, in doubles. */
TB_DECLARE_SIMD(tb_scale_floats, float *samples, size_t count, double scale, double offset);

/* Where `given` is NaN, the mean of a sample and its four neighbours; elsewhere the sample. Past
 * either end of the row a neighbour is the sample itself. The inputs may overlap one another. */
TB_DECLARE_SIMD(tb_relax_row, float *relaxed, const float *row, const float *above,
                const float *below, const float *given, size_t count);

struct tb_survey {
    float lowest, highest; /* leaving NaN out; infinite, and the wrong way round, for none */
    size_t voids;
};

TB_DECLARE_SIMD(tb_survey_floats, struct tb_survey *survey, const float *samples, size_t count);

/* Puts a plane of bytes into a channel, zero until now, of texels of two or four bytes. */
TB_DECLARE_SIMD(tb_set_channel, void *texels, const uint8_t *bytes, size_t count, size_t texel_size,
                int channel);

#endif
