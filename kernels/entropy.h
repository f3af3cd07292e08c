/* entropy.h: the two sections of a compressed zstd block (RFC 8878, 3.1.1.3). Neither leans on an
 * earlier block's tables or distances, so blocks that were made apart can share a frame. */
#ifndef TB_ENTROPY_H
#define TB_ENTROPY_H

#include "kernels/bit_writer.h"
#include "kernels/repeats.h"

/* Room for both sections, however badly they turn out. */
enum { TB_MOST_CODED = 2 * TB_MOST_SEARCHED };

/* Each writes at *to, and moves it on. The first writes nothing if Huffman codes would not pay. */
TB_DECLARE_SIMD(tb_code_literals, uint8_t **to, const uint8_t *literals, size_t count);
TB_DECLARE_SIMD(tb_code_repeats, uint8_t **to, struct tb_repeats *repeats);

enum { TB_FSE_SYMBOLS = 53, TB_FSE_MOST_LOG = 8 };

/* A table of finite state entropy. A state is its row's number plus the number of rows. */
struct tb_fse {
    uint32_t log;
    struct tb_fse_symbol {
        uint32_t bits_bias; /* a state plus this, over 2^16, is how many bits it sheds */
        int32_t states_at;  /* what is left of it plus this is its successor's place in `states` */
    } symbols[TB_FSE_SYMBOLS];
    uint16_t states[1 << TB_FSE_MOST_LOG];
};

/* Makes a table of 2^log rows, at least one for each symbol that is counted, and describes it at
 * `to`. Gives the byte after the description. */
uint8_t *tb_fse_make(struct tb_fse *fse, uint32_t counts[TB_FSE_SYMBOLS], uint32_t log,
                     uint8_t *to);

/* Symbols are coded from the last to the first. This is the state for the last. */
static inline uint32_t tb_fse_start(const struct tb_fse *fse, uint32_t symbol)
{
    struct tb_fse_symbol own = fse->symbols[symbol];
    uint32_t most_bits = (own.bits_bias >> 16) + 1;
    return fse->states[own.states_at + (int32_t)(((most_bits << 16) - own.bits_bias) >> most_bits)];
}

static inline uint32_t tb_fse_put(struct tb_bit_writer *writer, const struct tb_fse *fse,
                                  uint32_t state, uint32_t symbol)
{
    struct tb_fse_symbol own = fse->symbols[symbol];
    uint32_t count = (state + own.bits_bias) >> 16;
    tb_put_bits(writer, state & ((1U << count) - 1), count);
    return fse->states[own.states_at + (int32_t)(state >> count)];
}

static inline void tb_fse_end(struct tb_bit_writer *writer, const struct tb_fse *fse,
                              uint32_t state)
{
    tb_put_bits(writer, state - (1U << fse->log), fse->log);
}

#endif
