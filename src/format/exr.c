#include "format/exr.h"

#include "base/grid.h"
#include "base/os/files.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_ROWS = 16 }; /* of ZIP compression */

struct tb_exr_writer {
    exr_context_t exr;
    struct tb_file file;
    struct tb_error failure; /* of a write to the file */
    int width, height, channel_count;
    char channels[5];
    float *chunk;
    int rows_taken;
};

void tb_exr_keep_quiet(exr_const_context_t exr, exr_result_t code, const char *message)
{
    (void)exr, (void)code, (void)message;
}

static int64_t on_bytes(exr_const_context_t exr, void *context, const void *data, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)exr, (void)report;
    struct tb_exr_writer *writer = context;
    return tb_file_write(&writer->file, offset, data, size, &writer->failure) ? (int64_t)size : -1;
}

static bool check(const struct tb_exr_writer *writer, exr_result_t result, struct tb_error *err)
{
    if (writer->failure.status != TB_OK) {
        *err = writer->failure;
        return false;
    }
    return result == EXR_ERR_SUCCESS ||
           tb_fail(err, TB_SYSTEM, "%s: cannot write EXR: %s", writer->file.path.text,
                   exr_get_default_error_message(result));
}

static exr_result_t write_header(struct tb_exr_writer *writer)
{
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = tb_exr_keep_quiet;
    setup.user_data = writer;
    setup.write_fn = on_bytes;
    int part;
    exr_result_t result =
        exr_start_write(&writer->exr, writer->file.path.text, EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result)
        result = exr_add_part(writer->exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(writer->exr, 0, writer->width, writer->height,
                                                     EXR_COMPRESSION_ZIP);
    for (const char *letter = writer->channels; *letter && !result; letter++)
        result = exr_add_channel(writer->exr, 0, (char[]){*letter, 0}, EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(writer->exr);
}

struct tb_exr_writer *tb_exr_create(const char *path, int width, int height, const char *channels,
                                    struct tb_error *err)
{
    struct tb_exr_writer *writer = tb_alloc(1, sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->width = width;
    writer->height = height;
    writer->channel_count = (int)strnlen(channels, 4);
    memcpy(writer->channels, channels, writer->channel_count);
    writer->chunk =
        tb_alloc((size_t)width * writer->channel_count, CHUNK_ROWS * sizeof(float), err);
    if (writer->chunk && tb_file_create(&writer->file, path, err) &&
        check(writer, write_header(writer), err))
        return writer;
    tb_exr_close(writer);
    return NULL;
}

static exr_result_t write_chunk(struct tb_exr_writer *writer, int top)
{
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t encoder = {0};
    exr_result_t result = exr_write_scanline_chunk_info(writer->exr, 0, top, &chunk);
    if (result || (result = exr_encoding_initialize(writer->exr, 0, &chunk, &encoder)))
        return result;
    for (int i = 0; i < encoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder.channels[i];
        size_t position = strcspn(writer->channels, channel->channel_name);
        channel->encode_from_ptr = (const uint8_t *)(writer->chunk + position);
        channel->user_pixel_stride = writer->channel_count * (int)sizeof(float);
        channel->user_line_stride = channel->user_pixel_stride * writer->width;
    }
    result = exr_encoding_choose_default_routines(writer->exr, 0, &encoder);
    if (!result)
        result = exr_encoding_run(writer->exr, 0, &encoder);
    exr_encoding_destroy(writer->exr, &encoder);
    return result;
}

bool tb_exr_write_rows(struct tb_exr_writer *writer, const float *rows, int count,
                       struct tb_error *err)
{
    size_t length = (size_t)writer->width * writer->channel_count;
    for (int i = 0; i < count; i++) {
        int y = writer->rows_taken++, within = y % CHUNK_ROWS;
        memcpy(writer->chunk + within * length, rows + i * length, length * sizeof(float));
        bool full = within == CHUNK_ROWS - 1 || y == writer->height - 1;
        if (full && !check(writer, write_chunk(writer, y - within), err))
            return false;
    }
    return true;
}

bool tb_exr_finish(struct tb_exr_writer *writer, struct tb_error *err)
{
    return check(writer, exr_finish(&writer->exr), err) && tb_file_finish(&writer->file, err);
}

void tb_exr_close(struct tb_exr_writer *writer)
{
    if (!writer)
        return;
    if (writer->exr)
        exr_finish(&writer->exr);
    tb_file_close(&writer->file);
    free(writer->chunk);
    free(writer);
}
