#include "stage/atlas/pages.h"

#include "base/threads.h"
#include "format/ktx2.h"
#include "format/zstd_grid.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_OPEN_FILES = 256, BEST_COMPRESSOR_BYTES = 8 << 20 };

struct item {
    int page, band;
};

/* One map of a band, while it waits for its turn in the file. */
struct band_rows {
    struct tb_buffer bytes; /* its levels, end to end; compressed already if that is `fast` */
    size_t sizes[TB_MAX_LEVELS], stored_sizes[TB_MAX_LEVELS];
};

struct baker {
    struct tb_band band;
    struct tb_buffer scratch;
};

struct page_writer {
    struct tb_folder *folder;
    const struct tb_atlas_sources *sources;
    const uint8_t *kinds;
    const struct tb_block_file *records;
    struct tb_collector *collector;
    struct item *items;
    size_t item_count;
    atomic_size_t items_done;
    struct baker *bakers;
    struct band_rows *slots; /* [slot * map_count + map] */
    int slot_count, jobs;
    struct tb_ktx2_writer **files; /* [page * map_count + map], while that page is open */
};

static struct tb_rect blocks_of(const struct tb_atlas *atlas, int page)
{
    return tb_atlas_page_blocks(atlas, page % atlas->pages.width, page / atlas->pages.width);
}

/* Groups of pages that are together about `at_once` full pages wide, each from the top down. */
static void order_items(struct page_writer *writer, int at_once)
{
    const struct tb_atlas *atlas = writer->sources->atlas;
    int pages = atlas->pages.width * atlas->pages.height;
    for (int first = 0, end = 0; first < pages; first = end) {
        for (int width = 0, files = 0;
             end < pages && width < at_once * atlas->page_blocks && files < MOST_OPEN_FILES; end++)
            if (writer->kinds[end]) {
                width += blocks_of(atlas, end).width;
                files += atlas->map_count;
            }
        for (int band = 0; band < atlas->page_blocks; band++)
            for (int page = first; page < end; page++)
                if (writer->kinds[page] && band < blocks_of(atlas, page).height)
                    writer->items[writer->item_count++] = (struct item){page, band};
    }
}

static size_t page_of(void *context, size_t item)
{
    return ((struct page_writer *)context)->items[item].page;
}

static struct band_rows *rows_of(const struct page_writer *writer, size_t item, int map)
{
    return &writer->slots[item % writer->slot_count * writer->sources->atlas->map_count + map];
}

static bool take_rows(const struct page_writer *writer, size_t index, int map, struct baker *baker,
                      struct tb_error *err)
{
    const struct tb_atlas *atlas = writer->sources->atlas;
    struct item item = writer->items[index];
    struct band_rows *rows = rows_of(writer, index, map);
    struct tb_band *band = &baker->band;
    for (int level = 0; level < atlas->levels; level++)
        rows->sizes[level] = rows->stored_sizes[level] =
            tb_band_level_offset(band, atlas, map, level + 1) -
            tb_band_level_offset(band, atlas, map, level);
    if (writer->folder->compression != TB_COMPRESS_FAST) {
        struct tb_buffer spare = rows->bytes;
        rows->bytes = band->texels[map];
        band->texels[map] = spare;
        return true;
    }
    size_t room = 0;
    for (int level = 0; level < atlas->levels; level++)
        room += tb_zstd_bound(rows->sizes[level]);
    uint8_t *to = tb_reserve(&rows->bytes, room, err), *from = band->texels[map].data;
    for (int level = 0; to && level < atlas->levels; from += rows->sizes[level++]) {
        size_t size = rows->sizes[level];
        struct tb_zstd_part part = {from,
                                    size,
                                    size / (atlas->block >> level),
                                    tb_texel_size(atlas->maps[map].format),
                                    .offset = (uint64_t)item.band * size,
                                    .frame_size =
                                        (uint64_t)blocks_of(atlas, item.page).height * size};
        if (!(rows->stored_sizes[level] = tb_zstd_pack(to, part, &baker->scratch, err)))
            return false;
        to += rows->stored_sizes[level];
    }
    return to;
}

static bool bake_band(void *context, size_t index, int worker, struct tb_error *err)
{
    struct page_writer *writer = context;
    const struct tb_atlas *atlas = writer->sources->atlas;
    struct item item = writer->items[index];
    struct tb_band *band = &writer->bakers[worker].band;
    band->blocks = blocks_of(atlas, item.page);
    band->blocks.y += item.band;
    band->blocks.height = 1;
    band->kinds = writer->kinds[item.page];
    tb_run_progress(writer->folder->files.run, "atlas", ++writer->items_done, writer->item_count);
    bool ok = tb_band_bake(band, writer->sources, writer->records, writer->collector, worker, err);
    for (int map = 0; ok && map < atlas->map_count; map++)
        ok = !(band->kinds >> atlas->maps[map].kind & 1) ||
             take_rows(writer, index, map, &writer->bakers[worker], err);
    return ok;
}

