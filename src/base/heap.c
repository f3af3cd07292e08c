#include "base/heap.h"

bool tb_heap_add(struct tb_heap *heap, struct tb_keyed entry, struct tb_error *err)
{
    struct tb_keyed *entries = tb_reserve(&heap->memory, (heap->count + 1) * sizeof entry, err);
    if (!entries)
        return false;
    size_t at = heap->count++;
    for (; at > 0 && entries[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
        entries[at] = entries[(at - 1) / 2];
    entries[at] = entry;
    return true;
}

struct tb_keyed tb_heap_take(struct tb_heap *heap)
{
    struct tb_keyed *entries = heap->memory.data, lowest = *entries, last = entries[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= last.key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return lowest;
}
