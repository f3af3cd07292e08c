#include "stage/atlas/cached_pages.h"

#include "base/hash.h"
#include "base/json.h"
#include "graph/effort.h"
#include "stage/atlas/flag_levels.h"
#include "store/cache/files.h"

#include <stdlib.h>

struct page_caching {
    struct tb_folder *folder;
    const struct tb_atlas_sources *sources;
    const struct tb_block_file *records;
    uint8_t *kinds;
    uint64_t setting;
};

static struct tb_rect blocks_of_page(const struct tb_atlas *atlas, size_t page)
{
    return tb_atlas_page_blocks(atlas, (int)(page % atlas->pages.width),
                                (int)(page / atlas->pages.width));
}

static struct tb_phrase name_of(const struct tb_atlas *atlas, size_t page, int map)
{
    return tb_atlas_page_name(&atlas->maps[map], (int)(page % atlas->pages.width),
                              (int)(page / atlas->pages.width));
}

static struct tb_rect within(const struct tb_terrain *terrain, struct tb_rect rect)
{
    return tb_rect_meet(rect, (struct tb_rect){0, 0, terrain->width, terrain->height});
}

static double effort(void *context, size_t page)
{
    const struct tb_atlas_sources *sources = ((const struct page_caching *)context)->sources;
    struct tb_rect samples = within(
        sources->terrain, tb_atlas_samples(sources->atlas, blocks_of_page(sources->atlas, page)));
    double sum = 0;
    for (int kind = 0; kind < TB_ATLAS_KINDS; kind++)
        sum += sources->nodes[kind] ? tb_effort(sources->nodes[kind], samples) : 0;
    return sum;
}

static uint64_t key_of(const struct page_caching *caching, size_t page, int map)
{
    const struct tb_atlas_sources *sources = caching->sources;
    const struct tb_atlas *atlas = sources->atlas;
    enum tb_atlas_kind kind = atlas->maps[map].kind;
    struct tb_rect blocks = blocks_of_page(atlas, page);
    uint64_t key = tb_hash(&map, sizeof map, caching->setting);
    key = tb_key_with(key, sources->nodes[kind],
                      within(sources->terrain, tb_atlas_samples(atlas, blocks)));
    for (int i = 0; i < tb_atlas_flag_sources(kind); i++)
        key = tb_key_with(key, sources->nodes[TB_HOLE_FLAGS + i],
                          within(sources->terrain, tb_flag_samples(atlas, blocks)));
    return key == TB_NO_KEY ? key : tb_hash(&blocks, sizeof blocks, key);
}

static size_t heights_size(const struct tb_atlas *atlas, int map)
{
    bool has_heights = atlas->maps[map].kind == TB_ATLAS_HEIGHT;
    return has_heights ? tb_height_record_length(atlas) * sizeof(uint16_t) : 0;
}

static size_t notes_size(const struct tb_atlas *atlas, size_t page, int map)
{
    return tb_area(blocks_of_page(atlas, page)) * (sizeof(uint64_t) + heights_size(atlas, map));
}

static bool move_bytes(const struct tb_file *file, uint64_t offset, char *notes, size_t size,
                       bool to_file, struct tb_error *err)
{
    return to_file ? tb_file_write(file, offset, notes, size, err)
                   : tb_file_read(file, offset, notes, size, err);
}

static bool move_records(const struct tb_block_file *records, size_t page, int map, char *notes,
                         bool to_file, struct tb_error *err)
{
    const struct tb_atlas *atlas = records->atlas;
    struct tb_rect blocks = blocks_of_page(atlas, page);
    size_t hashes = blocks.width * sizeof(uint64_t),
           heights = blocks.width * heights_size(atlas, map);
    bool ok = true;
    for (int y = blocks.y; ok && y < blocks.y + blocks.height; y++, notes += hashes + heights)
        ok = move_bytes(&records->file, tb_block_hash_offset(atlas, map, blocks.x, y), notes,
                        hashes, to_file, err) &&
             move_bytes(&records->file, tb_block_heights_offset(atlas, blocks.x, y), notes + hashes,
                        heights, to_file, err);
    return ok;
}

static bool is_wanted(const struct page_caching *caching, size_t page, int map)
{
    return caching->kinds[page] >> caching->sources->atlas->maps[map].kind & 1;
}

static bool fetch_page(void *context, size_t page, int worker, struct tb_error *err)
{
    (void)worker;
    const struct page_caching *caching = context;
    const struct tb_atlas *atlas = caching->sources->atlas;
    struct tb_publisher *files = &caching->folder->files;
    unsigned missing = 0;
    bool ok = true;
    for (int map = 0; ok && map < atlas->map_count; map++) {
        if (!is_wanted(caching, page, map))
            continue;
        struct tb_entry entry = {0};
        struct tb_phrase name = name_of(atlas, page, map);
        if (tb_entry_find(files->run->cache, key_of(caching, page, map), &entry) &&
            entry.notes_size == notes_size(atlas, page, map) &&
            tb_stage_from_entry(files, &entry, (struct tb_list){(const char *[]){name.text}, 1}))
            ok = move_records(caching->records, page, map, entry.notes.data, true, err);
        else
            missing |= 1U << atlas->maps[map].kind;
        tb_entry_free(&entry);
    }
    caching->kinds[page] = missing;
    return ok;
}

static bool store_page(void *context, size_t page, int worker, struct tb_error *err)
{
    (void)worker;
    const struct page_caching *caching = context;
    const struct tb_atlas *atlas = caching->sources->atlas;
    bool ok = true;
    for (int map = 0; ok && map < atlas->map_count; map++) {
        if (!is_wanted(caching, page, map))
            continue;
        struct tb_entry entry = {.place.key = key_of(caching, page, map),
                                 .notes_size = notes_size(atlas, page, map)};
        struct tb_phrase name = name_of(atlas, page, map);
        ok = tb_reserve(&entry.notes, entry.notes_size, err) &&
             move_records(caching->records, page, map, entry.notes.data, false, err);
        if (ok && entry.place.key != TB_NO_KEY)
            tb_store_staged(&caching->folder->files, &entry,
                            (struct tb_list){(const char *[]){name.text}, 1});
        tb_entry_free(&entry);
    }
    return ok;
}

bool tb_write_cached_pages(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                           uint8_t *kinds, const struct tb_block_file *records,
                           struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    json_t *setting = json_pack("[O O? i]", folder->stages[TB_ATLAS], folder->stages[TB_MIPS],
                                folder->compression);
    struct page_caching caching = {folder, sources, records, kinds, tb_hash_json(setting)};
    json_decref(setting);
    size_t pages = (size_t)sources->atlas->pages.width * sources->atlas->pages.height;
    struct tb_share share = tb_own_share(run, pages, effort, &caching);
    for (size_t page = 0; page < pages; page++)
        kinds[page] = page >= share.first && page < share.end ? kinds[page] : 0;
    return tb_parallel(run->jobs, pages, fetch_page, &caching, err) &&
           tb_write_pages(folder, sources, kinds, records, NULL, err) &&
           tb_parallel(run->jobs, pages, store_page, &caching, err);
}
