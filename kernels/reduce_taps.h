/* reduce_taps.h: which texels a coarser one reads, and how they become one. C and GLSL share it. */
#ifndef TB_REDUCE_TAPS_H
#define TB_REDUCE_TAPS_H

#include "step.h"

/* Tap 0 or 1 of texel j of n, along one axis. Pinning keeps a block's edge from reading inwards,
 * so that both copies of a boundary stay equal. */
TB_SHARED uint32_t tb_tap(uint32_t j, uint32_t n, uint32_t tap, uint32_t pinned)
{
    if (pinned != 0 && j == 0)
        return 0U;
    return pinned != 0 && j == n - 1 ? 2 * n - 1 : 2 * j + tap;
}

TB_SHARED uint32_t tb_combine(uint32_t taps, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    if (taps == TB_MEAN)
        return (a + b + c + d + 2) >> 2;
    if (taps == TB_FIRST)
        return a;
    if (taps == TB_LOWEST) {
        uint32_t upper = a < b ? a : b, lower = c < d ? c : d;
        return upper < lower ? upper : lower;
    }
    uint32_t upper = a > b ? a : b, lower = c > d ? c : d;
    return upper > lower ? upper : lower;
}

#endif