static struct tb_ktx2_packing packing_for(const struct page_writer *writer)
{
    const struct tb_atlas *atlas = writer->sources->atlas;
    double full_pages = (double)atlas->blocks.width * atlas->blocks.height / atlas->page_blocks /
                        atlas->page_blocks;
    return (struct tb_ktx2_packing){writer->folder->compression != TB_COMPRESS_NONE, TB_ZSTD_BEST,
                                    writer->jobs, .alone = full_pages < 3};
}

static bool add_rows(const struct page_writer *writer, struct tb_ktx2_writer *file,
                     const struct band_rows *rows, struct tb_error *err)
{
    const uint8_t *bytes = rows->bytes.data;
    bool ok = true;
    for (int level = 0; ok && level < writer->sources->atlas->levels;
         bytes += rows->stored_sizes[level++])
        ok = writer->folder->compression == TB_COMPRESS_FAST
                 ? tb_ktx2_add_packed(file, level, bytes, rows->stored_sizes[level],
                                      rows->sizes[level], err)
                 : tb_ktx2_add(file, level, bytes, rows->sizes[level], err);
    return ok;
}

static bool store_band(void *context, size_t index, int sink, struct tb_error *err)
{
    struct page_writer *writer = context;
    struct tb_publisher *files = &writer->folder->files;
    const struct tb_atlas *atlas = writer->sources->atlas;
    const struct tb_atlas_map *map = &atlas->maps[sink];
    struct item item = writer->items[index];
    if (!(writer->kinds[item.page] >> map->kind & 1))
        return true;
    int x = item.page % atlas->pages.width, y = item.page / atlas->pages.width;
    struct tb_ktx2_writer **file = &writer->files[item.page * atlas->map_count + sink];
    if (item.band == 0) {
        struct tb_texture texture = tb_atlas_page_texture(atlas, map, x, y);
        *file = tb_ktx2_begin(&texture, packing_for(writer), files->staging.text, err);
    }
    bool ok = *file && add_rows(writer, *file, rows_of(writer, index, sink), err);
    if (ok && item.band == blocks_of(atlas, item.page).height - 1) {
        struct tb_path path;
        ok = tb_publisher_stage(files, tb_atlas_page_name(map, x, y).text, &path, err) &&
             tb_ktx2_save(*file, path.text, err);
        tb_ktx2_end(*file);
        *file = NULL;
    }
    return ok;
}

/* Half of the memory budget is for bands and the jobs that fill them; large blocks mean fewer. */
static int affordable_jobs(const struct tb_folder *folder, const struct tb_atlas *atlas)
{
    const struct tb_run *run = folder->files.run;
    struct tb_band band = {.blocks = blocks_of(atlas, 0)};
    size_t each = (size_t)atlas->block * atlas->block * (3 * folder->terrain.layer_count + 56);
    size_t compressor = folder->compression == TB_COMPRESS_BEST ? BEST_COMPRESSOR_BYTES : 0;
    for (int map = 0; map < atlas->map_count; map++)
        each += 3 * tb_band_level_offset(&band, atlas, map, atlas->levels) + compressor;
    return (int)TB_CLAMP(run->memory / 2 / each, 1, (size_t)run->jobs);
}

bool tb_write_pages(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                    const uint8_t *kinds, const struct tb_block_file *records,
                    struct tb_collector *collector, struct tb_error *err)
{
    const struct tb_atlas *atlas = sources->atlas;
    int jobs = affordable_jobs(folder, atlas);
    size_t file_count = (size_t)atlas->pages.width * atlas->pages.height * atlas->map_count;
    struct page_writer writer = {
        .folder = folder,
        .sources = sources,
        .kinds = kinds,
        .records = records,
        .collector = collector,
        .items =
            tb_alloc((size_t)atlas->pages.width * atlas->blocks.height, sizeof(struct item), err),
        .jobs = jobs,
        .slot_count = jobs == 1 ? 1 : 2 * jobs,
        .bakers = tb_alloc(jobs, sizeof(struct baker), err),
        .slots = tb_alloc(2 * (size_t)jobs * atlas->map_count, sizeof(struct band_rows), err),
        .files = tb_alloc(file_count, sizeof(void *), err),
    };
    bool ok = writer.items && writer.bakers && writer.slots && writer.files;
    if (ok) {
        order_items(&writer, TB_MAX(jobs / 2, 1));
        struct tb_pipeline pipeline = {
            .items = writer.item_count,
            .slots = writer.slot_count,
            .sinks = atlas->map_count,
            .context = &writer,
            .produce = bake_band,
            .consume = store_band,
            .lane = page_of,
        };
        ok = tb_pipeline_run(jobs, &pipeline, err);
    }
    for (size_t i = 0; writer.files && i < file_count; i++)
        tb_ktx2_end(writer.files[i]);
    for (int i = 0; writer.bakers && i < jobs; i++) {
        tb_band_free(&writer.bakers[i].band);
        free(writer.bakers[i].scratch.data);
    }
    for (int i = 0; writer.slots && i < writer.slot_count * atlas->map_count; i++)
        free(writer.slots[i].bytes.data);
    free(writer.bakers);
    free(writer.items);
    free(writer.slots);
    free(writer.files);
    return ok;
}
