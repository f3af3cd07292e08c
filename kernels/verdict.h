/* verdict.h: adding up what the judge kernel wrote. */
#ifndef TB_VERDICT_H
#define TB_VERDICT_H

#include "kernels/isa.h"

#include <stdint.h>

/* Adds a row's dropped weight to sums[0], and those of its false edges in `mask` to sums[1]. */
TB_DECLARE_SIMD(tb_sum_verdicts, const uint8_t *dropped, const uint8_t *false_edges, int width,
                uint8_t mask, uint64_t *sums);

#endif
