/* A zstd block's literals in Huffman codes (RFC 8878, 4.2). */
#include "kernels/entropy.h"

enum {
    SYMBOLS = 256,
    LONGEST_CODE = 11,
    WHOLE = 1 << LONGEST_CODE, /* the room for all codes; one of n bits takes WHOLE >> n */
    FEWEST_LITERALS = 256,
    SAMPLES = 3000,
};

struct code_book {
    uint16_t codes[SYMBOLS];
    uint8_t lengths[SYMBOLS];
};

/* The power of two at or below a symbol's due: a float with its fraction cleared. */
static inline uint32_t room_for(float due)
{
    due = due < 1 ? 1 : due > WHOLE / 2.0F ? WHOLE / 2.0F : due;
    uint32_t bits;
    memcpy(&bits, &due, sizeof bits);
    bits &= 0xFF800000U;
    memcpy(&due, &bits, sizeof bits);
    return (uint32_t)(int32_t)due;
}

static uint32_t share_room(uint32_t *rooms, const int32_t *counts, float scale)
{
    uint32_t taken = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        taken += rooms[symbol] = room_for((float)counts[symbol] * scale);
    return taken;
}

/* Scales the counts up as far as their codes fit, which needs no sorting. The counts are of a
 * sample, so every symbol gets a code. */
static void choose_lengths(uint8_t *lengths, const int32_t *counts, size_t total)
{
    uint32_t rooms[SYMBOLS];
    float scale = 0, step = 4.0F * WHOLE / (float)total;
    for (int i = 0; i < 9; i++, step /= 2)
        scale += share_room(rooms, counts, scale + step) <= WHOLE ? step : 0;
    uint32_t left = WHOLE - share_room(rooms, counts, scale);
    /* What is left must all go, and goes first to those that nearly had more. */
    for (float bonus = 1.05F; left > 0; bonus *= bonus)
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            if (rooms[symbol] <= left &&
                room_for(((float)counts[symbol] * scale + 0.01F) * bonus) > rooms[symbol]) {
                left -= rooms[symbol];
                rooms[symbol] *= 2;
            }
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        lengths[symbol] = LONGEST_CODE - tb_highest_bit(rooms[symbol]);
}

/* Codes count up from the longest. Gives its length. */
static uint32_t number_codes(struct code_book *book)
{
    uint32_t of_length[LONGEST_CODE + 1] = {0}, next[LONGEST_CODE + 1] = {0}, longest = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        of_length[book->lengths[symbol]]++;
        longest = book->lengths[symbol] > longest ? book->lengths[symbol] : longest;
    }
    for (int length = LONGEST_CODE; length > 0; length--)
        next[length - 1] = (next[length] + of_length[length]) / 2;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        book->codes[symbol] = next[book->lengths[symbol]]++;
    return longest;
}

/* The weights of all symbols but the last, by two states in turn. NULL if they take too much. */
static uint8_t *describe_codes(uint8_t *to, const uint8_t *lengths, uint32_t longest)
{
    uint32_t counts[TB_FSE_SYMBOLS] = {0}, states[2];
    for (int symbol = 0; symbol < SYMBOLS - 1; symbol++)
        counts[longest + 1 - lengths[symbol]]++;
    struct tb_fse fse;
    struct tb_bit_writer writer = {tb_fse_make(&fse, counts, 6, to + 1), 0, 0};
    for (int symbol = SYMBOLS - 2; symbol >= 0; symbol--) {
        uint32_t weight = longest + 1 - lengths[symbol], *state = &states[symbol % 2];
        *state = symbol >= SYMBOLS - 3 ? tb_fse_start(&fse, weight)
                                       : tb_fse_put(&writer, &fse, *state, weight);
        tb_flush_bits(&writer);
    }
    tb_fse_end(&writer, &fse, states[1]);
    tb_fse_end(&writer, &fse, states[0]);
    uint8_t *end = tb_end_marked_bits(&writer);
    *to = end - (to + 1);
    return end - (to + 1) < 128 ? end : NULL;
}

static uint8_t *code_stream(uint8_t *to, const struct code_book *book, const uint8_t *from,
                            size_t count)
{
    enum { AT_ONCE = 56 / LONGEST_CODE };
    struct tb_bit_writer writer = {to, 0, 0};
    for (; count % AT_ONCE; count--)
        tb_put_bits(&writer, book->codes[from[count - 1]], book->lengths[from[count - 1]]);
    for (const uint8_t *at = from + count; at > from;) {
        /* Joined apart from the writer, so that one group need not wait for the last. */
        uint64_t bits = 0, length = 0;
        at -= AT_ONCE;
        for (int i = 0; i < AT_ONCE; i++) {
            bits = bits << book->lengths[at[i]] | book->codes[at[i]];
            length += book->lengths[at[i]];
        }
        tb_flush_bits(&writer);
        tb_put_bits(&writer, bits, length);
    }
    return tb_end_marked_bits(&writer);
}

void TB_SIMD(tb_code_literals)(uint8_t **to, const uint8_t *literals, size_t count)
{
    enum { HEADER_SIZE = 5, COMPRESSED_IN_FOUR_LONG_STREAMS = 2 | 3 << 2 };
    if (count < FEWEST_LITERALS)
        return;
    int32_t counts[SYMBOLS] = {0};
    size_t sampled = 0, bits = 0;
    for (size_t i = 0, gap = count / SAMPLES | 1; i < count; i += gap, sampled++)
        counts[literals[i]]++;
    struct code_book book;
    choose_lengths(book.lengths, counts, sampled);
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        bits += (size_t)counts[symbol] * book.lengths[symbol];
    if (bits > 7 * sampled) /* less than an eighth is not worth the time, now or when it is read */
        return;

    uint8_t *sizes = describe_codes(*to + HEADER_SIZE, book.lengths, number_codes(&book));
    if (!sizes)
        return;
    uint8_t *end = sizes + 6;
    for (size_t stream = 0, each = (count + 3) / 4; stream < 4; stream++) {
        uint8_t *start = end;
        end = code_stream(start, &book, literals + stream * each,
                          stream < 3 ? each : count - 3 * each);
        if (stream < 3)
            memcpy(sizes + 2 * stream, &(uint16_t){end - start}, 2);
    }
    if ((size_t)(end - *to) >= count)
        return;
    uint64_t header =
        COMPRESSED_IN_FOUR_LONG_STREAMS | count << 4 | (uint64_t)(end - *to - HEADER_SIZE) << 22;
    memcpy(*to, &header, HEADER_SIZE);
    *to = end;
}
