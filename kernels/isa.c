#include "kernels/isa.h"

#include <stddef.h>

const char *const tb_isa_names[] = {"scalar", "baseline", "avx2", NULL};

static enum tb_isa limit = TB_ISA_AVX2;

enum tb_isa tb_isa(void)
{
    enum tb_isa best = TB_ISA_BASELINE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        best = TB_ISA_AVX2;
#endif
    return best < limit ? best : limit;
}

void tb_isa_limit(enum tb_isa highest)
{
    limit = highest;
}
