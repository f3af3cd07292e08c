#include "format/dds_read.h"

#include "base/grid.h"

#include <math.h>
#include <string.h>

#define CODE(text) ((text)[0] | (text)[1] << 8 | (text)[2] << 16 | (uint32_t)(text)[3] << 24)

enum { HAS_ALPHA = 0x3, HAS_CODE = 0x4, OLD_HEAD_SIZE = 128 };
enum {
    HEIGHT = 3,
    WIDTH = 4,
    FLAGS = 20,
    FOUR_CC = 21,
    BITS = 22,
    MASKS = 23,
    DXGI = 32
}; /* words */

/* A format has a run of DXGI numbers, and may have older codes: letters, or a D3DFORMAT. */
static const struct dds_format {
    uint32_t first, last, number;
    const char *codes[2];
    int block_codec, channels;
    enum tb_cell cell;
    bool halves;
    uint32_t masks[4];
} formats[] = {
    {70, 72, .codes = {"DXT1"}, 1, 4},
    {73, 75, .codes = {"DXT2", "DXT3"}, 2, 4},
    {76, 78, .codes = {"DXT4", "DXT5"}, 3, 4},
    {79, 80, .codes = {"ATI1", "BC4U"}, 4, 1},
    {82, 83, .codes = {"ATI2", "BC5U"}, 5, 2},
    {97, 99, .block_codec = 7, 4},
    {60, 62, .channels = 1},
    {65, 65, .channels = 1},
    {48, 50, .channels = 2},
    {27, 30, .channels = 4},
    {87, 87, .channels = 4, .masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {90, 91, .channels = 4, .masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
    {88, 88, .channels = 3, .masks = {0xFF0000, 0xFF00, 0xFF}},
    {92, 93, .channels = 3, .masks = {0xFF0000, 0xFF00, 0xFF}},
    {56, 57, .channels = 1, TB_CELL_U16},
    {35, 36, .channels = 2, TB_CELL_U16},
    {11, 12, 36, .channels = 4, TB_CELL_U16},
    {54, 54, 111, .channels = 1, TB_CELL_F32, true},
    {34, 34, 112, .channels = 2, TB_CELL_F32, true},
    {10, 10, 113, .channels = 4, TB_CELL_F32, true},
    {41, 41, 114, .channels = 1, TB_CELL_F32},
    {16, 16, 115, .channels = 2, TB_CELL_F32},
    {6, 6, .channels = 3, TB_CELL_F32},
    {2, 2, 116, .channels = 4, TB_CELL_F32},
    {42, 42, .channels = 1, TB_CELL_U32},
};

static bool is_format(const struct dds_format *format, const uint32_t *words)
{
    uint32_t code = words[FOUR_CC];
    if (code == CODE("DX10"))
        return words[DXGI] >= format->first && words[DXGI] <= format->last;
    for (size_t i = 0; i < TB_COUNT(format->codes); i++)
        if (format->codes[i] && code == CODE(format->codes[i]))
            return true;
    return code != 0 && code == format->number;
}

static bool take_coded(struct tb_dds_info *info, const uint32_t *words)
{
    for (const struct dds_format *format = formats; format < formats + TB_COUNT(formats);
         format++) {
        if (!is_format(format, words))
            continue;
        info->block_codec = format->block_codec;
        info->channels = format->channels;
        info->cell = format->cell;
        info->halves = format->halves;
        info->has_alpha = format->channels == 4;
        memcpy(info->masks, format->masks, sizeof info->masks);
        int plain = format->masks[0]
                        ? 4
                        : format->channels * (format->halves ? 2 : (int)tb_cell_size(format->cell));
        info->pixel_size = !format->block_codec                                   ? plain
                           : format->block_codec == 1 || format->block_codec == 4 ? 8
                                                                                  : 16;
        return true;
    }
    return false;
}

static bool take_masks(struct tb_dds_info *info, const uint32_t *words)
{
    for (int i = 0; i < 4; i++) {
        uint32_t mask = words[MASKS + i];
        if (!mask || (i == 3 && !(words[FLAGS] & HAS_ALPHA)) || (i > 0 && mask == words[MASKS]))
            continue;
        info->has_alpha = i == 3 && info->channels > 0;
        info->masks[info->channels++] = mask;
        info->cell = __builtin_popcount(mask) > 8 ? TB_CELL_U16 : info->cell;
    }
    info->pixel_size = (int)(words[BITS] / 8);
    return info->channels > 0 && words[BITS] % 8 == 0 && info->pixel_size >= 1 &&
           info->pixel_size <= 4;
}

bool tb_dds_parse(struct tb_dds_info *info, const uint8_t *head, uint64_t file_size,
                  const char *name, struct tb_error *err)
{
    uint32_t words[TB_DDS_HEAD_SIZE / 4] = {0};
    memcpy(words, head, TB_MIN(file_size, sizeof words));
    bool coded = words[FLAGS] & HAS_CODE, extended = coded && words[FOUR_CC] == CODE("DX10");
    *info = (struct tb_dds_info){.start = extended ? TB_DDS_HEAD_SIZE : OLD_HEAD_SIZE};
    if (file_size < info->start)
        return tb_fail(err, TB_BAD_INPUT, "%s: truncated within its DDS header", name);
    if (!(coded ? take_coded(info, words) : take_masks(info, words)))
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: its DDS format (%s %u) is not read; save it uncompressed, or as BC1 to BC5 or BC7",
            name, extended ? "DXGI" : "code", words[extended ? DXGI : FOUR_CC]);
    if (TB_MIN(words[WIDTH], words[HEIGHT]) < 1 ||
        TB_MAX(words[WIDTH], words[HEIGHT]) > TB_MAX_SIDE)
        return tb_fail(err, TB_BAD_INPUT, "%s: is %u x %u; a side must be from 1 to %d", name,
                       words[WIDTH], words[HEIGHT], TB_MAX_SIDE);
    info->width = (int)words[WIDTH];
    info->height = (int)words[HEIGHT];
    return file_size - info->start >= tb_dds_rows_size(info, info->height) ||
           tb_fail(err, TB_BAD_INPUT, "%s: truncated: it lacks some of its %d x %d pixels", name,
                   info->width, info->height);
}

uint64_t tb_dds_rows_size(const struct tb_dds_info *info, int rows)
{
    int side = info->block_codec ? 4 : 1;
    return (uint64_t)tb_ceil_div(info->width, side) * tb_ceil_div(rows, side) * info->pixel_size;
}

static void decode_blocks(const struct tb_dds_info *info, const uint8_t *stored, int rows,
                          uint8_t *planes)
{
    size_t count = (size_t)info->width * rows;
    uint8_t texels[16][4];
    for (int top = 0; top < rows; top += 4)
        for (int left = 0; left < info->width; left += 4, stored += info->pixel_size) {
            tb_bc_decode(info->block_codec, stored, texels);
            for (int channel = 0; channel < info->channels; channel++)
                for (int y = 0; y < TB_MIN(4, rows - top); y++)
                    for (int x = 0; x < TB_MIN(4, info->width - left); x++)
                        planes[channel * count + (size_t)(top + y) * info->width + left + x] =
                            texels[4 * y + x][channel];
        }
}

static void decode_packed(const struct tb_dds_info *info, const uint8_t *stored, size_t count,
                          void *planes)
{
    uint64_t full = info->cell == TB_CELL_U8 ? UINT8_MAX : UINT16_MAX;
    for (int channel = 0; channel < info->channels; channel++) {
        uint32_t mask = info->masks[channel], shift = __builtin_ctz(mask), most = mask >> shift;
        for (size_t i = 0; i < count; i++) {
            uint32_t pixel = 0;
            memcpy(&pixel, stored + i * info->pixel_size, info->pixel_size);
            uint64_t value = (pixel & mask) >> shift;
            value = most == full ? value : (value * full + most / 2) / most;
            if (info->cell == TB_CELL_U8)
                ((uint8_t *)planes)[channel * count + i] = value;
            else
                ((uint16_t *)planes)[channel * count + i] = value;
        }
    }
}

static float from_half(const uint8_t *bytes)
{
    int exponent = bytes[1] >> 2 & 31, fraction = (bytes[1] & 3) << 8 | bytes[0];
    float size = exponent == 31
                     ? NAN
                     : ldexpf((float)(fraction + (exponent ? 1024 : 0)), TB_MAX(exponent, 1) - 25);
    return bytes[1] & 128 ? -size : size;
}

void tb_dds_decode_rows(const struct tb_dds_info *info, const uint8_t *stored, int rows,
                        void *planes)
{
    size_t count = (size_t)info->width * rows;
    if (info->block_codec)
        decode_blocks(info, stored, rows, planes);
    else if (info->masks[0])
        decode_packed(info, stored, count, planes);
    else if (!info->halves)
        TB_BEST(tb_split_bands, planes, count, stored, count, info->channels,
                tb_cell_size(info->cell));
    for (size_t i = 0; info->halves && i < count; i++)
        for (int channel = 0; channel < info->channels; channel++, stored += 2)
            ((float *)planes)[channel * count + i] = from_half(stored);
}
