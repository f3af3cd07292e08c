#include "format/ktx2_header.h"

#include "base/grid.h"
#include "base/run.h"

#include <string.h>

static const uint8_t identifier[12] = {0xAB, 'K',  'T',  'X',  ' ',  '2',
                                       '0',  0xBB, '\r', '\n', 0x1A, '\n'};

/* From the Khronos Data Format Specification. `model` is colour model, primaries and transfer; a
 * sample is bit offset, bit count less one, and channel with its qualifiers. */
static const struct ktx2_format {
    uint32_t vk_format, type_size, model, block, low, high, samples[4];
} formats[TB_FORMAT_COUNT] = {
    [TB_R8] = {9, 1, 0x10101, 0, 0, 0xFF, {0x00070000}},
    [TB_RG8] = {16, 1, 0x10101, 0, 0, 0xFF, {0x00070000, 0x01070008}},
    [TB_RGBA8] = {37, 1, 0x10101, 0, 0, 0xFF, {0x00070000, 0x01070008, 0x02070010, 0x0F070018}},
    [TB_RGBA8_SRGB] =
        {43, 1, 0x20101, 0, 0, 0xFF, {0x00070000, 0x01070008, 0x02070010, 0x1F070018}},
    [TB_R16] = {70, 2, 0x10101, 0, 0, 0xFFFF, {0x000F0000}},
    /* The specification wants no transfer function here, but older libktx then refuses the file. */
    [TB_R32_UINT] = {98, 4, 0x10001, 0, 0, 1, {0x001F0000}},
    [TB_R32_FLOAT] = {100, 4, 0x10101, 0, 0xBF800000, 0x3F800000, {0xC01F0000}},
    [TB_BC4] = {139, 1, 0x10183, 0x0303, 0, 0xFFFFFFFF, {0x003F0000}},
    [TB_BC5] = {141, 1, 0x10184, 0x0303, 0, 0xFFFFFFFF, {0x003F0000, 0x013F0040}},
};

static size_t put_descriptor(uint8_t *to, enum tb_texel_format texel_format)
{
    const struct ktx2_format *format = &formats[texel_format];
    uint32_t words[7 + 4 * 4] = {0}, count = 7;
    for (int i = 0; i < 4 && format->samples[i]; i++, count += 4) {
        words[count] = format->samples[i];
        words[count + 2] = format->low;
        words[count + 3] = format->high;
    }
    words[0] = 4 * count;
    words[2] = 2 | (4 * count - 4) << 16;
    words[3] = format->model;
    words[4] = format->block;
    words[5] = tb_texel_size(texel_format);
    memcpy(to, words, words[0]);
    return words[0];
}

/* `pair` is a key and a value, each with its NUL. */
static size_t put_pair(uint8_t *to, const char *pair, uint32_t size)
{
    memcpy(to, &size, 4);
    memcpy(to + 4, pair, size);
    return 4 + (size + 3) / 4 * 4;
}

size_t tb_ktx2_describe(struct tb_ktx2_start *start, const struct tb_texture *texture,
                        bool compressed)
{
    static const char orientation[] = "KTXorientation\0rd";
    static const char writer[] = "KTXwriter\0terrabake " TB_VERSION;
    *start = (struct tb_ktx2_start){
        .header = {
            .vk_format = formats[texture->format].vk_format,
            .type_size = formats[texture->format].type_size,
            .width = texture->width,
            .height = texture->height,
            .layers = texture->layers,
            .faces = 1,
            .levels = texture->levels,
            .supercompression = compressed ? TB_KTX2_ZSTD : 0,
            .descriptor_offset = sizeof start->header + texture->levels * sizeof start->index[0],
        }};
    struct tb_ktx2_header *header = &start->header;
    uint8_t *bytes = (uint8_t *)start;
    memcpy(header->identifier, identifier, sizeof identifier);
    header->descriptor_size = put_descriptor(bytes + header->descriptor_offset, texture->format);
    size_t end = header->pairs_offset = header->descriptor_offset + header->descriptor_size;
    end += put_pair(bytes + end, orientation, sizeof orientation);
    end += put_pair(bytes + end, writer, sizeof writer);
    header->pairs_size = end - header->pairs_offset;
    return end;
}

const char *tb_ktx2_understand(const struct tb_ktx2_header *header, struct tb_texture *texture)
{
    if (memcmp(header->identifier, identifier, sizeof identifier) != 0)
        return "not a KTX2 file";
    int format = 0;
    while (format < TB_FORMAT_COUNT && formats[format].vk_format != header->vk_format)
        format++;
    if (format == TB_FORMAT_COUNT)
        return "its texel format is not one that terrabake writes";
    if (header->supercompression != 0 && header->supercompression != TB_KTX2_ZSTD)
        return "it is compressed with something other than zstd";
    if (header->depth != 0 || header->faces != 1 || header->layers > 1 << 20 ||
        TB_MIN(header->width, header->height) < 1 ||
        TB_MAX(header->width, header->height) > 2 * TB_MAX_SIDE || header->levels < 1 ||
        header->levels > TB_MAX_LEVELS)
        return "its size or its number of levels is not that of a 2D texture";
    *texture = (struct tb_texture){format, (int)header->width, (int)header->height,
                                   (int)header->layers, (int)header->levels};
    return NULL;
}
