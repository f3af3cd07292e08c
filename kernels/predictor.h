/* predictor.h: TIFF's floating-point predictor (3), for rows of one float32 a pixel.
 *
 * A coded row holds every sample's highest byte, then every second byte, and so on, and stores
 * each byte as its difference from the one before. Input and output must not overlap. */
#ifndef TB_PREDICTOR_H
#define TB_PREDICTOR_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

TB_DECLARE_SIMD(tb_predict_floats, uint8_t *coded, const void *samples, size_t width, size_t rows);

/* Each byte becomes the sum of those up to it. */
TB_DECLARE_SIMD(tb_running_sum, uint8_t *bytes, size_t count);

/* Overwrites `coded` as it goes. */
TB_DECLARE_SIMD(tb_unpredict_floats, void *samples, uint8_t *coded, size_t width, size_t rows);

#endif
