/* RFC 1951's blocks with their own Huffman codes, in which every match is at a distance of 1. */
#include "format/gzip_runs.h"

#include "base/grid.h"
#include "kernels/bit_writer.h"

#include <libdeflate.h>
#include <string.h>

enum { END_OF_BLOCK = 256, SYMBOLS = 286, LONGEST_RUN = 258 };
enum { LONGEST_CODE = 14 /* four fit one word */, SHORTEST_BLOCK = 4096, LONGEST_BLOCK = 32768 };

static inline void put_bits(struct tb_bit_writer *writer, uint64_t bits, unsigned count)
{
    tb_put_bits(writer, bits, count);
    tb_flush_bits(writer);
}

static unsigned reversed(unsigned code, unsigned length)
{
    unsigned result = 0;
    for (; length > 0; length--, code >>= 1)
        result = result << 1 | (code & 1);
    return result;
}

struct byte_run {
    uint16_t start, length, symbol;
    uint8_t extra, extra_bits;
};

static struct byte_run run_of(size_t start, size_t length)
{
    unsigned past = length - 3, bits = length == LONGEST_RUN ? 0 : 29 - __builtin_clz(past | 4);
    unsigned symbol = length == LONGEST_RUN ? SYMBOLS - 1 : 257 + 4 * bits + (past >> bits);
    return (struct byte_run){start, length, symbol, past & ((1U << bits) - 1), bits};
}

struct huffman_block {
    struct byte_run runs[LONGEST_BLOCK / 8 + 1]; /* the last is the end of the block */
    uint32_t counts[SYMBOLS];
    uint16_t codes[SYMBOLS];
    uint8_t lengths[SYMBOLS];
};

/* Eight bytes at a time are either literals or the start of a run. */
static void find_runs(struct huffman_block *block, const uint8_t *bytes, size_t size)
{
    uint32_t literals[4][256] = {0}; /* apart, so that equal neighbours need not wait in turn */
    struct byte_run *run = block->runs;
    size_t at = 1;
    memset(block->counts, 0, sizeof block->counts);
    literals[0][bytes[0]]++;
    while (at + 8 <= size) {
        size_t length = 0, most = TB_MIN(size - at, LONGEST_RUN);
        while (length + 8 <= most && memcmp(bytes + at + length, bytes + at + length - 1, 8) == 0)
            length += 8;
        if (length == 0) {
#pragma GCC unroll 8
            for (size_t i = 0; i < 8; i++)
                literals[i % 4][bytes[at + i]]++;
            at += 8;
            continue;
        }
        while (length < most && bytes[at + length] == bytes[at])
            length++;
        *run = run_of(at, length);
        block->counts[run++->symbol]++;
        at += length;
    }
    for (; at < size; at++)
        literals[0][bytes[at]]++;
    for (int i = 0; i < 256; i++)
        block->counts[i] = literals[0][i] + literals[1][i] + literals[2][i] + literals[3][i];
    block->counts[END_OF_BLOCK] = 1;
    *run = (struct byte_run){size, 0, END_OF_BLOCK, 0, 0};
}

/* Huffman's lengths for counts that are at least `floor`; false if one is too long. Each of `used`
 * is a count above its symbol, and they ascend. */
static bool find_lengths(uint8_t *lengths, const uint32_t *used, int count, uint32_t floor)
{
    uint32_t weights[2 * SYMBOLS] = {0};
    uint16_t parents[2 * SYMBOLS] = {0}, depths[2 * SYMBOLS] = {0};
    for (int i = 0; i < count; i++)
        weights[i] = TB_MAX(used[i] >> 9, floor);
    for (int leaf = 0, inner = count, made = count; made < 2 * count - 1; made++)
        for (int child = 0; child < 2; child++) {
            bool is_leaf = leaf < count && (inner == made || weights[leaf] <= weights[inner]);
            int lightest = is_leaf ? leaf++ : inner++;
            parents[lightest] = made;
            weights[made] += weights[lightest];
        }
    bool fits = true;
    for (int i = 2 * count - 3; i >= 0; i--) {
        depths[i] = depths[parents[i]] + 1;
        fits &= depths[i] <= LONGEST_CODE;
        if (i < count)
            lengths[used[i] % 512] = depths[i];
    }
    return fits;
}

