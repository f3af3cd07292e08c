/* A zstd block's repeats, which the format calls sequences (RFC 8878, 3.1.1.3.2). */
#include "kernels/entropy.h"

enum { LITERALS, OFFSET, LENGTH, FIELDS, SHORTEST_LENGTH = 3, LISTED = 128 };

/* A number is a code, and then so many of its lowest bits. The smallest are bare codes. */
enum { BARE_LITERALS = 16, BARE_LENGTHS = 32 };
static const uint8_t literal_bits[] = {
    [BARE_LITERALS] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const uint8_t length_bits[] = {
    [BARE_LENGTHS] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

static void list_codes(uint8_t *codes, const uint8_t *bits)
{
    for (uint32_t value = 0, code = 0; value < LISTED; value++) {
        codes[value] = code;
        code += (value + 1) % (1U << bits[code]) == 0;
    }
}

/* From LISTED on, each code covers a power of two. */
static inline uint32_t code_of(const uint8_t *codes, uint32_t value)
{
    return __builtin_expect(value < LISTED, 1)
               ? codes[value]
               : codes[LISTED - 1] + tb_highest_bit(value / (LISTED / 2));
}

static inline void put_lowest(struct tb_bit_writer *writer, uint32_t value, uint32_t count)
{
    tb_put_bits(writer, value & ((1U << count) - 1), count);
}

/* Notes each repeat's codes, and makes its numbers those that the format stores. */
static void find_codes(struct tb_repeats *repeats, uint8_t (*codes)[4],
                       uint32_t (*counts)[TB_FSE_SYMBOLS])
{
    enum { SAME_AS_LAST = 1, FIRST_DISTANCE = 3 };
    uint8_t literal_codes[LISTED], length_codes[LISTED];
    list_codes(literal_codes, literal_bits);
    list_codes(length_codes, length_bits);
    uint32_t last = 0;
    for (size_t i = 0, count = repeats->count; i < count; i++) {
        struct tb_repeat own = repeats->list[i];
        uint32_t same = (own.distance == last) & (own.literals > 0);
        last = own.distance;
        own.distance = ((own.distance + FIRST_DISTANCE) & (same - 1)) | same * SAME_AS_LAST;
        own.length -= SHORTEST_LENGTH;
        repeats->list[i] = own;
        counts[LITERALS][codes[i][LITERALS] = code_of(literal_codes, own.literals)]++;
        counts[OFFSET][codes[i][OFFSET] = tb_highest_bit(own.distance)]++;
        counts[LENGTH][codes[i][LENGTH] = code_of(length_codes, own.length)]++;
    }
}

void TB_SIMD(tb_code_repeats)(uint8_t **to, struct tb_repeats *repeats)
{
    enum { ALL_TABLES_DESCRIBED = 2 << 6 | 2 << 4 | 2 << 2 };
    size_t count = repeats->count;
    uint8_t *next = *to, (*codes)[4] = (void *)repeats->places;
    if (count >= 128)
        *next++ = 128 + (count >> 8);
    *next++ = count & 255;
    *to = next;
    if (count == 0)
        return;
    *next++ = ALL_TABLES_DESCRIBED;

    uint32_t counts[FIELDS][TB_FSE_SYMBOLS] = {0}, states[FIELDS];
    struct tb_fse tables[FIELDS];
    find_codes(repeats, codes, counts);
    for (int field = 0; field < FIELDS; field++) {
        next = tb_fse_make(&tables[field], counts[field], count < 1024 ? 6 : TB_FSE_MOST_LOG, next);
        states[field] = tb_fse_start(&tables[field], codes[count - 1][field]);
    }
    struct tb_bit_writer writer = {next, 0, 0};
    for (size_t i = count - 1;;) {
        struct tb_repeat own = repeats->list[i];
        if (__builtin_expect(own.literals >= BARE_LITERALS || own.length >= BARE_LENGTHS, 0)) {
            put_lowest(&writer, own.literals, literal_bits[codes[i][LITERALS]]);
            tb_flush_bits(&writer);
            put_lowest(&writer, own.length, length_bits[codes[i][LENGTH]]);
        }
        put_lowest(&writer, own.distance, codes[i][OFFSET]);
        tb_flush_bits(&writer);
        if (i-- == 0)
            break;
        states[OFFSET] = tb_fse_put(&writer, &tables[OFFSET], states[OFFSET], codes[i][OFFSET]);
        states[LENGTH] = tb_fse_put(&writer, &tables[LENGTH], states[LENGTH], codes[i][LENGTH]);
        states[LITERALS] =
            tb_fse_put(&writer, &tables[LITERALS], states[LITERALS], codes[i][LITERALS]);
    }
    for (int field = FIELDS - 1; field >= 0; field--)
        tb_fse_end(&writer, &tables[field], states[field]);
    *to = tb_end_marked_bits(&writer);
}
