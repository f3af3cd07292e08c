/* search.h: the searching and sorting that systems offer, and standard C does not. */
#ifndef TB_OS_SEARCH_H
#define TB_OS_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* Where `wanted` first stands, or NULL. */
const char *tb_find_in_any_case(const char *text, const char *wanted);
const void *tb_find_bytes(const void *data, size_t size, const void *wanted, size_t wanted_size);

/* With * and ? as a shell has them, except that they take slashes too. */
bool tb_matches_wildcard(const char *text, const char *wildcard);

/* Equal items keep their order. */
void tb_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context);

#endif
