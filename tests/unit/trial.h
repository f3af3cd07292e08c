/* trial.h: a seeded program that runs the kernels, on random planes under a random layout. It
 * needs nothing but the kernels and the program builder, so it also runs on other processors. */
#ifndef TB_TRIAL_H
#define TB_TRIAL_H

#include "compute/program.h"

enum { MOST_INPUTS = 8, MOST_RESULTS = 64 };

struct trial {
    uint64_t random;
    struct tb_program program;
    void (*fill)(const struct trial *trial, uint8_t *arena);
    struct tb_planes inputs[MOST_INPUTS], results[MOST_RESULTS];
    int layer_count, result_count;
};

uint32_t next_random(uint64_t *state, uint32_t below);

/* The program is placed. The second runs the kernels of TB_GROUND_KERNELS, and the first the rest.
 */
void trial_plan(struct trial *trial, uint64_t seed);
void ground_trial_plan(struct trial *trial, uint64_t seed);

/* A hash of every texel of the results. */
uint64_t trial_digest(const struct trial *trial, const uint8_t *arena);
uint64_t digest_bytes(uint64_t digest, const void *data, size_t size);

/* Fills, runs and digests on this thread, with at most that instruction set. */
uint64_t trial_run(const struct trial *trial, enum tb_isa isa);

#endif
