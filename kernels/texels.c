/* The plain references of the kernels whose arithmetic is written once, for C and GLSL alike. */
#include "kernels/enlarge_texel.h"
#include "kernels/gullies_texel.h"
#include "kernels/kernels.h"
#include "kernels/paint_texel.h"
#include "kernels/relief_texel.h"
#include "kernels/soil_texel.h"

#define TEXEL_BY_TEXEL(name)                                                               \
    void tb_##name##_scalar(uint8_t *arena, const struct tb_step *step)                    \
    {                                                                                      \
        for (uint32_t i = 0; i < step->texels; i++)                                        \
            tb_##name##_texel(arena, *step, (int)(i % step->side), (int)(i / step->side)); \
    }

TB_GROUND_KERNELS(TEXEL_BY_TEXEL)
