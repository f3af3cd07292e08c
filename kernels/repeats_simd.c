#include "kernels/repeats.h"

#include "kernels/lanes.h"

#include <stdbool.h>
#ifdef __AVX512BW__
#include <immintrin.h>
#endif

/* Bit k says whether the bytes at a + k and b + k are equal. `count` is 32 or 64. */
static inline uint64_t equal_bytes(const uint8_t *a, const uint8_t *b, int count)
{
#ifdef __AVX512BW__
    if (count < LANES)
        return _mm256_cmpeq_epi8_mask(_mm256_loadu_epi8(a), _mm256_loadu_epi8(b));
#endif
    uint64_t bits = 0;
    for (int i = 0; i < count; i += LANES)
        bits |= lanes_bits((lanes)(lanes_load(a + i) == lanes_load(b + i))) << i;
    return bits;
}

static void gather_literals(struct tb_repeats *found, const uint8_t *from, const uint8_t *end)
{
    enum { STEP = 64 }; /* copying too much is quicker than copying exactly */
    found->literals = from;
    found->literal_count = end - from;
    if (found->count == 0)
        return;
    uint8_t *to = found->gathered;
    for (const struct tb_repeat *repeat = found->list, *last = repeat + found->count; repeat < last;
         repeat++) {
        size_t count = repeat->literals;
        if (count <= STEP && end - from >= STEP)
            memcpy(to, from, STEP);
        else
            memcpy(to, from, count);
        to += count;
        from += count + repeat->length;
    }
    memcpy(to, from, end - from);
    found->literals = found->gathered;
    found->literal_count = to + (end - from) - found->gathered;
}

/* Keeps each bit that ends eight set bits. `before` holds the 64 that come before them. */
static inline uint64_t eighth_in_a_row(uint64_t bits, uint64_t before)
{
    _Static_assert(TB_SHORTEST_REPEAT == 8, "three doublings");
    for (int span = 1; span < 8; span *= 2) {
        bits &= bits << span | before >> (64 - span);
        before &= before << span;
    }
    return bits;
}

static size_t sample_runs(const uint8_t *data, size_t start, size_t end, size_t distance)
{
    enum { GAP = 13 * 64 }; /* meets every column of a tile */
    size_t count = 0;
    for (size_t at = start; at + 64 <= end; at += GAP)
        count += __builtin_popcountll(
            eighth_in_a_row(equal_bytes(data + at, data + at - distance, 64), 0));
    return count;
}

void TB_SIMD(tb_find_runs)(struct tb_repeats *found, const uint8_t *data, size_t start, size_t end,
                           size_t cell_size, size_t row_size)
{
    size_t second_row = start > row_size ? start : row_size;
    bool above = row_size < TB_REPEAT_WINDOW && sample_runs(data, second_row, end, row_size) >
                                                    sample_runs(data, second_row, end, cell_size);
    size_t distance = above ? row_size : cell_size, at = start > distance ? start : distance;

    uint32_t *edge = found->places; /* of each run: its eighth byte, then the one after its last */
    uint64_t before = 0, inside = 0;
    for (; at + 64 <= end; at += 64) {
        uint64_t equal = equal_bytes(data + at, data + at - distance, 64);
        uint64_t runs = eighth_in_a_row(equal, before), edges = runs ^ (runs << 1 | inside);
        before = equal;
        inside = runs >> 63;
        /* There are seldom more than two, and a branch on their number is hard to predict. */
        do
            for (int i = 0; i < 2; i++) {
                *edge = at + __builtin_ctzll(edges | 1ULL << 63);
                edge += edges != 0;
                edges &= edges - 1;
            }
        while (edges);
    }
    while (inside && at < end && data[at] == data[at - distance])
        at++;
    *edge = at;

    found->count = (edge + inside - found->places) / 2;
    for (size_t i = 0, done = start; i < found->count; i++) {
        size_t first = found->places[2 * i] - (TB_SHORTEST_REPEAT - 1);
        size_t after = found->places[2 * i + 1];
        found->list[i] = (struct tb_repeat){first - done, after - first, distance};
        done = after;
    }
    gather_literals(found, data + start, data + end);
}

