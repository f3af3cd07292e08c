/* tail.h: the levels from an atlas's last down to 1 x 1, for loaders that take only whole chains.
 * They mix blocks, and are there to be loaded rather than sampled. */
#ifndef TB_TAIL_H
#define TB_TAIL_H

#include "export/textures/spool.h"

/* Start from {0}, and close plain.file whatever happens. */
struct tb_tail {
    const struct tb_spool *head; /* the levels before the tail, in the format to write */
    struct tb_spool plain;       /* the atlas's last levels, as the map has them */
    uint32_t flags;              /* the bits of a texel that are flags */
};

int tb_full_chain_levels(int width, int height);

bool tb_tail_open(struct tb_tail *tail, const struct tb_spool *head, struct tb_error *err);

/* One level of the texture that holds these blocks, in rows with no padding. Free it. */
uint8_t *tb_tail_level(const struct tb_tail *tail, struct tb_rect blocks, int level,
                       struct tb_error *err);

#endif
