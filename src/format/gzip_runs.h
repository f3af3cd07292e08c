/* gzip_runs.h: gzip for what a predictor leaves of terrain, which is noise and runs. Searching that
 * for matches, as libraries do, takes three times as long and gives more bytes. */
#ifndef TB_GZIP_RUNS_H
#define TB_GZIP_RUNS_H

#include <stddef.h>
#include <stdint.h>

static inline size_t tb_gzip_runs_bound(size_t size)
{
    return 2 * size + 256;
}

/* Writes one member of at least one byte, and gives its size. Each `plane` of bytes gets a code of
 * its own. */
size_t tb_gzip_runs(uint8_t *out, const uint8_t *bytes, size_t size, size_t plane);

#endif
