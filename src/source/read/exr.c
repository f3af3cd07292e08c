/* OpenEXR: the first part's finest level, in scanlines or tiles. */
#include "source/read/readers.h"

#include "format/exr.h"
#include "source/read/input.h"

#include <openexr.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct picture {
    exr_context_t exr;
    bool tiled;
    int top;                    /* of the data window */
    int width, height;          /* of a chunk */
    int band_of[TB_MAX_LAYERS]; /* for each of the file's channels; or -1 */
};

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    return size >= 4 && memcmp(head, "\x76\x2f\x31\x01", 4) == 0;
}

/* The file is opened for each read, so that a tile set may have many. */
static int64_t on_need(exr_const_context_t exr, void *context, void *data, uint64_t size,
                       uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)exr, (void)report;
    const struct tb_raster *raster = context;
    struct tb_error ignored;
    size = TB_MIN(size, raster->length - TB_MIN(offset, raster->length));
    return size == 0 || tb_input_read(raster, offset, data, size, &ignored) ? (int64_t)size : -1;
}

static int64_t on_size(exr_const_context_t exr, void *context)
{
    (void)exr;
    return (int64_t)((const struct tb_raster *)context)->length;
}

static bool check(const struct tb_raster *raster, exr_result_t result, struct tb_error *err)
{
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: this OpenEXR library cannot decode its compression (DWA); save it with ZIP or PIZ",
            raster->path.text);
    return result == EXR_ERR_SUCCESS ||
           tb_fail(err, result == EXR_ERR_OUT_OF_MEMORY ? TB_SYSTEM : TB_BAD_INPUT,
                   "%s: truncated or damaged EXR (%s)", raster->path.text,
                   exr_get_default_error_message(result));
}

static exr_result_t find_chunk(const struct picture *picture, int x, int y, exr_chunk_info_t *chunk)
{
    return picture->tiled ? exr_read_tile_chunk_info(picture->exr, 0, x / picture->width,
                                                     y / picture->height, 0, 0, chunk)
                          : exr_read_scanline_chunk_info(picture->exr, 0, picture->top + y, chunk);
}

/* `unwanted` takes the channels that are no band: the library's fast paths write them all. */
static exr_result_t decode_chunk(const struct tb_raster *raster, struct tb_rect block, int x, int y,
                                 uint32_t *planes, uint32_t *unwanted)
{
    const struct picture *picture = raster->state;
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t decoder = {0};
    exr_result_t result = find_chunk(picture, x, y, &chunk);
    if (result || (result = exr_decoding_initialize(picture->exr, 0, &chunk, &decoder)))
        return result;
    for (int i = 0; i < decoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder.channels[i];
        uint32_t *plane =
            picture->band_of[i] < 0 ? unwanted : planes + picture->band_of[i] * tb_area(block);
        channel->decode_to_ptr =
            (uint8_t *)(plane + (size_t)(y - block.y) * block.width + (x - block.x));
        channel->user_pixel_stride = channel->user_bytes_per_element = sizeof *plane;
        channel->user_line_stride = block.width * (int)sizeof *plane;
        channel->user_data_type = raster->cell == TB_CELL_U32 ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT;
    }
    result = exr_decoding_choose_default_routines(picture->exr, 0, &decoder);
    if (!result)
        result = exr_decoding_run(picture->exr, 0, &decoder);
    exr_decoding_destroy(picture->exr, &decoder);
    return result;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    const struct picture *picture = raster->state;
    uint32_t *unwanted = tb_alloc(tb_area(block), sizeof *unwanted, err);
    bool ok = unwanted != NULL;
    for (int y = block.y; ok && y < block.y + block.height; y += picture->height)
        for (int x = block.x; ok && x < block.x + block.width; x += picture->width)
            ok = check(raster, decode_chunk(raster, block, x, y, planes, unwanted), err);
    free(unwanted);
    return ok;
}

/* Renderers put a layer's name first, as in "ViewLayer.Combined.R". */
static int find_channel(const exr_attr_chlist_t *channels, const char *letter)
{
    int found = -1;
    for (int i = channels->num_channels - 1; i >= 0; i--) {
        const char *name = channels->entries[i].name.str, *dot = strrchr(name, '.');
        if (strcasecmp(name, letter) == 0)
            return i;
        found = dot && strcasecmp(dot + 1, letter) == 0 ? i : found;
    }
    return found;
}

