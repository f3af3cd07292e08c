#include "format/zstd_grid.h"

#include "base/grid.h"
#include "kernels/entropy.h"

enum { MOST_FRAME_HEADER = 14, BLOCK_HEADER = 3, RAW_BLOCK = 0, COMPRESSED_BLOCK = 2 };

struct workshop {
    struct tb_repeats repeats;
    uint8_t coded[TB_MOST_CODED];
};

size_t tb_zstd_bound(size_t size)
{
    return MOST_FRAME_HEADER + size + (size / TB_MOST_SEARCHED + 1) * BLOCK_HEADER;
}

static uint8_t *put(uint8_t *to, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(to, bytes, size) + size;
}

static uint8_t *put_number(uint8_t *to, uint64_t number, size_t size)
{
    return put(to, &number, size);
}

static uint8_t *put_frame_header(uint8_t *to, uint64_t size)
{
    bool is_long = size > UINT32_MAX;
    to = put_number(to, 0xFD2FB528, 4);
    *to++ = (is_long ? 3 : 2) << 6;
    *to++ = (tb_highest_bit(TB_REPEAT_WINDOW) - 10) << 3;
    return put_number(to, size, is_long ? 8 : 4);
}

/* Whatever would shrink by less than a 32nd is stored as it is, which is quicker to read. */
static uint8_t *put_block(uint8_t *to, struct workshop *shop, const uint8_t *bytes, size_t size,
                          bool last)
{
    enum { RAW_LITERALS_HEADER = 3, RAW_AND_LONG = 3 << 2 };
    struct tb_repeats *repeats = &shop->repeats;
    uint8_t *end = shop->coded;
    TB_BEST(tb_code_literals, &end, repeats->literals, repeats->literal_count);
    size_t raw = end > shop->coded ? 0 : RAW_LITERALS_HEADER + repeats->literal_count;
    size_t most = size - size / 32;
    if (raw < most)
        TB_BEST(tb_code_repeats, &end, repeats);
    size_t coded = end - shop->coded;
    if (raw + coded >= most)
        return put(put_number(to, last | RAW_BLOCK << 1 | size << 3, BLOCK_HEADER), bytes, size);
    to = put_number(to, last | COMPRESSED_BLOCK << 1 | (raw + coded) << 3, BLOCK_HEADER);
    if (raw > 0)
        to = put(put_number(to, RAW_AND_LONG | repeats->literal_count << 4, RAW_LITERALS_HEADER),
                 repeats->literals, repeats->literal_count);
    return put(to, shop->coded, coded);
}

size_t tb_zstd_pack(uint8_t *to, struct tb_zstd_part part, struct tb_buffer *scratch,
                    struct tb_error *err)
{
    struct workshop *shop = tb_reserve(scratch, sizeof *shop, err);
    if (!shop)
        return 0;
    uint8_t *next = part.offset == 0 ? put_frame_header(to, part.frame_size) : to;
    for (size_t start = 0, end; start < part.size; start = end) {
        end = TB_MIN(start + TB_MOST_SEARCHED, part.size);
        if (part.cell_size == 4)
            TB_BEST(tb_find_phrases, &shop->repeats, part.bytes, start, end);
        else
            TB_BEST(tb_find_runs, &shop->repeats, part.bytes, start, end, part.cell_size,
                    part.row_size);
        next = put_block(next, shop, (const uint8_t *)part.bytes + start, end - start,
                         part.offset + end == part.frame_size);
    }
    return next - to;
}
