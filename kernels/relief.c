#include "kernels/relief.h"

#include "kernels/noise.h"

#include <math.h>

static const double FINEST_CELL = 2; /* samples */

static struct tb_octave make_octave(uint64_t bits, double feature, double frequency)
{
    /* The tangent of half an angle gives its sine and cosine with no help from the C library,
     * whose last bits differ from one system to the next. */
    double half = 2 * (double)tb_noise_unit(bits) - 1;
    double cosine = (1 - half * half) / (1 + half * half), sine = 2 * half / (1 + half * half);
    double step = 0x1p32 * frequency / feature;
    uint64_t shifts = tb_noise_mix(bits);
    return (struct tb_octave){
        .seed = (uint32_t)bits,
        .step_cos = llrint(step * cosine),
        .step_sin = llrint(step * sine),
        .shift_u = shifts,
        .shift_v = tb_noise_mix(shifts),
        .cos = (float)cosine,
        .sin = (float)sine,
        .frequency = (float)frequency,
    };
}

void tb_relief_init(struct tb_relief *relief, enum tb_relief_kind kind, uint64_t seed,
                    double feature)
{
    *relief = (struct tb_relief){.kind = kind};
    for (int i = 0; i < TB_MAX_OCTAVES && (i == 0 || feature / (1 << i) >= FINEST_CELL); i++)
        relief->octaves[relief->octave_count++] =
            make_octave(tb_noise_hash(i, 0, seed), feature, 1 << i);
    for (int i = 0; i < 4; i++)
        relief->warps[i] = make_octave(tb_noise_hash(i, 1, seed), feature, i < 2 ? 1 : 3);
}
