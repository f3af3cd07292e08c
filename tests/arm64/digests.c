/* Prints a digest of what the kernels write for seeded inputs, to compare between processors.
 * Fails if the scalar and SIMD forms differ on this one. */
#include "../unit/trial.h"
#include "kernels/heights.h"
#include "kernels/noise.h"
#include "kernels/predictor.h"
#include "kernels/shares.h"

#include <inttypes.h>
#include <stdio.h>

enum { SIDE = 32, AREA = SIDE * SIDE, WIDER = SIDE + 2, LAYERS = 4 };

/* The steps that use floating point, where processors could most easily part ways. */
static uint64_t digest_floats(uint64_t seed)
{
    static float metres[WIDER * WIDER], amounts[LAYERS * AREA], scratch[4 * SIDE];
    static uint16_t steps[AREA + 1];
    static uint8_t bytes[LAYERS * AREA];
    struct tb_noise noise = tb_noise(seed, 7.3);
    tb_noise_add(&noise, 900, -1000000007, (int64_t)seed, WIDER, WIDER, metres);
    uint64_t digest = digest_bytes(0, metres, sizeof metres);

    TB_BEST(tb_quantise_heights, steps, metres, AREA, -700.25, 1900);
    TB_BEST(tb_height_error, &steps[AREA], steps, SIDE, steps, SIDE >> (1 + seed % 4), seed % 3,
            scratch);
    digest = digest_bytes(digest, steps, sizeof steps);
    TB_BEST(tb_height_normals, bytes, bytes + AREA, metres, SIDE, SIDE, 30);
    digest = digest_bytes(digest, bytes, sizeof bytes);
    TB_BEST(tb_predict_floats, bytes, metres, SIDE, SIDE);
    digest = digest_bytes(digest, bytes, sizeof bytes);
    tb_normalise_weights(bytes, AREA, AREA, LAYERS);
    digest = digest_bytes(digest, bytes, sizeof bytes);
    for (size_t i = 0; i < TB_COUNT(amounts); i++)
        amounts[i] = (float)next_random(&seed, 1000) / 7;
    tb_share_amounts(bytes, amounts, AREA, LAYERS);
    return digest_bytes(digest, bytes, sizeof bytes);
}

int main(void)
{
    static struct trial trial;
    for (uint64_t seed = 0; seed < 60; seed++) {
        (seed < 48 ? trial_plan : ground_trial_plan)(&trial, seed);
        uint64_t digest = trial_run(&trial, TB_ISA_SCALAR);
        if (trial_run(&trial, TB_ISA_AVX2) != digest) {
            printf("trial %" PRIu64 ": scalar and SIMD differ\n", seed);
            return 1;
        }
        printf("%016" PRIx64 " %016" PRIx64 "\n", digest, digest_floats(seed));
    }
    return 0;
}
