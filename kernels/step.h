/* step.h: one run of one kernel. C and GLSL both include this file: on the GPU a step is the push
 * constants, so it holds 32-bit words only: 12 that all kernels share, and up to 20 of a kernel's
 * own.
 *
 * Kernels work in one arena of memory, and every place is a byte offset into it. Planes start on
 * multiples of TB_PLANE_ALIGN and are padded to that many texels, so kernels need no tails. */
#ifndef TB_STEP_H
#define TB_STEP_H

/* For functions that are written once, in what the two languages have in common. */
#ifdef VULKAN
#define uint32_t uint
#define int32_t int
#define TB_SHARED
#define TB_STEP tb_step
#else
#include <stdbool.h>
#include <stdint.h>
#define TB_SHARED static inline __attribute__((always_inline))
#define TB_STEP struct tb_step
#endif

#define TB_PLANE_ALIGN 64U
#define TB_NOWHERE 0xFFFFFFFFU
#define TB_GROUP_SIZE 256 /* GPU threads in a work group; each writes one word, or four texels */

/* How four taps become one texel. */
#define TB_MEAN 0U
#define TB_LOWEST 1U
#define TB_HIGHEST 2U
#define TB_FIRST 3U

/* cut and crop: the source has width x height texels, and its edges repeat. The first block starts
 * `left` and `above` texels outside it; each next one `advance` further. */
#define TB_CUT_WORDS uint32_t width, height, left, above, advance;

#define TB_REDUCE_WORDS uint32_t taps, pinned;

/* smooth and judge read a choice, with the survey as `aside`: see choice.h. smooth visits the
 * texels whose index has this parity. */
#define TB_SMOOTH_WORDS uint32_t sweep, parity;

/* pack: `aside` is a plane of words to OR in, or TB_NOWHERE for the constant `fill`. */
#define TB_PACK_WORDS                                                                            \
    uint32_t base_shift, overlay_shift, blend_shift, blend_max, blend_mask, by_layer, avoid_nan, \
        fill;

/* The kernels that shape and paint the ground go over a box that is `side` texels wide. Each is
 * described in its NAME_texel.h. A number of 64 bits is two words, the low one first. */
#define TB_HALVES(number)                                        \
    {                                                            \
        (uint32_t)(number), (uint32_t)((uint64_t)(number) >> 32) \
    }

struct tb_enlarge_words {
    int32_t curve, down;
};

struct tb_soil_words {
    int32_t pass, source, target, move, amount;
    int32_t corner, plane_words; /* the box's first texel in a plane, and the size of one */
    float unit, per_metre, lowest, highest;
};

struct tb_gullies_words {
    int32_t pass, left, top;
    int32_t cell, columns, first_x, first_y; /* the last two are the first cell's first sample */
    uint32_t column[2], row[2], seed[2];     /* the first cell's number in the world */
    int32_t per_relief, per_roughness, arm;
};

struct tb_paint_words {
    uint32_t strokes, weights, masks, fields; /* places, all among the inputs */
    int32_t stroke_count, field_words, register_words, halo;
    uint32_t x[2], y[2]; /* the first texel, in the world */
};

struct tb_relief_words {
    int32_t octaves, plane_words;
    uint32_t x[2], y[2];
    float relief, sea,
        coast; /* metres. A relief of 0 gives the plain sum, and a level of 0 no sea */
};

struct tb_step {
    uint32_t kernel;
    uint32_t from, to, aside;
    uint32_t from_stride, to_stride; /* bytes from one plane to the next */
    uint32_t planes;                 /* that are read */
    uint32_t texels;                 /* in each plane that is written */
    uint32_t texel_size;             /* cut and reduce: 1, 2 or 4 bytes */
    uint32_t side;                   /* cut and reduce: of a block that is written */
    uint32_t pitch;                  /* texels from one row that is read to the next */
    /* derive and survey: `aside` lists each plane's layer, ascending, a word each; the rest are
     * zero. */
    uint32_t layers;

    /* GLSL has no unions, so a shader names its own words before it includes this. */
    /* clang-format off */
#ifndef VULKAN
    union {
        uint32_t own[20];
        struct { TB_CUT_WORDS };
        struct { TB_REDUCE_WORDS };
        struct { TB_SMOOTH_WORDS };
        struct { TB_PACK_WORDS };
        struct tb_enlarge_words enlarge;
        struct tb_soil_words soil;
        struct tb_gullies_words gullies;
        struct tb_paint_words paint;
        struct tb_relief_words relief;
    };
#elif defined(TB_OWN_WORDS)
    TB_OWN_WORDS
#endif
    /* clang-format on */
};

#endif
