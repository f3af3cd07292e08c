#include "stage/atlas/pages.h"

#include "base/threads.h"
#include "format/ktx2.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_OPEN_FILES = 256, FAST_COMPRESSOR_BYTES = 2 << 20, BEST_COMPRESSOR_BYTES = 8 << 20 };

struct item {
    int page, band;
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
    struct tb_band *slots;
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

static bool bake_band(void *context, size_t index, int worker, struct tb_error *err)
{
    struct page_writer *writer = context;
    struct item item = writer->items[index];
    struct tb_band *band = &writer->slots[index % writer->slot_count];
    band->blocks = blocks_of(writer->sources->atlas, item.page);
    band->blocks.y += item.band;
    band->blocks.height = 1;
    band->kinds = writer->kinds[item.page];
    tb_run_progress(writer->folder->files.run, "atlas", ++writer->items_done, writer->item_count);
    return tb_band_bake(band, writer->sources, writer->records, writer->collector, worker, err);
}

static struct tb_ktx2_packing packing_for(const struct page_writer *writer, enum tb_atlas_kind kind)
{
    const struct tb_folder *folder = writer->folder;
    const struct tb_atlas *atlas = writer->sources->atlas;
    double full_pages = (double)atlas->blocks.width * atlas->blocks.height / atlas->page_blocks /
                        atlas->page_blocks;
    /* Heights hardly compress, and words mostly repeat whole: only long matches pay. */
    struct tb_zstd_effort fast = {.level = 1};
    if (kind == TB_ATLAS_HEIGHT || kind == TB_ATLAS_CONTROL)
        fast = (struct tb_zstd_effort){.level = -1, .shortest_match = 7};
    return (struct tb_ktx2_packing){folder->compression != TB_COMPRESS_NONE,
                                    folder->compression == TB_COMPRESS_BEST ? TB_ZSTD_BEST : fast,
                                    writer->jobs, .alone = full_pages < 3};
}

static bool store_band(void *context, size_t index, int sink, struct tb_error *err)
{
    struct page_writer *writer = context;
    struct tb_publisher *files = &writer->folder->files;
    const struct tb_atlas *atlas = writer->sources->atlas;
    const struct tb_atlas_map *map = &atlas->maps[sink];
    const struct tb_band *band = &writer->slots[index % writer->slot_count];
    if (!(band->kinds >> map->kind & 1))
        return true;
    struct item item = writer->items[index];
    int x = item.page % atlas->pages.width, y = item.page / atlas->pages.width;
    struct tb_ktx2_writer **file = &writer->files[item.page * atlas->map_count + sink];
    if (item.band == 0) {
        struct tb_texture texture = tb_atlas_page_texture(atlas, map, x, y);
        *file = tb_ktx2_begin(&texture, packing_for(writer, map->kind), files->staging.text, err);
    }
    bool ok = *file;
    for (int level = 0; ok && level < atlas->levels; level++) {
        size_t start = tb_band_level_offset(band, atlas, sink, level);
        ok = tb_ktx2_add(*file, level, (uint8_t *)band->texels[sink].data + start,
                         tb_band_level_offset(band, atlas, sink, level + 1) - start, err);
    }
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
    size_t compressor =
        folder->compression == TB_COMPRESS_BEST ? BEST_COMPRESSOR_BYTES : FAST_COMPRESSOR_BYTES;
    for (int map = 0; map < atlas->map_count; map++)
        each += 2 * tb_band_level_offset(&band, atlas, map, atlas->levels) + compressor;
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
        .slots = tb_alloc(2 * (size_t)jobs, sizeof(struct tb_band), err),
        .files = tb_alloc(file_count, sizeof(void *), err),
    };
    bool ok = writer.items && writer.slots && writer.files;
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
    for (int i = 0; writer.slots && i < writer.slot_count; i++)
        tb_band_free(&writer.slots[i]);
    free(writer.items);
    free(writer.slots);
    free(writer.files);
    return ok;
}
