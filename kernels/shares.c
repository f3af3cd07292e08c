#include "kernels/shares.h"

static size_t normalise_plainly(uint8_t *planes, size_t stride, size_t texels, int layers)
{
    size_t empty = 0;
    for (uint8_t *texel = planes; texel < planes + texels; texel++) {
        uint32_t total = 0, running = 0, given = 0;
        for (int k = 0; k < layers; k++)
            total += texel[k * stride];
        for (int k = 0; k < layers && total > 0; k++) {
            running += texel[k * stride];
            uint32_t due = (510 * running + total) / (2 * total);
            texel[k * stride] = due - given;
            given = due;
        }
        if (total == 0) {
            *texel = 255;
            empty++;
        }
    }
    return empty;
}

size_t tb_normalise_weights(uint8_t *planes, size_t stride, size_t texels, int layers)
{
    if (tb_isa() == TB_ISA_SCALAR)
        return normalise_plainly(planes, stride, texels, layers);
    size_t empty = 0;
    TB_BEST(tb_share_bytes, planes, stride, texels, layers, &empty);
    return empty;
}

size_t tb_share_amounts(uint8_t *planes, const float *amounts, size_t texels, int layers)
{
    size_t empty = 0;
    TB_BEST(tb_share_floats, planes, amounts, texels, layers, &empty);
    return empty;
}