static void make_code(struct huffman_block *block)
{
    uint32_t used[SYMBOLS];
    int count = 0;
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++) {
        if (block->counts[symbol] == 0)
            continue;
        uint32_t entry = block->counts[symbol] << 9 | symbol;
        int at = count++;
        for (; at > 0 && used[at - 1] > entry; at--)
            used[at] = used[at - 1];
        used[at] = entry;
    }
    memset(block->lengths, 0, sizeof block->lengths);
    for (uint32_t floor = 1; !find_lengths(block->lengths, used, count, floor);)
        floor *= 2;
    unsigned next[LONGEST_CODE + 2] = {0};
    for (int i = 0; i < count; i++)
        next[block->lengths[used[i] % 512] + 1]++;
    for (int length = 1; length <= LONGEST_CODE; length++)
        next[length] = 2 * (next[length - 1] + next[length]);
    for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        unsigned length = block->lengths[symbol];
        block->codes[symbol] = reversed(next[length]++, length);
    }
}

/* The lengths 0 to 14, and symbol 18 for many zeros, have four bits each. */
static void put_code(struct tb_bit_writer *writer, const uint8_t *lengths, bool last)
{
    enum { LENGTH_SYMBOLS = 18, MANY_ZEROS = 15, FEWEST_ZEROS = 11, MOST_ZEROS = 138 };
    put_bits(writer, last | 2 << 1 | (SYMBOLS - 257) << 3 | (LENGTH_SYMBOLS - 4) << 13, 17);
    for (int i = 0; i < LENGTH_SYMBOLS; i++)
        put_bits(writer, i < 2 ? 0 : 4, 3);
    for (int symbol = 0; symbol < SYMBOLS;) {
        int zeros = 0;
        while (zeros < MOST_ZEROS && symbol + zeros < SYMBOLS && lengths[symbol + zeros] == 0)
            zeros++;
        if (zeros >= FEWEST_ZEROS) {
            put_bits(writer, MANY_ZEROS | (zeros - FEWEST_ZEROS) << 4, 11);
            symbol += zeros;
        } else {
            put_bits(writer, reversed(lengths[symbol++], 4), 4);
        }
    }
    put_bits(writer, reversed(1, 4), 4); /* the one distance has one bit, which is 0 */
}

static struct tb_bit_writer put_symbols(struct tb_bit_writer writer,
                                        const struct huffman_block *block, const uint8_t *bytes)
{
    size_t at = 0;
    for (const struct byte_run *run = block->runs;; at += run++->length) {
        for (size_t end = run->start; at + 4 <= end; at += 4) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++)
                tb_put_bits(&writer, block->codes[bytes[at + i]], block->lengths[bytes[at + i]]);
            tb_flush_bits(&writer);
        }
        for (; at < run->start; at++)
            put_bits(&writer, block->codes[bytes[at]], block->lengths[bytes[at]]);
        put_bits(&writer, block->codes[run->symbol], block->lengths[run->symbol]);
        if (run->symbol == END_OF_BLOCK)
            return writer;
        put_bits(&writer, run->extra, run->extra_bits + 1);
    }
}

size_t tb_gzip_runs(uint8_t *out, const uint8_t *bytes, size_t size, size_t plane)
{
    static const uint8_t header[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 255};
    struct tb_bit_writer writer = {(uint8_t *)memcpy(out, header, sizeof header) + sizeof header, 0,
                                   0};
    struct huffman_block block;
    size_t each = TB_CLAMP(plane, SHORTEST_BLOCK, LONGEST_BLOCK);
    for (size_t at = 0; at < size; at += each) {
        find_runs(&block, bytes + at, TB_MIN(each, size - at));
        make_code(&block);
        put_code(&writer, block.lengths, at + each >= size);
        writer = put_symbols(writer, &block, bytes + at);
    }
    put_bits(&writer, 0, -writer.count % 8);
    const uint32_t trailer[] = {libdeflate_crc32(0, bytes, size), size};
    memcpy(writer.next, trailer, sizeof trailer);
    return writer.next + sizeof trailer - out;
}
