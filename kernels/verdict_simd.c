#include "kernels/verdict.h"

void TB_SIMD(tb_sum_verdicts)(const uint8_t *dropped, const uint8_t *false_edges, int width,
                              uint8_t mask, uint64_t *sums)
{
    uint32_t weight = 0, edges = 0;
    for (int i = 0; i < width; i++) {
        uint8_t flags = false_edges[i] & mask;
        weight += dropped[i];
        edges += (uint8_t)(flags - (flags >> 1));
    }
    sums[0] += weight;
    sums[1] += edges;
}
