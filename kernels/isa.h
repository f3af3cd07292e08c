/* isa.h: choosing an instruction set at run time.
 *
 * A *_simd.c file is portable C, shaped for the vectoriser. It is compiled for the baseline
 * processor (SSE2, NEON) and on x86-64 for AVX2 and AVX-512 too; TB_SIMD tells the copies apart. */
#ifndef TB_ISA_H
#define TB_ISA_H

enum tb_isa {
    TB_ISA_SCALAR, /* the plain reference kernels, where a kernel has one */
    TB_ISA_BASELINE,
    TB_ISA_AVX2,
    TB_ISA_AVX512,
};

extern const char *const tb_isa_names[];

/* The best that the processor has, up to the limit. */
enum tb_isa tb_isa(void);

/* For comparing instruction sets. Call it while no kernel runs. */
void tb_isa_limit(enum tb_isa highest);

#ifndef TB_ISA
#define TB_ISA baseline
#endif
#define TB_JOIN_EXPANDED(name, isa) name##_##isa
#define TB_JOIN(name, isa) TB_JOIN_EXPANDED(name, isa)

/* Names a definition in a *_simd.c file. */
#define TB_SIMD(name) TB_JOIN(name, TB_ISA)

/* Declares the copies of `void name(...)`. */
#define TB_DECLARE_SIMD(name, ...)     \
    void name##_baseline(__VA_ARGS__); \
    void name##_avx2(__VA_ARGS__);     \
    void name##_avx512(__VA_ARGS__)

/* The best copy, and a call to it. */
#ifdef __x86_64__
#define TB_BEST_COPY(name)                     \
    (tb_isa() == TB_ISA_AVX512 ? name##_avx512 \
     : tb_isa() == TB_ISA_AVX2 ? name##_avx2   \
                               : name##_baseline)
#else
#define TB_BEST_COPY(name) name##_baseline
#endif
#define TB_BEST(name, ...) TB_BEST_COPY(name)(__VA_ARGS__)

#endif