static bool choose_channels(struct tb_raster *raster, const exr_attr_chlist_t *channels,
                            struct tb_error *err)
{
    struct picture *picture = raster->state;
    if (channels->num_channels < 1 || channels->num_channels > TB_MAX_LAYERS)
        return tb_fail(err, TB_BAD_INPUT, "%s: has %d channels; 1 to %d are read",
                       raster->path.text, channels->num_channels, TB_MAX_LAYERS);
    memset(picture->band_of, -1, sizeof picture->band_of);
    const char *letters = find_channel(channels, "R") >= 0   ? "RGBA"
                          : find_channel(channels, "Y") >= 0 ? "YA"
                                                             : "";
    for (const char *letter = letters; *letter; letter++) {
        int channel = find_channel(channels, (char[]){*letter, 0});
        if (channel >= 0)
            picture->band_of[channel] = raster->bands++;
        raster->is_rgb |= channel >= 0 && *letter == 'B' && raster->bands == 3;
        raster->has_alpha = channel >= 0 && *letter == 'A';
    }
    raster->cell = TB_CELL_U32;
    for (int i = 0; i < channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &channels->entries[i];
        if (!*letters)
            picture->band_of[i] = raster->bands++;
        if (picture->band_of[i] >= 0 && channel->pixel_type != EXR_PIXEL_UINT)
            raster->cell = TB_CELL_F32;
        if (channel->x_sampling != 1 || channel->y_sampling != 1)
            return tb_fail(err, TB_BAD_INPUT, "%s: has subsampled channels; save it as Y or RGB",
                           raster->path.text);
    }
    return true;
}

static exr_result_t read_layout(struct tb_raster *raster, const exr_attr_chlist_t **channels)
{
    struct picture *picture = raster->state;
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = tb_exr_keep_quiet;
    setup.user_data = raster;
    setup.read_fn = on_need;
    setup.size_fn = on_size;
    setup.max_image_width = setup.max_image_height = TB_MAX_SIDE;
    setup.max_tile_width = setup.max_tile_height = 1 << 14;
    exr_storage_t storage;
    exr_attr_box2i_t window;
    exr_result_t result;
    if ((result = exr_start_read(&picture->exr, raster->path.text, &setup)) ||
        (result = exr_get_storage(picture->exr, 0, &storage)) ||
        (result = exr_get_data_window(picture->exr, 0, &window)) ||
        (result = exr_get_channels(picture->exr, 0, channels)))
        return result;
    picture->tiled = storage == EXR_STORAGE_TILED;
    picture->top = window.min.y;
    picture->width = raster->width = window.max.x - window.min.x + 1;
    raster->height = window.max.y - window.min.y + 1;
    if (storage != EXR_STORAGE_SCANLINE && !picture->tiled)
        return EXR_ERR_INVALID_ATTR; /* deep samples */
    result = picture->tiled
                 ? exr_get_tile_sizes(picture->exr, 0, 0, 0, &picture->width, &picture->height)
                 : exr_get_scanlines_per_chunk(picture->exr, 0, &picture->height);
    return result || (picture->width > 0 && picture->height > 0) ? result : EXR_ERR_INVALID_ATTR;
}

static void close_exr(struct tb_raster *raster)
{
    struct picture *picture = raster->state;
    if (picture->exr)
        exr_finish(&picture->exr);
    free(picture);
}

static bool open_exr(struct tb_raster *raster, struct tb_error *err)
{
    struct picture *picture = raster->state = tb_alloc(1, sizeof *picture, err);
    if (!picture)
        return false;
    raster->close = close_exr;
    const exr_attr_chlist_t *channels = NULL;
    exr_chunk_info_t last;
    if (!check(raster, read_layout(raster, &channels), err) ||
        !choose_channels(raster, channels, err) ||
        !check(raster, find_chunk(picture, raster->width - 1, raster->height - 1, &last), err))
        return false;
    raster->format = "EXR";
    raster->is_picture = true;
    raster->decode = decode;
    tb_raster_group_chunks(raster, picture->width, picture->height);
    return true;
}

const struct tb_reader tb_exr_reader = {recognises, open_exr};
