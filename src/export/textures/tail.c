#include "export/textures/tail.h"

#include "format/bc4.h"
#include "stage/control/packing.h"

#include <stdlib.h>
#include <string.h>

int tb_full_chain_levels(int width, int height)
{
    int levels = 1;
    while (TB_MAX(width, height) >> levels)
        levels++;
    return levels;
}

bool tb_tail_open(struct tb_tail *tail, const struct tb_spool *head, struct tb_error *err)
{
    int first = TB_MIN(head->levels, head->atlas->levels - 1);
    struct tb_packing packing;
    if (!tb_packing_of(&packing, head->job->folder, err))
        return false;
    const struct tb_field *fields = packing.layout.fields;
    *tail = (struct tb_tail){
        .head = head,
        .plain = {head->atlas, head->map, head->map->format, .first_level = first,
                  .levels = head->atlas->levels - first, .job = head->job},
        .flags = head->map->kind == TB_ATLAS_HOLES
                     ? UINT8_MAX
                     : tb_field_put(&fields[TB_HOLE], 1) | tb_field_put(&fields[TB_NAVIGABLE], 1),
    };
    return tb_spool_fill(&tail->plain, err);
}

/* Words are never averaged, and a flag needs all four taps, so that no hole grows. */
static uint32_t combine(const struct tb_tail *tail, const uint32_t taps[4])
{
    enum tb_atlas_kind kind = tail->plain.map->kind;
    if (kind == TB_ATLAS_CONTROL || kind == TB_ATLAS_HOLES)
        return taps[0] & (~tail->flags | (taps[1] & taps[2] & taps[3]));
    uint32_t most = kind == TB_ATLAS_HEIGHT ? UINT16_MAX : UINT8_MAX, texel = 0;
    for (int shift = 0; shift < 32; shift += kind == TB_ATLAS_HEIGHT ? 16 : 8) {
        uint32_t sum = 2;
        for (int tap = 0; tap < 4; tap++)
            sum += taps[tap] >> shift & most;
        texel |= sum / 4 << shift;
    }
    return texel;
}

/* In place. */
static struct tb_size halve(const struct tb_tail *tail, uint8_t *texels, struct tb_size size)
{
    struct tb_size half = {TB_MAX(size.width / 2, 1), TB_MAX(size.height / 2, 1)};
    size_t bytes = tb_texel_size(tail->plain.format);
    for (int y = 0; y < half.height; y++)
        for (int x = 0; x < half.width; x++) {
            uint32_t taps[4] = {0};
            for (int tap = 0; tap < 4; tap++) {
                size_t row = TB_MIN(2 * y + tap / 2, size.height - 1);
                size_t column = TB_MIN(2 * x + tap % 2, size.width - 1);
                memcpy(&taps[tap], texels + (row * size.width + column) * bytes, bytes);
            }
            uint32_t texel = combine(tail, taps);
            memcpy(texels + ((size_t)y * half.width + x) * bytes, &texel, bytes);
        }
    return half;
}

/* Cells that overhang the level repeat its edge. */
static void encode(const struct tb_tail *tail, const uint8_t *texels, struct tb_size size,
                   uint8_t *cells)
{
    size_t bytes = tb_texel_size(tail->plain.format);
    int channels = tb_texel_size(tail->head->format) / TB_BC4_BYTES;
    for (int y = 0; y < size.height; y += 4)
        for (int x = 0; x < size.width; x += 4)
            for (int channel = 0; channel < channels; channel++, cells += TB_BC4_BYTES) {
                uint8_t cell[16];
                for (int i = 0; i < 16; i++) {
                    size_t row = TB_MIN(y + i / 4, size.height - 1);
                    size_t texel = row * size.width + TB_MIN(x + i % 4, size.width - 1);
                    cell[i] = texels[texel * bytes + tail->head->first_channel + channel];
                }
                tb_bc4_encode(cells, (struct tb_channel){cell, 1, 4}, 0, 0,
                              (struct tb_rect){0, 0, 4, 4});
            }
}

uint8_t *tb_tail_level(const struct tb_tail *tail, struct tb_rect blocks, int level,
                       struct tb_error *err)
{
    const struct tb_spool *plain = &tail->plain;
    int held = TB_MIN(level, plain->atlas->levels - 1), side = tb_spool_side(plain, held);
    struct tb_size size = {blocks.width * side, blocks.height * side};
    struct tb_rect rect = {blocks.x * side, blocks.y * side, size.width, size.height};
    uint8_t *texels = tb_alloc(tb_area(rect), tb_texel_size(plain->format), err);
    if (!texels || !tb_spool_read(plain, held, rect, texels, err)) {
        free(texels);
        return NULL;
    }
    for (; held < level; held++)
        size = halve(tail, texels, size);
    if (tail->head->format == plain->format)
        return texels;
    struct tb_texture texture = {tail->head->format, size.width, size.height, 0, 1};
    uint8_t *cells = tb_alloc(tb_level_size(&texture, 0), 1, err);
    if (cells)
        encode(tail, texels, size, cells);
    free(texels);
    return cells;
}
