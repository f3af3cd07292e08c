/* repeats.h: finding what a grid's bytes repeat, for a compressor.
 *
 * Terrain repeats in few ways, so looking only for those is several times as fast as a general
 * search. Both searches take bytes `start` to `end` of `data`, and may look back to its first. */
#ifndef TB_REPEATS_H
#define TB_REPEATS_H

#include "kernels/isa.h"

#include <stddef.h>
#include <stdint.h>

enum {
    TB_MOST_SEARCHED = 1 << 17, /* bytes in one search */
    TB_SHORTEST_REPEAT = 8,
    TB_REPEAT_WINDOW = 1 << 19, /* every distance is less */
    TB_PHRASE_HASH_BITS = 13,
};

/* So many literals, then `length` bytes that are the same as those `distance` before them. */
struct tb_repeat {
    uint32_t literals, length, distance;
};

struct tb_repeats {
    size_t count, literal_count;
    const uint8_t *literals; /* all that is in no repeat: `gathered`, or else the data itself */
    struct tb_repeat list[TB_MOST_SEARCHED / TB_SHORTEST_REPEAT + 1];
    uint8_t gathered[TB_MOST_SEARCHED + 64];
    uint32_t places[TB_MOST_SEARCHED / 4 + 2]; /* scratch */
    uint32_t latest[1 << TB_PHRASE_HASH_BITS]; /* where each phrase was last seen */
};

/* Stretches that equal the cells on their left, or else those above, whichever are commoner. */
TB_DECLARE_SIMD(tb_find_runs, struct tb_repeats *found, const uint8_t *data, size_t start,
                size_t end, size_t cell_size, size_t row_size);

/* Phrases: three or more 32-bit words that came before. Search a grid's parts in order, from its
 * start. */
TB_DECLARE_SIMD(tb_find_phrases, struct tb_repeats *found, const uint8_t *data, size_t start,
                size_t end);

#endif
