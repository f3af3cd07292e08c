/* Our zstd compressor, against libzstd's decoder. */
#include "format/zstd_grid.h"
#include "suites.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

/* Stretches of noise, of skewed values, of one cell, of the row above and of anything earlier. */
static void paint(uint8_t *bytes, struct tb_zstd_part grid, uint64_t *random)
{
    uint32_t kinds = 1 + next_random(random, 31), longest = 2U << next_random(random, 17);
    uint32_t values = 1 + next_random(random, 256), first = next_random(random, 256);
    for (size_t at = 0, cell = grid.cell_size; at < grid.size;) {
        uint32_t kind = next_random(random, 5);
        size_t length = cell * (1 + next_random(random, longest));
        size_t back = kind == 2   ? cell
                      : kind == 3 ? grid.row_size
                                  : cell * (1 + next_random(random, at / cell + 1));
        for (size_t end = TB_MIN(at + length, grid.size); kinds >> kind & 1 && at < end; at++)
            bytes[at] = kind == 1 ? __builtin_clz(next_random(random, UINT32_MAX) | 1)
                        : kind == 0 || back > at ? first + next_random(random, values)
                                                 : bytes[at - back];
    }
}

/* Each part is packed from memory of its own, so that a sanitizer sees any read beyond it. */
static size_t pack_in_parts(uint8_t *frame, struct tb_zstd_part grid, size_t part_size)
{
    struct tb_buffer scratch = {0};
    size_t stored = 0;
    for (struct tb_zstd_part part = grid; part.offset < grid.size; part.offset += part.size) {
        part.size = TB_MIN(part_size, grid.size - part.offset);
        void *own = malloc(part.size);
        part.bytes = memcpy(own, (const uint8_t *)grid.bytes + part.offset, part.size);
        size_t size = tb_zstd_pack(frame + stored, part, &scratch, &(struct tb_error){0});
        ck_assert(size > 0 && size <= tb_zstd_bound(part.size));
        stored += size;
        free(own);
    }
    free(scratch.data);
    return stored;
}

/* In small steps, since only then does the decoder forget what lies beyond the frame's window. */
static void unpack(void *back, size_t size, const void *frame, size_t stored)
{
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    ZSTD_inBuffer in = {frame, stored, 0};
    ZSTD_outBuffer out = {back, 0, 0};
    for (size_t left = 1; left > 0;) {
        ck_assert(out.size < size || in.pos < stored);
        out.size = TB_MIN(out.pos + 50000, size);
        left = ZSTD_decompressStream(unpacker, &out, &in);
        ck_assert_msg(!ZSTD_isError(left), "%s", ZSTD_getErrorName(left));
    }
    ck_assert(in.pos == stored && out.pos == size);
    ZSTD_freeDCtx(unpacker);
}

START_TEST(libzstd_reads_one_frame_from_any_instruction_set)
{
    uint64_t random = _i;
    size_t cell = 1 << _i % 3, row = cell * (1 + next_random(&random, _i < 60 ? 12 : 1500));
    size_t rows = 1 + next_random(&random, _i < 60 ? 12 : 300), size = rows * row;
    size_t part_size = row * (_i % 2 ? rows : 1 + next_random(&random, rows));
    size_t room = (size / part_size + 1) * tb_zstd_bound(part_size);
    uint8_t *bytes = calloc(size, 1), *back = malloc(size), *frames = malloc(2 * room);
    struct tb_zstd_part grid = {bytes, size, row, cell, .frame_size = size};
    paint(bytes, grid, &random);
    size_t stored = pack_in_parts(frames, grid, part_size);
    ck_assert_uint_eq(ZSTD_getFrameContentSize(frames, stored), size);
    unpack(back, size, frames, stored);
    ck_assert(memcmp(back, bytes, size) == 0);
    for (enum tb_isa isa = TB_ISA_BASELINE; isa <= TB_ISA_AVX512; isa++) {
        tb_isa_limit(isa);
        ck_assert_uint_eq(pack_in_parts(frames + room, grid, part_size), stored);
        ck_assert(memcmp(frames + room, frames, stored) == 0);
    }
    free(bytes);
    free(back);
    free(frames);
}
END_TEST

START_TEST(each_kind_of_repeat_shrinks)
{
    enum { ROW = 1024, SIZE = 256 * ROW };
    static uint8_t bytes[SIZE], frame[SIZE + 64];
    const struct {
        size_t cell, back, fresh, most; /* of each row, `fresh` bytes are new */
        uint32_t values;
    } cases[] = {
        {1, 1, 10, SIZE / 50, 256},   {2, 2, 10, SIZE / 50, 256},
        {2, ROW, 10, SIZE / 40, 256}, {4, 3 * ROW + 40, 12, SIZE / 15, 256},
        {1, 0, ROW, SIZE * 0.56, 16},
    };
    uint64_t random = 1;
    for (size_t at = 0; at < SIZE; at++)
        bytes[at] = at % ROW < cases[_i].fresh || at < cases[_i].back
                        ? next_random(&random, cases[_i].values)
                        : bytes[at - cases[_i].back];
    struct tb_zstd_part grid = {bytes, SIZE, ROW, cases[_i].cell, .frame_size = SIZE};
    ck_assert_uint_le(pack_in_parts(frame, grid, SIZE), cases[_i].most);
}
END_TEST

void add_zstd_tests(Suite *suite)
{
    TCase *tests = tcase_create("zstd");
    tcase_add_loop_test(tests, libzstd_reads_one_frame_from_any_instruction_set, 0, 400);
    tcase_add_loop_test(tests, each_kind_of_repeat_shrinks, 0, 5);
    suite_add_tcase(suite, tests);
}
