/* TGA, plain or run-length coded, from either corner. It cannot be streamed, so it is one block. */
#include "format/stb.h"
#include "source/read/input.h"
#include "source/read/readers.h"

#include <stdlib.h>
#include <string.h>

#include TB_STB_IMAGE

enum { HEADER_SIZE = 18, LONGEST_RUN = 128 };

struct input {
    const struct tb_raster *raster;
    uint8_t buffer[1 << 16]; /* stb_image asks for a few bytes at a time */
    uint64_t position, start, end;
    bool ran_out; /* which stb_image would take for zeros */
};

/* TGA has no signature: its name and a header that makes sense must do. */
static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    int kind = size >= HEADER_SIZE ? head[2] & ~8 : 0;
    return tb_ends_with(path, ".tga") && kind >= 1 && kind <= 3 && head[1] <= 1;
}

static int on_need(void *context, char *data, int size)
{
    struct input *input = context;
    struct tb_error ignored;
    int done = 0;
    while (done < size && input->position < input->raster->length) {
        if (input->position < input->start || input->position >= input->end) {
            input->start = input->position;
            input->end = TB_MIN(input->start + sizeof input->buffer, input->raster->length);
            input->ran_out |= !tb_input_read(input->raster, input->start, input->buffer,
                                             input->end - input->start, &ignored);
        }
        size_t part = TB_MIN((uint64_t)(size - done), input->end - input->position);
        memcpy(data + done, input->buffer + (input->position - input->start), part);
        input->position += part;
        done += (int)part;
    }
    input->ran_out |= size > 0 && done == 0;
    return done;
}

static void on_skip(void *context, int count)
{
    ((struct input *)context)->position += count;
}

static int is_at_end(void *context)
{
    const struct input *input = context;
    return input->position >= input->raster->length;
}

static const stbi_io_callbacks callbacks = {on_need, on_skip, is_at_end};

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    struct input input = {.raster = raster};
    uint8_t header[HEADER_SIZE];
    int width, height, channels;
    bool ok = tb_input_read(raster, 0, header, sizeof header, err);
    uint8_t *pixels =
        ok ? stbi_load_from_callbacks(&callbacks, &input, &width, &height, &channels, raster->bands)
           : NULL;
    if (ok && (!pixels || input.ran_out || width != block.width || height != block.height))
        ok = tb_fail(err, TB_BAD_INPUT, "%s: truncated or damaged TGA", raster->path.text);
    if (ok)
        TB_BEST(tb_split_bands, planes, tb_area(block), pixels, tb_area(block), raster->bands, 1);
    bool from_right = ok && header[17] & 0x10; /* which stb_image overlooks */
    for (size_t row = 0; from_right && row < (size_t)height * raster->bands; row++)
        for (uint8_t *left = (uint8_t *)planes + row * width, *right = left + width - 1;
             left < right;) {
            uint8_t held = *left;
            *left++ = *right;
            *right-- = held;
        }
    stbi_image_free(pixels);
    return ok;
}

static bool open_tga(struct tb_raster *raster, struct tb_error *err)
{
    struct input input = {.raster = raster};
    uint8_t header[HEADER_SIZE];
    bool ok = tb_input_read(raster, 0, header, sizeof header, err);
    if (ok && !stbi_info_from_callbacks(&callbacks, &input, &raster->width, &raster->height,
                                        &raster->bands))
        ok = tb_fail(err, TB_BAD_INPUT, "%s: malformed TGA header", raster->path.text);
    if (ok) {
        uint64_t pixels = (uint64_t)raster->width * raster->height, size = (header[16] + 7) / 8;
        uint64_t palette = header[1] * (header[5] + 256 * header[6]) * ((header[7] + 7) / 8);
        uint64_t least = header[2] & 8 ? pixels / LONGEST_RUN * (size + 1) : pixels * size;
        if (raster->length < HEADER_SIZE + header[0] + palette + least)
            ok = tb_refuse_short_file(raster, err);
    }
    raster->format = "TGA";
    raster->is_picture = true;
    raster->is_rgb = raster->bands >= 3;
    raster->has_alpha = raster->bands % 2 == 0;
    raster->block_width = raster->width;
    raster->block_height = raster->height;
    raster->decode = decode;
    return ok;
}

const struct tb_reader tb_tga_reader = {recognises, open_tga};
