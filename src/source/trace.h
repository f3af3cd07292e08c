/* trace.h: which parts of which sources one tile was made from.
 *
 * The reads are noted as they happen, on the thread that makes the tile, so the list is right
 * through any mosaic, warp or filter. While no trace is followed, these functions do nothing. */
#ifndef TB_TRACE_H
#define TB_TRACE_H

#include "base/error.h"
#include "base/grid.h"

#include <stdint.h>

enum { TB_THE_TILE_ITSELF = 0 };

/* It has no padding, and is saved as it is. */
struct tb_traced_read {
    uint64_t fingerprint; /* of what was there */
    uint32_t tile;
    int32_t source; /* a raster's trace_number, or TB_THE_TILE_ITSELF */
    struct tb_rect rect;
    float lowest, highest; /* where someone has said */
};

/* Start from {0}, and free reads.data at the end. */
struct tb_trace {
    struct tb_buffer reads;
    size_t count;
    bool spoilt;
};

/* Empties the trace, and sends this thread's reads to it. NULL stops that. */
void tb_trace_follow(struct tb_trace *trace);

void tb_trace_read(int source, struct tb_rect rect);
void tb_trace_range(int source, struct tb_rect rect, float lowest, float highest);

/* The tile adds to a warning or a count, so it must be made again to get that right. */
void tb_trace_spoil(void);

#endif
