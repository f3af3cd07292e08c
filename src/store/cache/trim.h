/* trim.h: how much a cache holds, and making that less. Builds may use it meanwhile. Only files
 * that are named as entries or drafts are counted, or ever removed. */
#ifndef TB_CACHE_TRIM_H
#define TB_CACHE_TRIM_H

#include "base/error.h"

#include <stdint.h>

struct tb_cache_amount {
    size_t entries;
    uint64_t bytes;
};

struct tb_cache_census {
    struct tb_cache_amount kept, removed;
    double days_unused; /* of the kept entry that has waited longest */
};

/* Removes the entries that were used longest ago, until at most `most_bytes` remain; and what
 * killed processes left. With UINT64_MAX it changes nothing. */
bool tb_trim_cache(const char *folder, uint64_t most_bytes, struct tb_cache_census *census,
                   struct tb_error *err);

#endif
