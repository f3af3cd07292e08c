#include "base/os/search.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

const char *tb_find_in_any_case(const char *text, const char *wanted)
{
    return strcasestr(text, wanted);
}

const void *tb_find_bytes(const void *data, size_t size, const void *wanted, size_t wanted_size)
{
    return memmem(data, size, wanted, wanted_size);
}

bool tb_matches_wildcard(const char *text, const char *wildcard)
{
    return fnmatch(wildcard, text, 0) == 0;
}

void tb_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context)
{
    qsort_r(items, count, size, compare, context);
}
