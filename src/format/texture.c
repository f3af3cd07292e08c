#include "format/texture.h"

#include "base/grid.h"

const char *const tb_texel_format_names[] = {
    "R8_UNORM", "R8G8_UNORM", "R8G8B8A8_UNORM",  "R8G8B8A8_SRGB",   "R16_UNORM",
    "R32_UINT", "R32_SFLOAT", "BC4_UNORM_BLOCK", "BC5_UNORM_BLOCK", NULL};

int tb_texel_size(enum tb_texel_format format)
{
    static const int sizes[TB_FORMAT_COUNT] = {1, 2, 4, 4, 2, 4, 4, 8, 16};
    return sizes[format];
}

uint64_t tb_level_size(const struct tb_texture *texture, int level)
{
    int unit = texture->format == TB_BC4 || texture->format == TB_BC5 ? 4 : 1;
    uint64_t across = tb_ceil_div(TB_MAX(texture->width >> level, 1), unit);
    uint64_t down = tb_ceil_div(TB_MAX(texture->height >> level, 1), unit);
    return across * down * tb_texel_size(texture->format) * TB_MAX(texture->layers, 1);
}
