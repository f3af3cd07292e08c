#include "kernels/kernels.h"

_Static_assert(sizeof(struct tb_step) <= 128, "Vulkan promises only 128 bytes of push constants");

void tb_run_steps(uint8_t *arena, const struct tb_step *steps, size_t count)
{
#define CHOOSE(name) tb_isa() == TB_ISA_SCALAR ? tb_##name##_scalar : TB_BEST_COPY(tb_##name),
    void (*const kernels[])(uint8_t *, const struct tb_step *) = {TB_KERNELS(CHOOSE)};
    for (size_t i = 0; i < count; i++)
        kernels[steps[i].kernel](arena, &steps[i]);
}
