#include "format/container.h"

#include "base/grid.h"

#include <string.h>

const char *const tb_container_names[] = {"ktx2", "dds", "dds-legacy", "oitd", NULL};

#define FOUR_CC(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

/* A legacy DDS pixel format's flags. */
enum { HAS_ALPHA = 1, CODED = 4, RGB = 0x40, LUMINANCE = 0x20000 };

static const struct {
    uint32_t dxgi, ogre;
    uint32_t legacy[7]; /* flags, code, bits a texel, then the masks of R, G, B and A */
} formats[TB_FORMAT_COUNT] = {
    [TB_R8] = {61, 46, {LUMINANCE, 0, 8, 0xFF}},
    [TB_RG8] = {49, 36, {LUMINANCE | HAS_ALPHA, 0, 16, 0xFF, 0, 0, 0xFF00}},
    [TB_RGBA8] = {28, 20, {RGB | HAS_ALPHA, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
    [TB_RGBA8_SRGB] = {29, 21, {RGB | HAS_ALPHA, 0, 32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
    [TB_R16] = {56, 42, {LUMINANCE, 0, 16, 0xFFFF}},
    [TB_R32_UINT] = {42, 32, {0}},
    [TB_R32_FLOAT] = {41, 31, {CODED, 114}},
    [TB_BC4] = {80, 61, {CODED, FOUR_CC('A', 'T', 'I', '1')}},
    [TB_BC5] = {83, 63, {CODED, FOUR_CC('A', 'T', 'I', '2')}},
};

static bool is_legacy(enum tb_container container)
{
    return container == TB_CONTAINER_DDS_LEGACY || container == TB_CONTAINER_DDS_OGRE;
}

const char *tb_container_name(enum tb_container container)
{
    return tb_container_names[is_legacy(container) ? TB_CONTAINER_DDS_LEGACY : container];
}

const char *tb_container_extension(enum tb_container container)
{
    return tb_container_names[is_legacy(container) ? TB_CONTAINER_DDS : container];
}

bool tb_container_holds(enum tb_container container, const struct tb_texture *texture)
{
    return !is_legacy(container) ||
           (texture->layers == 0 && formats[texture->format].legacy[0] != 0);
}

/* Microsoft's loaders know two bytes only as luminance and alpha, and Ogre only as red and green.
 */
static const uint32_t *pixel_format(enum tb_container container, enum tb_texel_format format)
{
    static const uint32_t extended[7] = {CODED, FOUR_CC('D', 'X', '1', '0')};
    static const uint32_t red_green[7] = {RGB, 0, 16, 0xFF, 0xFF00};
    if (container == TB_CONTAINER_DDS_OGRE && format == TB_RG8)
        return red_green;
    return is_legacy(container) ? formats[format].legacy : extended;
}

static int unit_of(const struct tb_texture *texture)
{
    return texture->format == TB_BC4 || texture->format == TB_BC5 ? 4 : 1;
}

static size_t pitch_of(const struct tb_texture *texture, int level, int alignment)
{
    int units = tb_ceil_div(TB_MAX(texture->width >> level, 1), unit_of(texture));
    return (size_t)tb_ceil_div(units * tb_texel_size(texture->format), alignment) * alignment;
}

/* The bytes in one layer's first levels. */
static uint64_t chain_size(const struct tb_texture *texture, int levels, int alignment)
{
    uint64_t size = 0;
    for (int level = 0; level < levels; level++)
        size += (uint64_t)pitch_of(texture, level, alignment) *
                tb_ceil_div(TB_MAX(texture->height >> level, 1), unit_of(texture));
    return size;
}

bool tb_dds_start(struct tb_file *file, const struct tb_texture *texture,
                  enum tb_container container, struct tb_error *err)
{
    enum { USUAL = 0x1007, PITCH = 8, LEVEL_COUNT = 0x20000, LINEAR_SIZE = 0x80000 };
    enum { TEXTURE = 0x1000, MIPPED = 0x400008, TWO_DIMENSIONS = 3 };
    bool blocks = unit_of(texture) > 1, mipped = texture->levels > 1;
    uint32_t words[37] = {
        FOUR_CC('D', 'D', 'S', ' '),
        124,
        USUAL | (blocks ? LINEAR_SIZE : PITCH) | (mipped ? LEVEL_COUNT : 0),
        texture->height,
        texture->width,
        (uint32_t)(blocks ? chain_size(texture, 1, 1) : pitch_of(texture, 0, 1)),
        [7] = texture->levels,
        [19] = 32,
        [27] = TEXTURE | (mipped ? MIPPED : 0),
        [32] = formats[texture->format].dxgi,
        [33] = TWO_DIMENSIONS,
        [35] = TB_MAX(texture->layers, 1),
    };
    memcpy(words + 20, pixel_format(container, texture->format), sizeof formats->legacy);
    return tb_file_append(file, words, is_legacy(container) ? 128 : sizeof words, err);
}

struct tb_texture_surface tb_dds_surface(const struct tb_texture *texture, int layer, int level)
{
    return (struct tb_texture_surface){layer * chain_size(texture, texture->levels, 1) +
                                           chain_size(texture, level, 1),
                                       pitch_of(texture, level, 1)};
}

bool tb_oitd_start(struct tb_file *file, const struct tb_texture *texture, struct tb_error *err)
{
    enum { PLAIN = 3, ARRAY = 4, VERSION = 1 };
    uint32_t words[] = {FOUR_CC('O', 'I', 'T', 'D'), texture->width, texture->height,
                        TB_MAX(texture->layers, 1)};
    uint8_t bytes[] = {texture->levels, texture->layers ? ARRAY : PLAIN,
                       formats[texture->format].ogre, 0, VERSION};
    return tb_file_append(file, words, sizeof words, err) &&
           tb_file_append(file, bytes, sizeof bytes, err);
}

struct tb_texture_surface tb_oitd_surface(const struct tb_texture *texture, int layer, int level)
{
    uint64_t before = chain_size(texture, level, 4);
    uint64_t one = chain_size(texture, level + 1, 4) - before;
    return (struct tb_texture_surface){before * TB_MAX(texture->layers, 1) + layer * one,
                                       pitch_of(texture, level, 4)};
}
