#include "base/os/search.h"

#include <fnmatch.h>
#include <regex.h>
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

bool tb_find_pattern(const char *text, const char *pattern,
                     struct tb_match matches[TB_MOST_MATCHES])
{
    regex_t compiled;
    regmatch_t at[TB_MOST_MATCHES];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return false;
    bool found = regexec(&compiled, text, TB_MOST_MATCHES, at, 0) == 0;
    regfree(&compiled);
    for (int i = 0; found && i < TB_MOST_MATCHES; i++)
        matches[i] = (struct tb_match){at[i].rm_so, at[i].rm_eo};
    return found;
}

void tb_sort(void *items, size_t count, size_t size,
             int (*compare)(const void *a, const void *b, void *context), void *context)
{
    qsort_r(items, count, size, compare, context);
}
