#include "kernels/isa.h"

#include <stddef.h>

const char *const tb_isa_names[] = {"scalar", "baseline", "avx2", "avx512", NULL};

static enum tb_isa limit = TB_ISA_AVX512;

enum tb_isa tb_isa(void)
{
    enum tb_isa best = TB_ISA_BASELINE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        best = TB_ISA_AVX2;
    /* Asking for VBMI leaves out the first processors with AVX-512, which slow down to run it. */
    if (best == TB_ISA_AVX2 && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        best = TB_ISA_AVX512;
#endif
    return best < limit ? best : limit;
}

void tb_isa_limit(enum tb_isa highest)
{
    limit = highest;
}
