#include "stage/atlas/read.h"

#include <stdlib.h>

struct tb_atlas_rows {
    const struct tb_folder *folder;
    const struct tb_atlas *atlas;
    const struct tb_atlas_map *map;
    int level, next_row;
    struct tb_ktx2_reader *pages[]; /* of the row of pages that is being read */
};

/* One page, refused unless it has the shape that the manifest promises. */
static struct tb_ktx2_reader *open_page(const struct tb_folder *folder,
                                        const struct tb_atlas *atlas,
                                        const struct tb_atlas_map *map, int page_x, int page_y,
                                        struct tb_error *err)
{
    struct tb_path path =
        tb_publisher_path(&folder->files, tb_atlas_page_name(map, page_x, page_y).text);
    struct tb_ktx2_reader *reader = tb_ktx2_open(path.text, err);
    if (!reader)
        return NULL;
    struct tb_texture expected = tb_atlas_page_texture(atlas, map, page_x, page_y);
    const struct tb_texture *found = tb_ktx2_texture(reader);
    if (found->format == expected.format && found->width == expected.width &&
        found->height == expected.height && found->layers == 0 && found->levels == expected.levels)
        return reader;
    tb_ktx2_close(reader);
    tb_error_set(err, TB_BAD_INPUT, "%s: does not match terrain.json; build the terrain again",
                 path.text);
    return NULL;
}

struct tb_atlas_rows *tb_atlas_rows_open(const struct tb_folder *folder,
                                         const struct tb_atlas *atlas,
                                         const struct tb_atlas_map *map, int level,
                                         struct tb_error *err)
{
    if (level < 0 || level >= atlas->levels) {
        tb_error_set(err, TB_USAGE, "%s: has no level %d; its last is %d%s",
                     folder->files.folder.text, level, atlas->levels - 1,
                     atlas->levels == 1 ? " until `terrabake mips` is run" : "");
        return NULL;
    }
    struct tb_atlas_rows *rows =
        tb_alloc(1, sizeof *rows + atlas->pages.width * sizeof(void *), err);
    if (rows)
        *rows =
            (struct tb_atlas_rows){.folder = folder, .atlas = atlas, .map = map, .level = level};
    return rows;
}

bool tb_atlas_rows_read(struct tb_atlas_rows *rows, int count, void *texels, struct tb_error *err)
{
    const struct tb_atlas *atlas = rows->atlas;
    int page_rows = atlas->page_blocks * atlas->block >> rows->level;
    uint8_t *to = texels;
    for (; count > 0; count--, rows->next_row++)
        for (int x = 0; x < atlas->pages.width; x++) {
            struct tb_ktx2_reader **page = &rows->pages[x];
            if (rows->next_row % page_rows == 0) {
                tb_ktx2_close(*page);
                *page =
                    open_page(rows->folder, atlas, rows->map, x, rows->next_row / page_rows, err);
                if (!*page)
                    return false;
            }
            size_t size = (size_t)(tb_ktx2_texture(*page)->width >> rows->level) *
                          tb_texel_size(rows->map->format);
            if (!tb_ktx2_read(*page, rows->level, to, size, err))
                return false;
            to += size;
        }
    return true;
}

void tb_atlas_rows_close(struct tb_atlas_rows *rows)
{
    for (int x = 0; rows && x < rows->atlas->pages.width; x++)
        tb_ktx2_close(rows->pages[x]);
    free(rows);
}
