/* Our gzip encoder, against zlib's decoder. */
#include "format/gzip_runs.h"
#include "suites.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

START_TEST(zlib_inflates_what_was_packed)
{
    uint64_t random = _i;
    size_t size = _i < 20 ? 1 + (size_t)_i : 1 + next_random(&random, 100000);
    uint8_t *bytes = malloc(size), *packed = malloc(tb_gzip_runs_bound(size)), *back = malloc(size);
    /* Noise, runs of every length, and counts so skewed that the longest codes must be cut. */
    for (size_t at = 0; at < size;) {
        uint32_t value = _i % 2 ? next_random(&random, 256)
                                : (uint32_t)__builtin_clz(next_random(&random, UINT32_MAX) | 1);
        size_t length = _i % 3 ? 1 : 1 + next_random(&random, 600);
        length = TB_MIN(length, size - at);
        memset(bytes + at, (int)value, length);
        at += length;
    }
    size_t stored = tb_gzip_runs(packed, bytes, size, 1 + next_random(&random, 50000));
    ck_assert_uint_le(stored, size + size / 8 + 1024); /* as much as the reader takes */
    z_stream stream = {.next_in = packed, .avail_in = stored, .next_out = back, .avail_out = size};
    ck_assert_int_eq(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
    ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
    ck_assert_uint_eq(stream.avail_in + stream.avail_out, 0);
    ck_assert_mem_eq(back, bytes, size);
    inflateEnd(&stream);
    free(bytes);
    free(packed);
    free(back);
}
END_TEST

void add_gzip_tests(Suite *suite)
{
    TCase *tests = tcase_create("gzip");
    tcase_add_loop_test(tests, zlib_inflates_what_was_packed, 0, 120);
    suite_add_tcase(suite, tests);
}
