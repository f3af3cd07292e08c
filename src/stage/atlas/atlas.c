#include "stage/atlas/atlas.h"

#include "stage/atlas/flag_levels.h"
#include "stage/atlas/pages.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FILES = 100000 };

/* Why the sources of one page of a map make it stale; NULL if they do not. */
static const char *change_in(const struct tb_changes *changes, const struct tb_atlas *atlas,
                             enum tb_atlas_kind kind, struct tb_rect blocks)
{
    if (changes->atlas_reason.text[0])
        return changes->atlas_reason.text;
    if (tb_tile_set_meets(&changes->tiles[kind], tb_atlas_samples(atlas, blocks)))
        return changes->reasons[kind].text;
    if ((kind == TB_ATLAS_CONTROL || kind == TB_ATLAS_HOLES) &&
        tb_tile_set_meets(&changes->tiles[TB_CHANGED_FLAGS], tb_flag_samples(atlas, blocks)))
        return changes->reasons[TB_CHANGED_FLAGS].text;
    return NULL;
}

/* Fills `kinds`, keeps the files that need no work, and gives how many do. */
static size_t choose_pages(struct tb_folder *folder, const struct tb_atlas *atlas,
                           const struct tb_changes *changes, uint8_t *kinds)
{
    size_t total = (size_t)atlas->pages.width * atlas->pages.height, all_redone = 0;
    for (int index = 0; index < atlas->map_count; index++) {
        const struct tb_atlas_map *map = &atlas->maps[index];
        const char *reason = changes->atlas_reason.text;
        size_t redone = 0;
        for (size_t page = 0; page < total; page++) {
            int x = (int)(page % atlas->pages.width), y = (int)(page / atlas->pages.width);
            struct tb_phrase name = tb_atlas_page_name(map, x, y);
            const char *stale =
                change_in(changes, atlas, map->kind, tb_atlas_page_blocks(atlas, x, y));
            if (!stale && tb_publisher_is_intact(&folder->files, name.text)) {
                tb_publisher_keep(&folder->files, name.text);
                continue;
            }
            if (!reason[0])
                reason = stale ? stale : "a page was missing or edited";
            kinds[page] |= 1U << map->kind;
            redone++;
        }
        tb_run_explain(folder->files.run, tb_phrase("atlas/%s", map->name).text, redone, total,
                       "page", reason);
        all_redone += redone;
    }
    return all_redone;
}

static bool open_source(struct tb_map **map, struct tb_folder *folder, const char *name,
                        bool wanted, struct tb_error *err)
{
    return !wanted || (*map = tb_folder_open_map(folder, name, err));
}

static bool write_chosen(struct tb_folder *folder, struct tb_atlas_sources sources,
                         const uint8_t *kinds, bool keep_records, struct tb_collector *collector,
                         struct tb_error *err)
{
    const struct tb_atlas *atlas = sources.atlas;
    struct tb_block_file records = {0};
    bool heights = tb_atlas_find(atlas, "height") || tb_atlas_find(atlas, "normal");
    bool ok =
        open_source(&sources.heights, folder, "height.tif", heights, err) &&
        open_source(&sources.words, folder, "control.tif", !collector, err) &&
        open_source(&sources.holes, folder, "holes.tif",
                    tb_atlas_find(atlas, "holes") && tb_folder_has(folder, "holes.tif"), err) &&
        open_source(&sources.color, folder, "color.tif", tb_atlas_find(atlas, "color"), err) &&
        tb_block_file_create(&records, folder, atlas, keep_records, err) &&
        tb_write_pages(folder, &sources, kinds, &records, collector, err) &&
        tb_file_finish(&records.file, err);
    tb_file_close(&records.file);
    tb_map_close(sources.heights);
    tb_map_close(sources.words);
    tb_map_close(sources.holes);
    tb_map_close(sources.color);
    return ok;
}