enum { SHORTEST_PHRASE = 3, COMPARED = 32, GROUP = 16 };

static inline uint32_t word_at(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline uint32_t phrase_hash(const uint8_t *at)
{
    return (word_at(at) * 0x9E3779B1U + word_at(at + 4) * 0x85EBCA77U +
            word_at(at + 8) * 0xC2B2AE3DU) >>
           (32 - TB_PHRASE_HASH_BITS);
}

/* Up to COMPARED. */
static inline size_t equal_length(const uint8_t *a, const uint8_t *b)
{
    return (size_t)__builtin_ctzll(~equal_bytes(a, b, COMPARED));
}

/* Gives every word a candidate, and its length. Doing so only where a phrase may start would be
 * less work, but each step would then wait for the last. */
static void match_words(struct tb_repeats *found, const uint8_t *data, size_t first, size_t count)
{
    uint32_t *restrict earlier = found->places, *restrict latest = found->latest;
    uint8_t *restrict lengths = found->gathered;
    for (size_t i = 0; i < count; i++)
        earlier[i] = phrase_hash(data + first + 4 * i);
    for (size_t at = first; at < first + 4 * count;
         at += 4 * GROUP, earlier += GROUP, lengths += GROUP) {
        const uint8_t *words = data + at;
        if (!~(equal_bytes(words, words - 4, 64) & equal_bytes(words + 32, words + 28, 64))) {
            for (uint32_t i = 0; i < GROUP; i++)
                earlier[i] = at + 4 * i - 4;
            memset(lengths, COMPARED, GROUP);
            continue;
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < GROUP; i++) {
            size_t hash = earlier[i], from = earlier[i] = latest[hash];
            latest[hash] = at + 4 * i;
            lengths[i] = equal_length(words + 4 * i, data + from);
        }
    }
}

/* Makes each length one in words, or 0 where no phrase starts. */
static void rule_out(uint8_t *restrict lengths, const uint32_t *restrict earlier, uint32_t first,
                     uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        bool is_near = first + 4 * i - earlier[i] < TB_REPEAT_WINDOW;
        lengths[i] = (is_near & (lengths[i] >= 4 * SHORTEST_PHRASE)) ? lengths[i] / 4 : 0;
    }
}

/* The words of a phrase of which `length` are known to match. */
static inline size_t whole_length(const uint8_t *at, const uint8_t *from, size_t length,
                                  size_t room)
{
    for (size_t more = length; more == COMPARED / 4 && 4 * length + COMPARED <= room;
         length += more)
        more = equal_length(at + 4 * length, from + 4 * length) / 4;
    return length;
}

void TB_SIMD(tb_find_phrases)(struct tb_repeats *found, const uint8_t *data, size_t start,
                              size_t end)
{
    if (start == 0)
        memset(found->latest, 0, sizeof found->latest);
    size_t first = start > 4 ? start : 4, done = start;
    size_t count = end < first + COMPARED ? 0 : (end - first - COMPARED) / 4 / GROUP * GROUP;
    uint8_t *lengths = found->gathered;
    match_words(found, data, first, count);
    rule_out(lengths, found->places, first, count);
    const uint8_t *zeros = memset(lengths + count, 0, 64);
    struct tb_repeat *repeat = found->list;
    for (size_t group = 0, i = 0; group<count; group = i> group + 64 ? i : group + 64)
        for (uint64_t starts = ~equal_bytes(lengths + group, zeros, 64); starts;
             starts &= ~0ULL << (i - group)) {
            i = group + __builtin_ctzll(starts);
            size_t at = first + 4 * i, from = found->places[i];
            size_t length = whole_length(data + at, data + from, lengths[i], end - at);
            *repeat++ = (struct tb_repeat){at - done, 4 * length, at - from};
            done = at + 4 * length;
            if ((i += length) >= group + 64)
                break;
        }
    found->count = repeat - found->list;
    gather_literals(found, data + start, data + end);
}
