#include "stage/atlas/band.h"

#include "base/hash.h"
#include "kernels/cells.h"
#include "kernels/heights.h"
#include "kernels/shares.h"

#include <stdlib.h>
#include <string.h>

void tb_band_free(struct tb_band *band)
{
    for (int map = 0; map < TB_MAX_ATLAS_MAPS; map++)
        free(band->texels[map].data);
    free(band->hashes.data);
    free(band->heights.data);
    free(band->scratch.data);
}

size_t tb_band_level_offset(const struct tb_band *band, const struct tb_atlas *atlas, int map,
                            int level)
{
    size_t texels = 0;
    for (size_t side = atlas->block; level > 0; level--, side /= 2)
        texels += band->blocks.width * side * side;
    return texels * tb_texel_size(atlas->maps[map].format);
}

/* One block of one plane, `block` counting from the strip's first. */
static void *block_of(const struct tb_strip *strip, enum tb_atlas_kind kind, int level, int plane,
                      int block)
{
    struct tb_planes planes = strip->levels[kind][level];
    size_t size = planes.texels / strip->blocks.width * planes.texel_size;
    return (uint8_t *)tb_job_plane(strip->chain->job, planes, plane) + block * size;
}

/* A block's texels as the page holds them: as they are, or with their channels interleaved. */
static const uint8_t *texels_of(const struct tb_strip *strip, const struct tb_atlas_map *map,
                                int level, int block, uint8_t *scratch)
{
    struct tb_planes planes = strip->levels[map->kind][level];
    size_t channels = tb_texel_size(map->format), area = planes.texels / strip->blocks.width;
    if ((size_t)planes.texel_size == channels)
        return block_of(strip, map->kind, level, 0, block);
    memset(scratch, 0, area * channels);
    for (int plane = 0; plane < planes.count; plane++) {
        size_t channel = map->kind == TB_ATLAS_WEIGHTS
                             ? (int)strip->weights->bands[plane] - map->first_layer
                             : plane;
        if (channel < channels)
            TB_BEST(tb_set_channel, scratch, block_of(strip, map->kind, level, plane, block), area,
                    channels, (int)channel);
    }
    return scratch;
}

static void lay_out_map(struct tb_band *band, const struct tb_strip *strip, int index)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    const struct tb_atlas_map *map = &atlas->maps[index];
    for (int block = 0; block < strip->blocks.width; block++) {
        int column = strip->blocks.x - band->blocks.x + block;
        uint64_t hash = 0;
        uint8_t *rows = band->texels[index].data;
        for (int level = 0; level < atlas->levels; level++) {
            size_t side = atlas->block >> level, row = side * tb_texel_size(map->format);
            const uint8_t *texels = texels_of(strip, map, level, block, band->scratch.data);
            hash = tb_hash(texels, side * row, hash);
            for (size_t y = 0; y < side; y++, rows += band->blocks.width * row)
                memcpy(rows + column * row, texels + y * row, row);
        }
        ((uint64_t *)band->hashes.data)[index * band->blocks.width + column] = hash;
    }
}

static void measure_heights(struct tb_band *band, const struct tb_strip *strip)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    for (int block = 0; block < strip->blocks.width; block++) {
        uint16_t *record = band->heights.data;
        record += (strip->blocks.x - band->blocks.x + block) * tb_height_record_length(atlas);
        const uint16_t *finest = block_of(strip, TB_ATLAS_HEIGHT, 0, 0, block);
        TB_BEST(tb_height_bounds, record, finest, (size_t)atlas->block * atlas->block);
        for (int level = 1; level < atlas->levels; level++)
            TB_BEST(tb_height_error, &record[1 + level], finest, atlas->block,
                    block_of(strip, TB_ATLAS_HEIGHT, level, 0, block), atlas->block >> level,
                    atlas->filter == TB_FILTER_PINNED, band->scratch.data);
    }
}

/* Each sample is handed over once, by the block that it starts; the last ones take the far edge. */
static bool collect_words(const struct tb_strip *strip, struct tb_collector *collector, int worker,
                          struct tb_error *err)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    const struct tb_terrain *terrain = strip->sources->terrain;
    for (int block = 0; block < strip->blocks.width; block++) {
        int x = strip->blocks.x + block, y = strip->blocks.y;
        struct tb_rect own = {x * atlas->stride, y * atlas->stride, atlas->stride, atlas->stride};
        if (x == atlas->blocks.width - 1)
            own.width = terrain->width - own.x;
        if (y == atlas->blocks.height - 1)
            own.height = terrain->height - own.y;
        tb_chain_count(strip->chain, own);
        const uint32_t *words = block_of(strip, TB_ATLAS_CONTROL, 0, 0, block);
        if (!tb_collector_add(collector, own, words + atlas->gutter * (atlas->block + 1),
                              atlas->block, worker, err))
            return false;
    }
    return true;
}

