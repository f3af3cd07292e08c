#include "stage/atlas/block_file.h"

#include <stdlib.h>
#include <string.h>

struct header {
    char magic[8];
    uint32_t version, across, down, levels, maps, has_heights;
};

static struct header header_of(const struct tb_atlas *atlas)
{
    return (struct header){"TBBLOCKS",
                           1,
                           atlas->blocks.width,
                           atlas->blocks.height,
                           atlas->levels,
                           atlas->map_count,
                           tb_atlas_find(atlas, "height") != NULL};
}

uint64_t tb_block_hash_offset(const struct tb_atlas *atlas, int map, int x, int y)
{
    uint64_t index = ((uint64_t)map * atlas->blocks.height + y) * atlas->blocks.width + x;
    return sizeof(struct header) + index * sizeof(uint64_t);
}

uint64_t tb_block_heights_offset(const struct tb_atlas *atlas, int x, int y)
{
    uint64_t index = (uint64_t)y * atlas->blocks.width + x;
    return tb_block_hash_offset(atlas, atlas->map_count, 0, 0) +
           index * tb_height_record_length(atlas) * sizeof(uint16_t);
}

bool tb_block_file_create(struct tb_block_file *blocks, struct tb_folder *folder,
                          const struct tb_atlas *atlas, bool keep, struct tb_error *err)
{
    struct tb_path path;
    struct tb_file earlier = {0};
    struct header header = header_of(atlas);
    *blocks = (struct tb_block_file){.atlas = atlas};
    if (!tb_publisher_stage(&folder->files, TB_BLOCK_FILE, &path, err) ||
        !tb_file_create(&blocks->file, path.text, err))
        return false;
    if (!keep)
        return tb_file_append(&blocks->file, &header, sizeof header, err);
    bool ok =
        tb_file_open(&earlier, tb_path_join(folder->files.folder.text, TB_BLOCK_FILE).text, err) &&
        tb_file_append_from(&blocks->file, &earlier, 0, earlier.size, err);
    tb_file_close(&earlier);
    return ok;
}

bool tb_block_file_open(struct tb_block_file *blocks, const struct tb_folder *folder,
                        const struct tb_atlas *atlas, struct tb_error *err)
{
    struct header found, expected = header_of(atlas);
    *blocks = (struct tb_block_file){.atlas = atlas};
    if (!tb_file_open(&blocks->file, tb_publisher_path(&folder->files, TB_BLOCK_FILE).text, err) ||
        !tb_file_read(&blocks->file, 0, &found, sizeof found, err))
        return false;
    uint64_t size =
        tb_block_heights_offset(atlas, 0, expected.has_heights ? atlas->blocks.height : 0);
    return (memcmp(&found, &expected, sizeof found) == 0 && blocks->file.size == size) ||
           tb_fail(err, TB_BAD_INPUT, "%s: does not match terrain.json; build the terrain again",
                   blocks->file.path.text);
}

bool tb_block_file_errors(const struct tb_block_file *blocks, uint16_t errors[TB_MAX_LEVELS],
                          struct tb_error *err)
{
    const struct tb_atlas *atlas = blocks->atlas;
    size_t length = tb_height_record_length(atlas), count = length * atlas->blocks.width;
    uint16_t *row = tb_alloc(count, sizeof *row, err);
    bool ok = row;
    memset(errors, 0, TB_MAX_LEVELS * sizeof *errors);
    for (int y = 0; ok && y < atlas->blocks.height; y++) {
        ok = tb_file_read(&blocks->file, tb_block_heights_offset(atlas, 0, y), row,
                          count * sizeof *row, err);
        for (const uint16_t *record = row; record < row + count; record += length)
            for (int level = 1; level < atlas->levels; level++)
                errors[level] = TB_MAX(errors[level], record[1 + level]);
    }
    free(row);
    return ok;
}
