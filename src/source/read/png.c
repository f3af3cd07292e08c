/* PNG, a strip at a time. Samples come as they are stored: gamma and colour chunks are ignored,
 * and nothing is multiplied by alpha. */
#include "source/read/readers.h"

#include "format/png.h"
#include "source/gdal/gdal.h"
#include "source/read/png_rows.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_SIZE = 1 << 16, BEST_DEFLATE_RATIO = 1032 };

/* What is held only from the first row to the last, so that a tile set may have many files. */
struct png_stream {
    png_structp png;
    png_infop info;
    struct tb_file file;
    struct tb_error *err; /* of the call in progress */
    uint64_t position;
    size_t used, filled;
    struct tb_png_rows *plain; /* for all but interlaced files and samples under a byte */
    uint8_t *rows;
    uint8_t input[INPUT_SIZE];
};

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    return size >= 8 && png_sig_cmp(head, 0, 8) == 0;
}

static void on_error(png_structp png, const char *message)
{
    struct png_stream *stream = png_get_error_ptr(png);
    tb_png_is_damaged(&stream->file, message, stream->err);
    png_longjmp(png, 1);
}

static void on_need(png_structp png, png_bytep data, size_t size)
{
    struct png_stream *stream = png_get_io_ptr(png);
    while (size > 0) {
        if (stream->used == stream->filled) {
            stream->used = 0;
            stream->filled = TB_CLAMP(stream->file.size - stream->position, 1, INPUT_SIZE);
            if (!tb_file_read(&stream->file, stream->position, stream->input, stream->filled,
                              stream->err))
                png_longjmp(png, 1);
            stream->position += stream->filled;
        }
        size_t part = TB_MIN(size, stream->filled - stream->used);
        memcpy(data, stream->input + stream->used, part);
        stream->used += part;
        data += part;
        size -= part;
    }
}

static void end_stream(struct tb_raster *raster)
{
    struct png_stream *stream = raster->state;
    if (!stream)
        return;
    tb_png_rows_close(stream->plain);
    png_destroy_read_struct(&stream->png, &stream->info, NULL);
    tb_file_close(&stream->file);
    free(stream->rows);
    free(stream);
    raster->state = NULL;
}