static bool record_errors(struct tb_folder *folder, const struct tb_atlas *atlas,
                          struct tb_error *err)
{
    json_object_set_new(folder->atlas, "block_file", json_string(TB_BLOCK_FILE));
    if (!tb_atlas_find(atlas, "height"))
        return true;
    struct tb_block_file records;
    uint16_t steps[TB_MAX_LEVELS];
    bool ok = tb_block_file_open(&records, folder, atlas, err) &&
              tb_block_file_errors(&records, steps, err);
    tb_file_close(&records.file);
    json_t *errors = json_array();
    double range = folder->terrain.height_max - folder->terrain.height_min;
    for (int level = 0; ok && level < atlas->levels; level++)
        json_array_append_new(errors,
                              json_real(ceil(steps[level] * range / UINT16_MAX * 1000) / 1000));
    json_object_set_new(folder->atlas, "height_error", errors);
    return ok;
}

static bool warn_of_clamping(struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    if (terrain->lowest >= terrain->height_min && terrain->highest <= terrain->height_max)
        return true;
    struct tb_map *map = tb_folder_open_map(folder, "height.tif", err);
    float *metres = map ? tb_alloc(TB_TILE_SAMPLES, sizeof *metres, err) : NULL;
    size_t outside = 0;
    bool ok = metres;
    for (size_t tile = 0; ok && tile < tb_tile_count(tb_map_shape(map)); tile++) {
        struct tb_rect rect = tb_tile_rect(tb_map_shape(map), tile);
        ok = tb_map_read(map, rect, 0, metres, err);
        for (size_t i = 0; i < tb_area(rect); i++)
            outside += metres[i] < terrain->height_min || metres[i] > terrain->height_max;
    }
    if (ok)
        tb_warn(folder->files.run, "heights-clamped",
                "%zu heights lie outside %.9g to %.9g m, and were clamped; widen --height-range "
                "and, if it also gives a picture its heights, give those as --source-range",
                outside, terrain->height_min, terrain->height_max);
    free(metres);
    tb_map_close(map);
    return ok;
}

/* A last row or column of pages that is nearly empty costs an engine whole extra textures. */
static void note_spill(const struct tb_folder *folder, const struct tb_atlas *atlas)
{
    const struct tb_terrain *terrain = &folder->terrain;
    int counts[] = {atlas->blocks.width, atlas->blocks.height},
        fits[] = {terrain->width, terrain->height};
    for (int axis = 0; axis < 2; axis++) {
        int spill = counts[axis] % atlas->page_blocks;
        if (counts[axis] > atlas->page_blocks && spill > 0 && spill * 8 <= atlas->page_blocks)
            fits[axis] = (counts[axis] - spill) * atlas->stride + (atlas->gutter == 0);
    }
    if (fits[0] != terrain->width || fits[1] != terrain->height)
        tb_note(folder->files.run, "page-spill",
                "%d x %d samples just spill into %d x %d pages; --size %dx%d would fit in fewer",
                terrain->width, terrain->height, atlas->pages.width, atlas->pages.height, fits[0],
                fits[1]);
}

bool tb_stage_atlas(struct tb_folder *folder, const struct tb_atlas *atlas,
                    struct tb_control *control, const struct tb_changes *changes,
                    struct tb_collector *collector, struct tb_error *err)
{
    double started = tb_seconds();
    size_t pages = (size_t)atlas->pages.width * atlas->pages.height;
    if (pages * atlas->map_count > MOST_FILES)
        return tb_fail(err, TB_USAGE,
                       "--page %d would make %zu files, and the limit is %d; use larger pages",
                       atlas->page, pages * atlas->map_count, MOST_FILES);
    uint8_t *kinds = tb_alloc(pages, sizeof *kinds, err);
    if (!kinds)
        return false;
    struct tb_atlas_sources sources = {
        .terrain = &folder->terrain, .atlas = atlas, .control = control};
    bool ok =
        choose_pages(folder, atlas, changes, kinds) == 0
            ? tb_publisher_keep(&folder->files, TB_BLOCK_FILE)
            : write_chosen(folder, sources, kinds, !changes->atlas_reason.text[0], collector, err);
    free(kinds);
    note_spill(folder, atlas);
    tb_run_timed(folder->files.run, "atlas", started);
    return ok && record_errors(folder, atlas, err) &&
           (!tb_atlas_find(atlas, "height") || warn_of_clamping(folder, err));
}