static void take_strip(struct tb_band *band, const struct tb_strip *strip)
{
    const struct tb_atlas *atlas = strip->sources->atlas;
    for (int level = 1; band->kinds >> TB_ATLAS_WEIGHTS & 1 && level < atlas->levels; level++) {
        struct tb_planes planes = strip->levels[TB_ATLAS_WEIGHTS][level];
        tb_normalise_weights(tb_job_plane(strip->chain->job, planes, 0), planes.stride,
                             planes.texels, planes.count);
    }
    for (int map = 0; map < atlas->map_count; map++)
        if (band->kinds >> atlas->maps[map].kind & 1)
            lay_out_map(band, strip, map);
    if (band->kinds >> TB_ATLAS_HEIGHT & 1)
        measure_heights(band, strip);
}

static size_t heights_size(const struct tb_band *band, const struct tb_atlas *atlas)
{
    return (size_t)band->blocks.width * tb_height_record_length(atlas) * sizeof(uint16_t);
}

static bool reserve(struct tb_band *band, const struct tb_atlas *atlas, struct tb_error *err)
{
    for (int map = 0; map < atlas->map_count; map++)
        if (band->kinds >> atlas->maps[map].kind & 1 &&
            !tb_reserve(&band->texels[map], tb_band_level_offset(band, atlas, map, atlas->levels),
                        err))
            return false;
    return tb_reserve(&band->hashes,
                      (size_t)atlas->map_count * band->blocks.width * sizeof(uint64_t), err) &&
           tb_reserve(&band->heights, heights_size(band, atlas), err) &&
           tb_reserve(&band->scratch, (size_t)atlas->block * atlas->block * 4, err);
}

static bool write_records(const struct tb_band *band, const struct tb_block_file *records,
                          struct tb_error *err)
{
    const struct tb_atlas *atlas = records->atlas;
    const uint64_t *hashes = band->hashes.data;
    struct tb_rect blocks = band->blocks;
    for (int map = 0; map < atlas->map_count; map++, hashes += blocks.width)
        if (band->kinds >> atlas->maps[map].kind & 1 &&
            !tb_file_write(&records->file, tb_block_hash_offset(atlas, map, blocks.x, blocks.y),
                           hashes, blocks.width * sizeof *hashes, err))
            return false;
    return !(band->kinds >> TB_ATLAS_HEIGHT & 1) ||
           tb_file_write(&records->file, tb_block_heights_offset(atlas, blocks.x, blocks.y),
                         band->heights.data, heights_size(band, atlas), err);
}

bool tb_band_bake(struct tb_band *band, const struct tb_atlas_sources *sources,
                  const struct tb_block_file *records, struct tb_collector *collector, int worker,
                  struct tb_error *err)
{
    const struct tb_atlas *atlas = sources->atlas;
    if (!reserve(band, atlas, err))
        return false;
    size_t texels = tb_device_job_texels(sources->control->device) /
                    tb_ceil_div(sources->terrain->layer_count, 16);
    int length = TB_MAX((int)(texels / atlas->block / atlas->block), 1);
    int strips = tb_ceil_div(band->blocks.width, length);
    /* Neighbouring bands run at once and read the same tiles. Starting them at different places
     * keeps one from waiting while the other decodes. */
    int first = band->blocks.y % 2 * strips / 2;
    for (int i = 0; i < strips; i++) {
        struct tb_strip strip;
        struct tb_rect blocks = {band->blocks.x + (first + i) % strips * length, band->blocks.y,
                                 length, 1};
        struct tb_chain chain;
        bool ok = tb_chain_open(&chain, sources->control->device, err) &&
                  tb_strip_bake(&strip, &chain, sources, tb_rect_meet(blocks, band->blocks),
                                band->kinds, err);
        if (ok)
            take_strip(band, &strip);
        ok = ok && (!collector || !(band->kinds >> TB_ATLAS_CONTROL & 1) ||
                    collect_words(&strip, collector, worker, err));
        tb_chain_close(&chain);
        if (!ok)
            return false;
    }
    return write_records(band, records, err);
}
