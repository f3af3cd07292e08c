/* texture.h: the shape of a GPU texture, whatever file holds it. */
#ifndef TB_TEXTURE_H
#define TB_TEXTURE_H

#include <stdint.h>

enum tb_texel_format {
    TB_R8,
    TB_RG8,
    TB_RGBA8,
    TB_RGBA8_SRGB,
    TB_R16,
    TB_R32_UINT,
    TB_R32_FLOAT,
    TB_BC4,
    TB_BC5,
    TB_FORMAT_COUNT,
};

/* Vulkan's names, less VK_FORMAT_. Ends with NULL. */
extern const char *const tb_texel_format_names[];

enum { TB_MAX_LEVELS = 20 };

struct tb_texture {
    enum tb_texel_format format;
    int width, height;
    int layers; /* 0 for a plain texture, else the length of an array */
    int levels;
};

/* Bytes in a texel, or in a 4 x 4 block of a BC format. */
int tb_texel_size(enum tb_texel_format format);

/* Bytes in a level, all layers together. */
uint64_t tb_level_size(const struct tb_texture *texture, int level);

#endif
