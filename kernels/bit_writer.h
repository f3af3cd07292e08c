/* bit_writer.h: bits into bytes, lowest first. It writes up to eight bytes past the last. */
#ifndef TB_BIT_WRITER_H
#define TB_BIT_WRITER_H

#include <stdint.h>
#include <string.h>

/* Start from {to}. */
struct tb_bit_writer {
    uint8_t *next;
    uint64_t held, count;
};

/* `bits` must fit in `count`. Up to 56 can be put between flushes. */
static inline void tb_put_bits(struct tb_bit_writer *writer, uint64_t bits, uint64_t count)
{
    writer->held |= bits << writer->count;
    writer->count += count;
}

static inline void tb_flush_bits(struct tb_bit_writer *writer)
{
    memcpy(writer->next, &writer->held, sizeof writer->held);
    writer->next += writer->count / 8;
    writer->held >>= writer->count & 56;
    writer->count %= 8;
}

/* Gives the byte after the last. */
static inline uint8_t *tb_end_bits(struct tb_bit_writer *writer)
{
    tb_flush_bits(writer);
    return writer->next + (writer->count > 0);
}

/* For a stream that is read backwards, from its highest set bit. */
static inline uint8_t *tb_end_marked_bits(struct tb_bit_writer *writer)
{
    tb_put_bits(writer, 1, 1);
    return tb_end_bits(writer);
}

static inline uint32_t tb_highest_bit(uint32_t value)
{
    return 31 ^ __builtin_clz(value);
}

#endif
