#include "source/trace.h"

#include <string.h>

static _Thread_local struct tb_trace *followed;

void tb_trace_follow(struct tb_trace *trace)
{
    if (trace)
        *trace = (struct tb_trace){.reads = trace->reads};
    followed = trace;
}

void tb_trace_spoil(void)
{
    if (followed)
        followed->spoilt = true;
}

static struct tb_traced_read *find_or_add(int source, struct tb_rect rect)
{
    if (!followed)
        return NULL;
    struct tb_traced_read *reads = followed->reads.data;
    for (size_t i = followed->count; i-- > 0;)
        if (reads[i].source == source && memcmp(&reads[i].rect, &rect, sizeof rect) == 0)
            return &reads[i];
    struct tb_error ignored;
    if (!(reads = tb_reserve(&followed->reads, (followed->count + 1) * sizeof *reads, &ignored))) {
        tb_trace_spoil();
        return NULL;
    }
    reads[followed->count] = (struct tb_traced_read){.source = source, .rect = rect};
    return &reads[followed->count++];
}

void tb_trace_read(int source, struct tb_rect rect)
{
    find_or_add(source, rect);
}

void tb_trace_range(int source, struct tb_rect rect, float lowest, float highest)
{
    struct tb_traced_read *read = find_or_add(source, rect);
    if (read) {
        read->lowest = lowest;
        read->highest = highest;
    }
}
