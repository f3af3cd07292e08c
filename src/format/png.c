#include "format/png.h"

#include "base/os/files.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct tb_png_writer {
    png_structp png;
    png_infop info;
    struct tb_png_shape shape;
    const char *comment; /* or NULL */
    struct tb_file file;
    struct tb_buffer *bytes; /* takes the place of the file */
    size_t size;
    struct tb_error *err; /* of the call in progress */
};

static void on_error(png_structp png, const char *message)
{
    struct tb_png_writer *writer = png_get_error_ptr(png);
    tb_error_set(writer->err, TB_SYSTEM, "%s: cannot write PNG: %s", writer->file.path.text,
                 message);
    png_longjmp(png, 1);
}

void tb_png_ignore_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void on_bytes(png_structp png, png_bytep data, size_t size)
{
    struct tb_png_writer *writer = png_get_io_ptr(png);
    bool ok = writer->bytes ? tb_reserve(writer->bytes, writer->size + size, writer->err) != NULL
                            : tb_file_append(&writer->file, data, size, writer->err);
    if (!ok)
        png_longjmp(png, 1);
    if (writer->bytes)
        memcpy((char *)writer->bytes->data + writer->size, data, size);
    writer->size += size;
}

static void on_flush(png_structp png)
{
    (void)png;
}

static void set_effort(png_structp png, int compression)
{
    png_set_compression_buffer_size(png, 1 << 17);
    if (compression == TB_COMPRESS_NONE) {
        png_set_filter(png, 0, PNG_FILTER_NONE);
        png_set_compression_level(png, 0);
    } else if (compression != TB_COMPRESS_BEST) {
        /* What filtering leaves of terrain is noise and runs: searching for matches gains little.
         */
        png_set_filter(png, 0, PNG_FILTER_PAETH);
        png_set_compression_strategy(png, Z_RLE);
    }
}

static bool begin(struct tb_png_writer *writer, int compression, struct tb_error *err)
{
    static const int kinds[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    writer->err = err;
    writer->png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, writer, on_error, tb_png_ignore_warning);
    writer->info = png_create_info_struct(writer->png);
    if (!writer->info)
        return tb_fail(err, TB_SYSTEM, "out of memory writing a PNG");
    if (setjmp(png_jmpbuf(writer->png)))
        return false;
    png_set_write_fn(writer->png, writer, on_bytes, on_flush);
    png_set_IHDR(writer->png, writer->info, writer->shape.width, writer->shape.height,
                 writer->shape.bits, kinds[writer->shape.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    set_effort(writer->png, compression);
    png_text comment = {.compression = PNG_TEXT_COMPRESSION_NONE,
                        .key = "Comment",
                        .text = (char *)writer->comment};
    png_set_text(writer->png, writer->info, &comment, writer->comment != NULL);
    png_write_info(writer->png, writer->info);
    png_set_swap(writer->png);
    return true;
}

struct tb_png_writer *tb_png_create(const char *path, struct tb_png_shape shape, int compression,
                                    struct tb_error *err)
{
    struct tb_png_writer *writer = tb_alloc(1, sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->shape = shape;
    if (tb_file_create(&writer->file, path, err) && begin(writer, compression, err))
        return writer;
    tb_png_close(writer);
    return NULL;
}

bool tb_png_write_rows(struct tb_png_writer *writer, const void *rows, int count,
                       struct tb_error *err)
{
    writer->err = err;
    if (setjmp(png_jmpbuf(writer->png)))
        return false;
    size_t row_size = (size_t)writer->shape.width * writer->shape.channels * writer->shape.bits / 8;
    for (int y = 0; y < count; y++)
        png_write_row(writer->png, (const png_byte *)rows + y * row_size);
    return true;
}

bool tb_png_finish(struct tb_png_writer *writer, struct tb_error *err)
{
    writer->err = err;
    if (setjmp(png_jmpbuf(writer->png)))
        return false;
    png_write_end(writer->png, NULL);
    return writer->bytes || tb_file_finish(&writer->file, err);
}

void tb_png_close(struct tb_png_writer *writer)
{
    if (!writer)
        return;
    png_destroy_write_struct(&writer->png, &writer->info);
    tb_file_close(&writer->file);
    free(writer);
}

size_t tb_png_encode(struct tb_buffer *bytes, struct tb_png_shape shape, int compression,
                     const char *comment, const void *rows, struct tb_error *err)
{
    struct tb_png_writer writer = {.shape = shape, .comment = comment, .bytes = bytes};
    bool ok = begin(&writer, compression, err) &&
              tb_png_write_rows(&writer, rows, shape.height, err) && tb_png_finish(&writer, err);
    png_destroy_write_struct(&writer.png, &writer.info);
    return ok ? writer.size : 0;
}
