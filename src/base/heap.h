/* heap.h: a queue that gives its items back from the lowest key up. */
#ifndef TB_HEAP_H
#define TB_HEAP_H

#include "base/error.h"

#include <stdint.h>
#include <string.h>

struct tb_keyed {
    uint64_t key;
    int item;
};

/* Start from {0}, and free memory.data at the end. */
struct tb_heap {
    struct tb_buffer memory;
    size_t count;
};

bool tb_heap_add(struct tb_heap *heap, struct tb_keyed entry, struct tb_error *err);
struct tb_keyed tb_heap_take(struct tb_heap *heap); /* it must not be empty */

/* Keys that are in the order of the numbers. That of a float has 29 low bits of zero. */
static inline uint64_t tb_key_of_number(double number)
{
    uint64_t bits, sign = (uint64_t)1 << 63;
    memcpy(&bits, &number, sizeof bits);
    return bits & sign ? sign - (bits ^ sign) : sign + bits;
}

static inline double tb_number_of_key(uint64_t key)
{
    uint64_t sign = (uint64_t)1 << 63, bits = key & sign ? key - sign : (sign - key) | sign;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
