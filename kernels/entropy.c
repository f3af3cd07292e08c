/* Tables of finite state entropy (RFC 8878, 4.1). */
#include "kernels/entropy.h"

/* Turns counts into rows of the table. */
static void share_rows(uint32_t *counts, uint32_t rows)
{
    uint32_t total = 0, present = 0, commonest = 0, given = 0;
    for (uint32_t symbol = 0; symbol < TB_FSE_SYMBOLS; symbol++) {
        total += counts[symbol];
        present += counts[symbol] > 0;
        commonest = counts[symbol] > counts[commonest] ? symbol : commonest;
    }
    for (uint32_t symbol = 0; symbol < TB_FSE_SYMBOLS; symbol++)
        if (counts[symbol] > 0)
            given += counts[symbol] = 1 + counts[symbol] * (rows - present) / total;
    counts[commonest] += rows - given;
    if (present == 1) { /* the format wants two */
        counts[commonest]--;
        counts[!commonest]++;
    }
}

static uint8_t *describe(const uint32_t *rows, uint32_t log, uint8_t *to)
{
    struct tb_bit_writer writer = {to, 0, 0};
    tb_put_bits(&writer, log - 5, 4);
    for (uint32_t left = 1U << log; left > 0; left -= *rows++) {
        uint32_t value = *rows + 1, bits = tb_highest_bit(left + 1) + 1;
        uint32_t short_values = (1U << bits) - 1 - (left + 1);
        tb_put_bits(&writer, value + (value >> (bits - 1) ? short_values : 0),
                    bits - (value < short_values));
        if (*rows == 0) {
            uint32_t absent = 0;
            for (; rows[1] == 0; rows++)
                absent++;
            for (; absent >= 3; absent -= 3)
                tb_put_bits(&writer, 3, 2);
            tb_put_bits(&writer, absent, 2);
        }
        tb_flush_bits(&writer);
    }
    return tb_end_bits(&writer);
}

uint8_t *tb_fse_make(struct tb_fse *fse, uint32_t counts[TB_FSE_SYMBOLS], uint32_t log, uint8_t *to)
{
    uint32_t size = 1U << log, next[TB_FSE_SYMBOLS];
    uint8_t symbol_of[1 << TB_FSE_MOST_LOG] = {0};
    share_rows(counts, size);
    fse->log = log;
    for (uint32_t symbol = 0, first = 0, row = 0; symbol < TB_FSE_SYMBOLS; symbol++) {
        uint32_t rows = counts[symbol], most_bits = rows > 1 ? log - tb_highest_bit(rows - 1) : log;
        fse->symbols[symbol] = (struct tb_fse_symbol){(most_bits << 16) - (rows << most_bits),
                                                      (int32_t)first - (int32_t)rows};
        next[symbol] = first;
        for (first += rows; rows > 0; rows--, row = (row + size / 2 + size / 8 + 3) & (size - 1))
            symbol_of[row] = symbol;
    }
    for (uint32_t row = 0; row < size; row++)
        fse->states[next[symbol_of[row]]++] = size + row;
    return describe(counts, log, to);
}
