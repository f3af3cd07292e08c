/* kernels.h: the kernels that run on either device. Each has a plain reference (NAME.c), a SIMD
 * form (NAME_simd.c) and a shader (NAME.comp), and all three write the same bytes. */
#ifndef TB_KERNELS_H
#define TB_KERNELS_H

#include "kernels/isa.h"
#include "kernels/step.h"

#include <stddef.h>

/* derive: planes of weights, to four planes: base, overlay, base weight, overlay weight.
 * pack:   those four planes, to control words.
 * cut:    planes of samples, to a row of square blocks, stored one after another.
 * reduce: planes of such blocks, to the same blocks at half the side.
 * survey: planes of weights, to the top three and the changes between neighbours.
 * smooth: a choice of pairs, to one with fewer false edges.
 * judge:  a choice of pairs, to its dropped weight and false edges.
 * crop:   planes of bytes, to a rectangle of them.
 * tent:   planes of bytes, to every second one, each from the three by three round it. */
#define TB_KERNELS(KERNEL) \
    KERNEL(derive)         \
    KERNEL(pack)           \
    KERNEL(cut)            \
    KERNEL(reduce)         \
    KERNEL(survey) KERNEL(smooth) KERNEL(judge) KERNEL(crop) KERNEL(tent) TB_GROUND_KERNELS(KERNEL)

/* These need 64-bit integers, which some GPUs lack. Their references are in texels.c. */
#define TB_GROUND_KERNELS(KERNEL) \
    KERNEL(enlarge) KERNEL(soil) KERNEL(gullies) KERNEL(paint) KERNEL(relief)

#define TB_KERNEL_NUMBER(name) TB_KERNEL_##name,
enum tb_kernel { TB_KERNELS(TB_KERNEL_NUMBER) TB_KERNEL_COUNT };

#define TB_DECLARE_KERNEL(name)                                          \
    void tb_##name##_scalar(uint8_t *arena, const struct tb_step *step); \
    TB_DECLARE_SIMD(tb_##name, uint8_t *arena, const struct tb_step *step);
TB_KERNELS(TB_DECLARE_KERNEL)

/* Runs steps in order, on this thread, with the best instruction set. */
void tb_run_steps(uint8_t *arena, const struct tb_step *steps, size_t count);

#endif
