#include "stage/atlas/atlas.h"

#include "stage/atlas/cached_pages.h"
#include "stage/atlas/flag_levels.h"
#include "store/cache/cached_map.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FILES = 100000 };

/* Why the sources of one page of a map make it stale; NULL if they do not. */
static const char *change_in(const struct tb_atlas_sources *sources, enum tb_atlas_kind kind,
                             struct tb_rect blocks)
{
    const struct tb_stale *stale = sources->stale;
    if (sources->reason.text[0])
        return sources->reason.text;
    if (tb_stale_meets(&stale[kind], tb_atlas_samples(sources->atlas, blocks)))
        return stale[kind].reason.text;
    for (int i = TB_HOLE_FLAGS; i < TB_HOLE_FLAGS + tb_atlas_flag_sources(kind); i++)
        if (tb_stale_meets(&stale[i], tb_flag_samples(sources->atlas, blocks)))
            return stale[i].reason.text;
    return NULL;
}

/* Fills `kinds`, keeps the files that need no work, and gives how many do. */
static size_t choose_pages(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                           uint8_t *kinds)
{
    const struct tb_atlas *atlas = sources->atlas;
    size_t total = (size_t)atlas->pages.width * atlas->pages.height, all_redone = 0;
    for (int index = 0; index < atlas->map_count; index++) {
        const struct tb_atlas_map *map = &atlas->maps[index];
        const char *reason = sources->reason.text;
        size_t redone = 0;
        for (size_t page = 0; page < total; page++) {
            int x = (int)(page % atlas->pages.width), y = (int)(page / atlas->pages.width);
            struct tb_phrase name = tb_atlas_page_name(map, x, y);
            const char *stale = change_in(sources, map->kind, tb_atlas_page_blocks(atlas, x, y));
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

static bool write_chosen(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                         uint8_t *kinds, struct tb_collector *collector, struct tb_error *err)
{
    struct tb_block_file records = {0};
    bool ok =
        tb_block_file_create(&records, folder, sources->atlas, !sources->reason.text[0], err) &&
        (folder->files.run->cache
             ? tb_write_cached_pages(folder, sources, kinds, &records, err)
             : tb_write_pages(folder, sources, kinds, &records, collector, err)) &&
        tb_file_finish(&records.file, err);
    tb_file_close(&records.file);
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

bool tb_warn_of_clamping(struct tb_run *run, const struct tb_terrain *terrain,
                         struct tb_node *heights, struct tb_error *err)
{
    if (heights && terrain->lowest >= terrain->height_min &&
        terrain->highest <= terrain->height_max) {
        tb_node_close(heights);
        return true;
    }
    struct tb_extremes found;
    if (!tb_cached_extremes(run, heights, (float)terrain->height_min, (float)terrain->height_max,
                            &found, err))
        return false;
    if (found.outside > 0)
        tb_warn(run, "heights-clamped",
                "%ju heights lie outside %.9g to %.9g m, and were clamped; widen --height-range "
                "and, if it also gives a picture its heights, give those as --source-range",
                (uintmax_t)found.outside, terrain->height_min, terrain->height_max);
    return true;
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

bool tb_stage_atlas(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                    struct tb_collector *collector, struct tb_error *err)
{
    const struct tb_atlas *atlas = sources->atlas;
    double started = tb_seconds();
    size_t pages = (size_t)atlas->pages.width * atlas->pages.height;
    if (pages * atlas->map_count > MOST_FILES)
        return tb_fail(err, TB_USAGE,
                       "--page %d would make %zu files, and the limit is %d; use larger pages",
                       atlas->page, pages * atlas->map_count, MOST_FILES);
    uint8_t *kinds = tb_alloc(pages, sizeof *kinds, err);
    if (!kinds)
        return false;
    bool ok = choose_pages(folder, sources, kinds) == 0
                  ? tb_publisher_keep(&folder->files, TB_BLOCK_FILE)
                  : write_chosen(folder, sources, kinds, collector, err);
    free(kinds);
    note_spill(folder, atlas);
    tb_run_timed(folder->files.run, "atlas", started);
    const struct tb_node *steps = sources->nodes[TB_ATLAS_HEIGHT];
    return ok && (tb_is_shard(folder->files.run) || record_errors(folder, atlas, err)) &&
           (!steps || tb_warn_of_clamping(folder->files.run, &folder->terrain,
                                          tb_share(steps->inputs[0]), err));
}
