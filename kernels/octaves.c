#include "kernels/octaves.h"

enum { BROAD_SCALES = 2 };

static const double FINEST_CELL = 2; /* samples */

static struct tb_octave make_octave(uint64_t bits, double feature, double frequency)
{
    /* The tangent of half an angle gives its sine and cosine with no help from the C library,
     * whose last bits differ from one system to the next. */
    double half = 2 * (double)tb_noise_unit(bits) - 1;
    double cosine = (1 - half * half) / (1 + half * half), sine = 2 * half / (1 + half * half);
    double pace = 0x1p32 * frequency / feature;
    uint64_t shifts = tb_noise_mix(bits);
    return (struct tb_octave){
        .seed = (uint32_t)bits,
        .pace_cos = llrint(pace * cosine),
        .pace_sin = llrint(pace * sine),
        .shift_u = shifts,
        .shift_v = tb_noise_mix(shifts),
        .cosine = (float)cosine,
        .sine = (float)sine,
        .frequency = (float)frequency,
    };
}

static void add(struct tb_octaves *octaves, struct tb_octave octave, int kind, float amplitude)
{
    octave.kind = kind;
    octave.amplitude = amplitude;
    octaves->list[octaves->count++] = octave;
}

void tb_list_octaves(struct tb_octaves *octaves, enum tb_relief_kind kind, uint64_t seed,
                     double feature)
{
    bool ridged = kind == TB_RELIEF_RIDGED;
    *octaves = (struct tb_octaves){0};
    for (int i = 0; kind != TB_RELIEF_VALUE && i < TB_WARPS;
         i++) { /* east and south, coarse and then fine */
        struct tb_octave warp = make_octave(tb_noise_hash(i, 1, seed), feature, i < 2 ? 1 : 3);
        warp.target = TB_RELIEF_WARP + i % 2;
        add(octaves, warp, TB_OCTAVE_PLAIN, (ridged ? 0.08F : 0.2F) / warp.frequency);
    }
    float amplitude = 2.4F, depth = ridged ? 0.36F : 0.3F;
    for (int i = 0; i < TB_MOST_SCALES && (i == 0 || feature / (1 << i) >= FINEST_CELL); i++) {
        struct tb_octave octave = make_octave(tb_noise_hash(i, 0, seed), feature, 1 << i);
        if (kind == TB_RELIEF_VALUE) {
            add(octaves, octave, TB_OCTAVE_PLAIN, 1.9F / octave.frequency);
            continue;
        }
        if (i >= BROAD_SCALES) {
            add(octaves, octave, TB_OCTAVE_GULLIES, depth);
            depth *= ridged ? 0.44F : 0.39F;
        }
        add(octaves, octave, ridged && i < BROAD_SCALES ? TB_OCTAVE_FOLDED : TB_OCTAVE_TILTED,
            amplitude);
        amplitude *= i < BROAD_SCALES + 2 ? 0.38F : 0.45F;
    }
}
