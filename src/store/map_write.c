/* Writing a map: tiles are filled and packed on any thread, and reach the file in order. */
#include "base/threads.h"
#include "store/cache/cached_map.h"
#include "store/map_file.h"
#include "store/tile_packer.h"

#include <stdlib.h>

struct map_writer {
    struct tb_run *run;
    struct tb_map_file file;
    enum tb_compression compression;
    struct tb_map_content content;
    struct tb_tile_packer *workers;
    struct tb_stored_tile *slots;
    int slot_count;
};

static bool pack_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    struct map_writer *writer = context;
    return tb_tile_pack(&writer->workers[worker], &writer->content, writer->compression, tile,
                        &writer->slots[tile % writer->slot_count], err);
}

static bool store_tile(void *context, size_t tile, int sink, struct tb_error *err)
{
    (void)sink;
    struct map_writer *writer = context;
    const struct tb_stored_tile *packed = &writer->slots[tile % writer->slot_count];
    const uint8_t *bytes = packed->bytes.data;
    for (int band = 0; band < writer->file.shape.bands; bytes += packed->band_sizes[band++])
        if (!tb_map_file_add(&writer->file, tile, band, bytes, packed->band_sizes[band], err))
            return false;
    tb_run_progress(writer->run, tb_path_name(writer->file.file.path.text), tile + 1,
                    tb_tile_count(&writer->file.shape));
    return true;
}

bool tb_map_write(struct tb_run *run, const char *path, struct tb_map_style style,
                  struct tb_map_content content, struct tb_error *err)
{
    const struct tb_shape *shape = &content.node->shape;
    struct map_writer writer = {
        .run = run,
        .compression = style.compression,
        .content = content,
        .workers = tb_alloc(run->jobs, sizeof(struct tb_tile_packer), err),
        .slot_count = 4 * run->jobs,
    };
    writer.slots = tb_alloc(writer.slot_count, sizeof(struct tb_stored_tile), err);
    struct tb_pipeline pipeline = {
        .items = tb_tile_count(shape),
        .slots = writer.slot_count,
        .sinks = 1,
        .context = &writer,
        .produce = pack_tile,
        .consume = store_tile,
    };
    bool ok = writer.workers && writer.slots &&
              tb_map_file_create(&writer.file, path, shape, style, err) &&
              tb_pipeline_run(run->jobs, &pipeline, err) && tb_map_file_finish(&writer.file, err);

    tb_map_file_close(&writer.file);
    for (int i = 0; writer.workers && i < run->jobs; i++)
        tb_tile_packer_free(&writer.workers[i]);
    for (int i = 0; writer.slots && i < writer.slot_count; i++)
        free(writer.slots[i].bytes.data);
    free(writer.workers);
    free(writer.slots);
    return ok;
}

static struct tb_node *cached_spool(struct tb_run *run, enum tb_compression compression,
                                    struct tb_node *node, struct tb_error *err)
{
    struct tb_node *map =
        tb_cached_map(run, TB_SPOOL_SUBJECT, compression, (struct tb_map_content){.node = node},
                      tb_map_rows_quota(run, node->shape), err);
    if (!map || tb_end_round(run, err))
        return map;
    tb_node_close(map);
    return NULL;
}

struct tb_node *tb_map_spool(struct tb_run *run, const char *folder,
                             enum tb_compression compression, struct tb_node *node,
                             struct tb_error *err)
{
    struct tb_path path = tb_path_draft(tb_path_join(folder, "spool.tif").text);
    struct tb_node *map = NULL;
    if (node && run->cache)
        map = cached_spool(run, compression, node, err);
    else if (node && tb_map_write(run, path.text, (struct tb_map_style){.compression = compression},
                                  (struct tb_map_content){.node = node}, err))
        map = tb_map_adopt(run, path.text, node->shape.width, err);
    else
        tb_remove_file(path.text, &(struct tb_error){0});
    tb_node_close(node);
    return map;
}
