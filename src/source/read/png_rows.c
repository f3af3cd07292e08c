#include "source/read/png_rows.h"

#include "base/threads.h"
#include "kernels/png_filters.h"

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { INPUT_SIZE = 1 << 16, CRC_SIZE = 4, MOST_BATCH = 1 << 19, WORTH_A_THREAD = 1 << 17 };

struct tb_png_rows {
    const struct tb_file *file;
    size_t row_size, pixel_size, batch_rows;
    int jobs;
    uint8_t *batch, *row, *above;
    size_t taken; /* of the batch's rows */

    /* These belong to the chore while it runs. */
    struct tb_chore inflating;
    uint8_t *next_batch;
    size_t rows_left;
    struct tb_error failure;
    z_stream inflater;
    uint64_t position, chunk_left;
    uint32_t crc;
    uint8_t input[INPUT_SIZE + CRC_SIZE];

    uint8_t memory[];
};

bool tb_png_is_damaged(const struct tb_file *file, const char *cause, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT, "%s: truncated or damaged PNG (%s)", file->path.text, cause);
}

static bool take(struct tb_png_rows *rows, void *bytes, size_t size)
{
    rows->position += size;
    return tb_file_read(rows->file, rows->position - size, bytes, size, &rows->failure);
}

/* Reads on in the IDAT chunks. Each is checked as soon as the last of it is read. */
static bool read_input(struct tb_png_rows *rows)
{
    uint8_t head[8];
    if (rows->chunk_left == 0) {
        if (!take(rows, head, sizeof head))
            return false;
        if (memcmp(head + 4, "IDAT", 4) != 0)
            return tb_png_is_damaged(rows->file, "not enough image data", &rows->failure);
        rows->chunk_left = png_get_uint_32(head);
        rows->crc = libdeflate_crc32(0, head + 4, 4);
    }
    size_t size = TB_MIN(rows->chunk_left, INPUT_SIZE);
    rows->chunk_left -= size;
    if (!take(rows, rows->input, size + (rows->chunk_left == 0 ? CRC_SIZE : 0)))
        return false;
    rows->crc = libdeflate_crc32(rows->crc, rows->input, size);
    rows->inflater.next_in = rows->input;
    rows->inflater.avail_in = size;
    return rows->chunk_left > 0 || png_get_uint_32(rows->input + size) == rows->crc ||
           tb_png_is_damaged(rows->file, "IDAT: CRC error", &rows->failure);
}

static void *inflate_batch(void *context)
{
    struct tb_png_rows *rows = context;
    z_stream *inflater = &rows->inflater;
    size_t count = TB_MIN(rows->batch_rows, rows->rows_left);
    rows->rows_left -= count;
    inflater->next_out = rows->next_batch;
    inflater->avail_out = count * (1 + rows->row_size);
    bool ok = true;
    while (ok && inflater->avail_out > 0) {
        int status = inflate(inflater, Z_NO_FLUSH);
        if (inflater->avail_out == 0)
            break;
        if (status == Z_OK || status == Z_BUF_ERROR)
            ok = read_input(rows);
        else if (status == Z_MEM_ERROR)
            ok = tb_fail(&rows->failure, TB_SYSTEM, "%s: out of memory", rows->file->path.text);
        else
            ok = tb_png_is_damaged(rows->file,
                                   inflater->msg ? inflater->msg : "not enough image data",
                                   &rows->failure);
    }
    while (ok && rows->rows_left == 0 && rows->chunk_left > 0)
        ok = read_input(rows);
    return NULL;
}

struct tb_png_rows *tb_png_rows_open(const struct tb_raster *raster, const struct tb_file *file,
                                     uint64_t first_chunk, struct tb_error *err)
{
    size_t pixel_size = raster->bands * tb_cell_size(raster->cell);
    size_t row_size = raster->width * pixel_size, row_room = 1 + row_size + TB_PNG_LARGEST_PIXEL;
    size_t batch_rows = TB_CLAMP(MOST_BATCH / row_size, 1, (size_t)raster->block_height);
    struct tb_png_rows *rows = tb_alloc(1, sizeof *rows + 2 * (batch_rows + 1) * row_room, err);
    if (!rows)
        return NULL;
    rows->file = file;
    rows->row_size = row_size;
    rows->pixel_size = pixel_size;
    rows->batch_rows = rows->taken = batch_rows;
    rows->jobs = batch_rows * row_size >= WORTH_A_THREAD ? raster->run->jobs : 1;
    rows->row = rows->memory;
    rows->above = rows->row + row_room;
    rows->batch = rows->above + row_room;
    rows->next_batch = rows->batch + batch_rows * row_room;
    rows->rows_left = raster->height;
    rows->position = first_chunk;
    if (inflateInit(&rows->inflater) != Z_OK) {
        free(rows);
        tb_error_set(err, TB_SYSTEM, "%s: out of memory", file->path.text);
        return NULL;
    }
    inflateValidate(&rows->inflater, false); /* each chunk has a CRC */
    inflate_batch(rows);
    return rows;
}

void tb_png_rows_close(struct tb_png_rows *rows)
{
    if (!rows)
        return;
    tb_chore_wait(&rows->inflating);
    inflateEnd(&rows->inflater);
    free(rows);
}

static void exchange(uint8_t **a, uint8_t **b)
{
    uint8_t *first = *a;
    *a = *b;
    *b = first;
}

const uint8_t *tb_png_next_row(struct tb_png_rows *rows, struct tb_error *err)
{
    if (rows->taken == rows->batch_rows) {
        tb_chore_wait(&rows->inflating);
        if (rows->failure.status != TB_OK) {
            *err = rows->failure;
            return NULL;
        }
        exchange(&rows->batch, &rows->next_batch);
        rows->taken = 0;
        if (rows->rows_left > 0)
            tb_chore_start(&rows->inflating, rows->jobs, inflate_batch, rows);
    }
    const uint8_t *stored = rows->batch + rows->taken++ * (1 + rows->row_size);
    if (*stored > TB_PNG_PAETH) {
        tb_png_is_damaged(rows->file, "a row has an unknown filter", err);
        return NULL;
    }
    exchange(&rows->row, &rows->above);
    TB_BEST(tb_png_unfilter, rows->row, stored + 1, rows->above, rows->row_size, rows->pixel_size,
            *stored);
    return rows->row;
}
