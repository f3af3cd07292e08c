/* bc4.h: BC4 blocks of 4 x 4 texels. A BC5 block is two of them, red then green. */
#ifndef TB_BC4_H
#define TB_BC4_H

#include "base/grid.h"

#include <stdint.h>

enum { TB_BC4_BYTES = 8 };

/* One channel of an image: texel (x, y) is first[y * pitch + x * step]. */
struct tb_channel {
    const uint8_t *first;
    ptrdiff_t step, pitch;
};

/* Encodes the block at x, y with the lowest and highest texels of `span`, which holds the block,
 * as its ends. Equal texels in blocks of one span therefore decode alike on any hardware. */
void tb_bc4_encode(uint8_t block[TB_BC4_BYTES], struct tb_channel channel, int x, int y,
                   struct tb_rect span);

#endif
