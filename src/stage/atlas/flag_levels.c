#include "stage/atlas/flag_levels.h"

#include <string.h>

/* A block and its surroundings. */
struct patch {
    struct tb_rect block, window; /* the window lies inside the terrain */
    bool pinned;
    const uint8_t *samples;
    uint16_t *columns; /* set samples in each column of a row of texels */
    uint8_t *verdicts; /* of the block's texels, and of the neighbours' that touch them */
};

struct tb_rect tb_flag_samples(const struct tb_atlas *atlas, struct tb_rect blocks)
{
    return tb_rect_grow(tb_atlas_samples(atlas, blocks), atlas->levels > 1 ? atlas->block / 2 : 0);
}

/* Where the samples of texel -1 to `side` start, along one axis of the window. A neighbour's texel
 * shares the boundary line. One that overhangs the terrain is moved inside, since padding repeats
 * the last sample and would give it many votes. */
static int first_sample(int block_start, int window_length, int texel, int side, int span)
{
    int start = block_start + texel * span + (texel < 0) - (texel == side);
    return TB_CLAMP(start, 0, TB_MAX(window_length - span, 0));
}

static void judge(const struct patch *patch, int side, int span)
{
    struct tb_rect window = patch->window;
    int width = TB_MIN(span, window.width), height = TB_MIN(span, window.height);
    uint8_t *verdict = patch->verdicts;
    uint16_t *restrict columns = patch->columns;
    for (int y = -1; y <= side; y++) {
        size_t top = first_sample(patch->block.y - window.y, window.height, y, side, span);
        memset(columns, 0, window.width * sizeof *columns);
        for (size_t row = top; row < top + height; row++)
            for (int x = 0; x < window.width; x++)
                columns[x] += patch->samples[row * window.width + x] != 0;
        for (int x = -1; x <= side; x++) {
            int left = first_sample(patch->block.x - window.x, window.width, x, side, span);
            int set = 0;
            for (int i = 0; i < width; i++)
                set += columns[left + i];
            *verdict++ = 4 * set >= 3 * width * height;
        }
    }
}

static bool is_set(const struct patch *patch, int side, int x, int y)
{
    const uint8_t *own = patch->verdicts + (size_t)(y + 1) * (side + 2) + x + 1;
    int across = (x == side - 1) - (x == 0), down = ((y == side - 1) - (y == 0)) * (side + 2);
    return *own && (!patch->pinned || (own[across] && own[down] && own[down + across]));
}

static void put(const struct tb_flag_texels *texels, int level, size_t i, bool set)
{
    uint32_t bits = set ? texels->bits : 0, *words = texels->levels[level];
    if (texels->texel_size == 1)
        ((uint8_t *)texels->levels[level])[i] = (uint8_t)bits;
    else
        words[i] = (words[i] & ~texels->bits) | bits;
}

static void fill(const struct tb_atlas *atlas, const struct tb_flag_texels *texels, bool set)
{
    for (int level = 1; level < atlas->levels; level++)
        for (size_t i = 0, side = atlas->block >> level; i < side * side; i++)
            put(texels, level, i, set);
}

bool tb_flag_levels(const struct tb_atlas *atlas, struct tb_node *map, int block_x, int block_y,
                    const struct tb_flag_texels *texels, struct tb_buffer *scratch,
                    struct tb_error *err)
{
    struct tb_rect one = {block_x, block_y, 1, 1};
    struct patch patch = {.block = tb_atlas_samples(atlas, one),
                          .pinned = tb_atlas_filter(atlas, TB_ATLAS_HOLES) == TB_FILTER_PINNED};
    patch.window = tb_rect_meet(tb_flag_samples(atlas, one), tb_bounds(map->shape));
    if (tb_is_zero(map, patch.window, 0)) {
        fill(atlas, texels, false);
        return true;
    }
    size_t area = tb_area(patch.window), most = atlas->block / 2 + 2;
    patch.columns = tb_reserve(scratch, 2 * (size_t)patch.window.width + area + most * most, err);
    if (!patch.columns)
        return false;
    uint8_t *samples = (uint8_t *)(patch.columns + patch.window.width);
    patch.samples = samples;
    patch.verdicts = samples + area;
    if (!tb_read(map, patch.window, 0, samples, err))
        return false;
    if (memcmp(samples, samples + 1, area - 1) == 0) { /* all alike, as most are */
        fill(atlas, texels, samples[0]);
        return true;
    }
    for (int level = 1; level < atlas->levels; level++) {
        int side = atlas->block >> level;
        judge(&patch, side, 1 << level);
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                put(texels, level, (size_t)y * side + x, is_set(&patch, side, x, y));
    }
    return true;
}
