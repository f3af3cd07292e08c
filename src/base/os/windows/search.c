#include "base/os/search.h"

#include <stdlib.h>
#include <string.h>

const char *tb_find_in_any_case(const char *text, const char *wanted)
{
    size_t length = strlen(wanted);
    for (; _strnicmp(text, wanted, length) != 0; text++)
        if (!*text)
            return NULL;
    return text;
}

const void *tb_find_bytes(const void *data, size_t size, const void *wanted, size_t wanted_size)
{
    for (const char *at = data; size >= wanted_size; at++, size--) {
        if (wanted_size == 0 ||
            (*at == *(const char *)wanted && memcmp(at, wanted, wanted_size) == 0))
            return at;
    }
    return NULL;
}

static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xC0) == 0x80);
    return text;
}

bool tb_matches_wildcard(const char *text, const char *wildcard)
{
    const char *after_star = NULL, *star_ends = NULL;
    while (*text) {
        if (*wildcard == '*') {
            after_star = ++wildcard;
            star_ends = text;
        } else if (*wildcard == '?' || *wildcard == *text) {
            text = *wildcard++ == '?' ? next_character(text) : text + 1;
        } else if (after_star) {
            wildcard = after_star;
            text = star_ends = next_character(star_ends);
        } else {
            return false;
        }
    }
    return !wildcard[strspn(wildcard, "*")];
}

struct sorting {
    size_t size;
    int (*compare)(const void *a, const void *b, void *context);
    void *context;
    char *spare; /* for half of the items */
};

static void merge_sort(const struct sorting *sorting, char *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorting->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    merge_sort(sorting, items, half);
    merge_sort(sorting, right, count - half);
    char *left = memcpy(sorting->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end; items += size) {
        bool from_right = right < end && sorting->compare(left, right, sorting->context) > 0;
        memcpy(items, from_right ? right : left, size);
        *(from_right ? &right : &left) += size;
    }
}

static int compare_in_context(void *context, const void *a, const void *b)
{
    const struct sorting *sorting = context;
    return sorting->compare(a, b, sorting->context);
}

void tb_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context)
{
    struct sorting sorting = {size, compare, context, malloc(count / 2 * size + 1)};
    if (sorting.spare)
        merge_sort(&sorting, items, count);
    else
        qsort_s(items, count, size, compare_in_context, &sorting);
    free(sorting.spare);
}

static int compare_plainly(const void *a, const void *b, void *compare)
{
    return (*(int (**)(const void *, const void *))compare)(a, b);
}

/* In place of the C library's, which leaves equal items in another order than glibc's does. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its names are reserved */
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    tb_sort(items, count, size, compare_plainly, &compare);
}