static bool read_header(struct png_stream *stream)
{
    if (setjmp(png_jmpbuf(stream->png)))
        return false;
    png_set_read_fn(stream->png, stream, on_need);
    png_set_keep_unknown_chunks(stream->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_compression_buffer_size(stream->png, INPUT_SIZE);
#ifdef PNG_IGNORE_ADLER32 /* newer releases of libpng are built without it */
    png_set_option(stream->png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* each chunk has a CRC */
#endif
    png_read_info(stream->png, stream->info);
    png_set_packing(stream->png);
    return true;
}

static bool start_stream(struct tb_raster *raster, struct tb_error *err)
{
    end_stream(raster);
    struct png_stream *stream = raster->state = tb_alloc(1, sizeof *stream, err);
    if (!stream || !tb_file_open(&stream->file, raster->path.text, err))
        return false;
    stream->err = err;
    stream->png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, stream, on_error, tb_png_ignore_warning);
    stream->info = png_create_info_struct(stream->png);
    if (!stream->info)
        return tb_fail(err, TB_SYSTEM, "%s: out of memory", raster->path.text);
    return read_header(stream);
}

static void split_row(const struct tb_raster *raster, const uint8_t *row, struct tb_rect block,
                      int y, uint8_t *planes)
{
    size_t cell = tb_cell_size(raster->cell);
    planes += (size_t)y * block.width * cell;
    TB_BEST(tb_split_bands, planes, tb_area(block), row, block.width, raster->bands, cell);
    for (int band = 0; band < raster->bands; band++)
        TB_BEST(tb_swap_bytes, planes + band * tb_area(block) * cell, block.width, cell);
}

static void start_rows(const struct tb_raster *raster, struct tb_rect block, int passes,
                       size_t row_size)
{
    enum { CHUNK_HEAD = 8 }; /* libpng has read that of the first IDAT */
    struct png_stream *stream = raster->state;
    bool is_plain = passes == 1 && png_get_bit_depth(stream->png, stream->info) >= 8;
    png_read_update_info(stream->png, stream->info);
    if (png_get_rowbytes(stream->png, stream->info) != row_size)
        png_error(stream->png, "it changed while it was being read");
    if (is_plain)
        stream->plain = tb_png_rows_open(
            raster, &stream->file, stream->position - (stream->filled - stream->used) - CHUNK_HEAD,
            stream->err);
    else
        stream->rows = tb_alloc(passes > 1 ? block.height : 1, row_size, stream->err);
    if (!stream->plain && !stream->rows)
        png_longjmp(stream->png, 1);
}

/* An interlaced file is one block, whose rows are all held until the last pass. */
static void read_rows(const struct tb_raster *raster, struct tb_rect block, uint8_t *planes)
{
    struct png_stream *stream = raster->state;
    int passes = png_set_interlace_handling(stream->png);
    size_t row_size = (size_t)raster->width * raster->bands * tb_cell_size(raster->cell);
    if (block.y == 0)
        start_rows(raster, block, passes, row_size);
    for (int y = 0; stream->plain && y < block.height; y++) {
        const uint8_t *row = tb_png_next_row(stream->plain, stream->err);
        if (!row)
            png_longjmp(stream->png, 1);
        split_row(raster, row, block, y, planes);
    }
    for (int pass = 1; stream->rows && pass <= passes; pass++)
        for (int y = 0; y < block.height; y++) {
            uint8_t *row = stream->rows + (passes > 1 ? y * row_size : 0);
            png_read_row(stream->png, row, NULL);
            if (pass == passes)
                split_row(raster, row, block, y, planes);
        }
}

static bool try_rows(const struct tb_raster *raster, struct tb_rect block, void *planes,
                     struct tb_error *err)
{
    struct png_stream *stream = raster->state;
    stream->err = err;
    if (setjmp(png_jmpbuf(stream->png)))
        return false;
    read_rows(raster, block, planes);
    return true;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    bool ok = (block.y > 0 || start_stream(raster, err)) && try_rows(raster, block, planes, err);
    if (block.y + block.height == raster->height)
        end_stream(raster);
    return ok;
}

/* Nearly every file ends with its IEND chunk. In the others, the chunks are followed to it. */
static bool is_whole(const struct tb_file *file)
{
    struct tb_error ignored;
    uint8_t head[8];
    if (file->size >= 8 && tb_file_read(file, file->size - 8, head, 4, &ignored) &&
        memcmp(head, "IEND", 4) == 0)
        return true;
    for (uint64_t at = 8; tb_file_read(file, at, head, 8, &ignored);
         at += 12 + (uint64_t)png_get_uint_32(head))
        if (memcmp(head + 4, "IEND", 4) == 0)
            return true;
    return false;
}

static void describe_colours(struct tb_raster *raster, png_structp png, png_infop info)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    png_color_16p clear = NULL;
    int kind = png_get_color_type(png, info), alpha_count = 0;
    png_get_tRNS(png, info, &alphas, &alpha_count, &clear);
    raster->is_rgb = kind == PNG_COLOR_TYPE_RGB || kind == PNG_COLOR_TYPE_RGBA;
    raster->has_alpha = kind & PNG_COLOR_MASK_ALPHA;
    if (kind == PNG_COLOR_TYPE_PALETTE)
        png_get_PLTE(png, info, &colours, &raster->palette_size);
    for (int i = 0; colours && i < raster->palette_size; i++)
        memcpy(raster->palette[i],
               (uint8_t[]){colours[i].red, colours[i].green, colours[i].blue,
                           alphas && i < alpha_count ? alphas[i] : UINT8_MAX},
               4);
    /* This is how a GIS writes nodata into a PNG. */
    raster->has_nodata = kind == PNG_COLOR_TYPE_GRAY && clear;
    raster->nodata = raster->has_nodata ? clear->gray : 0;
}

static bool open_png(struct tb_raster *raster, struct tb_error *err)
{
    raster->close = end_stream;
    if (!start_stream(raster, err))
        return false;
    struct png_stream *stream = raster->state;
    int bits = png_get_bit_depth(stream->png, stream->info);
    raster->format = "PNG";
    raster->width = (int)png_get_image_width(stream->png, stream->info);
    raster->height = (int)png_get_image_height(stream->png, stream->info);
    raster->bands = png_get_channels(stream->png, stream->info);
    raster->cell = bits == 16 ? TB_CELL_U16 : TB_CELL_U8;
    raster->full_scale = (1 << bits) - 1;
    raster->is_picture = raster->sequential = true;
    raster->decode = decode;
    describe_colours(raster, stream->png, stream->info);
    tb_raster_use_strips(raster);
    if (png_get_interlace_type(stream->png, stream->info) != PNG_INTERLACE_NONE)
        raster->block_height = raster->height;
    double promised = (double)raster->width * raster->height * raster->bands * bits / 8;
    if (!is_whole(&stream->file) || promised > (double)stream->file.size * BEST_DEFLATE_RATIO)
        return tb_refuse_short_file(raster, err);
    end_stream(raster);
    if (bits >= 8)
        raster->full_scale = 0; /* a sidecar may set it, or give a scale that does */
    return tb_gdal_read_sidecars(raster, err);
}

const struct tb_reader tb_png_reader = {recognises, open_png};
