#include "format/bc4.h"

#include <string.h>

void tb_bc4_encode(uint8_t block[TB_BC4_BYTES], struct tb_channel channel, int x, int y,
                   struct tb_rect span)
{
    /* The codes of the eight values, from the lowest up. */
    static const uint64_t codes[] = {1, 7, 6, 5, 4, 3, 2, 0};
    int low = 255, high = 0;
    for (int row = span.y; row < span.y + span.height; row++)
        for (int column = span.x; column < span.x + span.width; column++) {
            int value = channel.first[row * channel.pitch + column * channel.step];
            low = TB_MIN(low, value);
            high = TB_MAX(high, value);
        }
    uint64_t bits = high | low << 8;
    for (int i = 0; high > low && i < 16; i++) {
        int value = channel.first[(y + i / 4) * channel.pitch + (x + i % 4) * channel.step];
        bits |= codes[(14 * (value - low) + high - low) / (2 * (high - low))] << (16 + 3 * i);
    }
    memcpy(block, &bits, TB_BC4_BYTES);
}
