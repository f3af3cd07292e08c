#include "export/textures/texture_files.h"

#include "base/threads.h"
#include "format/ktx2.h"

#include <stdlib.h>
#include <string.h>

/* One file being written. */
struct texture_output {
    const struct tb_texture_files *files;
    struct tb_texture texture;
    struct tb_ktx2_writer *ktx2;
    struct tb_file plain;
    uint64_t header_size;
    struct tb_buffer rows;
};

static int block_count(const struct tb_atlas *atlas)
{
    return atlas->blocks.width * atlas->blocks.height;
}

int tb_texture_file_count(const struct tb_texture_files *files)
{
    const struct tb_atlas *atlas = files->spool->atlas;
    return files->array ? tb_ceil_div(block_count(atlas), TB_ARRAY_LAYERS)
                        : atlas->pages.width * atlas->pages.height;
}

struct tb_phrase tb_texture_file_name(const struct tb_texture_files *files, int index)
{
    int across = files->spool->atlas->pages.width;
    const char *extension = tb_container_extension(files->container);
    if (files->array)
        return tb_phrase("%s_array_%d.%s", files->stem.text, index, extension);
    return tb_phrase("%s_%d_%d.%s", files->stem.text, index % across, index / across, extension);
}

static struct tb_rect blocks_of(const struct tb_texture_files *files, int index, int layer)
{
    const struct tb_atlas *atlas = files->spool->atlas;
    int block = index * TB_ARRAY_LAYERS + layer;
    if (files->array)
        return (struct tb_rect){block % atlas->blocks.width, block / atlas->blocks.width, 1, 1};
    return tb_atlas_page_blocks(atlas, index % atlas->pages.width, index / atlas->pages.width);
}

static bool start(struct texture_output *output, const char *path, struct tb_error *err)
{
    const struct tb_export_job *job = output->files->spool->job;
    enum tb_container container = output->files->container;
    if (container == TB_CONTAINER_KTX2) {
        enum tb_compression compression = job->folder->compression;
        struct tb_ktx2_packing packing = {.compressed = compression != TB_COMPRESS_NONE,
                                          .effort = compression == TB_COMPRESS_BEST
                                                        ? TB_ZSTD_BEST
                                                        : (struct tb_zstd_effort){.level = 1},
                                          .workers = 1};
        output->ktx2 = tb_ktx2_begin(&output->texture, packing, job->files.staging.text, err);
        return output->ktx2;
    }
    bool ok = tb_file_create(&output->plain, path, err) &&
              (container == TB_CONTAINER_OITD
                   ? tb_oitd_start(&output->plain, &output->texture, err)
                   : tb_dds_start(&output->plain, &output->texture, container, err));
    output->header_size = output->plain.size;
    return ok;
}

static bool add_bytes(struct texture_output *output, int level, uint64_t offset, const void *bytes,
                      size_t size, struct tb_error *err)
{
    return output->ktx2
               ? tb_ktx2_add(output->ktx2, level, bytes, size, err)
               : tb_file_write(&output->plain, output->header_size + offset, bytes, size, err);
}

static struct tb_texture_surface surface_of(const struct texture_output *output, int layer,
                                            int level)
{
    return output->files->container == TB_CONTAINER_OITD
               ? tb_oitd_surface(&output->texture, layer, level)
               : tb_dds_surface(&output->texture, layer, level);
}

/* Copies a surface a row of blocks at a time. */
static bool add_surface(struct texture_output *output, struct tb_rect blocks, int layer, int level,
                        struct tb_error *err)
{
    const struct tb_spool *spool = output->files->spool;
    int side = tb_spool_side(spool, level);
    size_t row_size = (size_t)blocks.width * side * tb_texel_size(spool->format);
    struct tb_texture_surface surface = surface_of(output, layer, level);
    size_t size = side * surface.pitch;
    uint8_t *rows = tb_reserve(&output->rows, size, err);
    bool ok = rows;
    for (int y = 0; ok && y < blocks.height; y++) {
        struct tb_rect rect = {blocks.x * side, (blocks.y + y) * side, blocks.width * side, side};
        ok = tb_spool_read(spool, level, rect, rows, err);
        for (size_t row = side; ok && surface.pitch > row_size && row-- > 0;) {
            memmove(rows + row * surface.pitch, rows + row * row_size, row_size);
            memset(rows + row * surface.pitch + row_size, 0, surface.pitch - row_size);
        }
        ok = ok && add_bytes(output, level, surface.offset + y * size, rows, size, err);
    }
    return ok;
}

static bool add_tail_surface(struct texture_output *output, struct tb_rect blocks, int layer,
                             int level, struct tb_error *err)
{
    struct tb_texture one = output->texture, top = {one.format, one.width, 1, 0, 1};
    one.layers = 0;
    struct tb_texture_surface surface = surface_of(output, layer, level);
    size_t row_size = tb_level_size(&top, level), count = tb_level_size(&one, level) / row_size;
    uint8_t *tight = tb_tail_level(output->files->tail, blocks, level, err);
    uint8_t *rows = tight ? tb_alloc(count, surface.pitch, err) : NULL;
    for (size_t row = 0; rows && row < count; row++)
        memcpy(rows + row * surface.pitch, tight + row * row_size, row_size);
    bool ok = rows && add_bytes(output, level, surface.offset, rows, count * surface.pitch, err);
    free(tight);
    free(rows);
    return ok;
}

static bool write_file(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct tb_texture_files *files = context;
    const struct tb_spool *spool = files->spool;
    int index = (int)item, block = spool->atlas->block;
    struct tb_rect blocks = blocks_of(files, index, 0);
    struct texture_output output = {
        .files = files,
        .texture = {spool->format, blocks.width * block, blocks.height * block, 0, spool->levels}};
    if (files->tail)
        output.texture.levels = tb_full_chain_levels(output.texture.width, output.texture.height);
    if (files->array)
        output.texture.layers =
            TB_MIN(block_count(spool->atlas) - index * TB_ARRAY_LAYERS, TB_ARRAY_LAYERS);
    struct tb_path path;
    bool ok = tb_publisher_stage(&spool->job->files, tb_texture_file_name(files, index).text, &path,
                                 err) &&
              start(&output, path.text, err);
    for (int level = 0; level < output.texture.levels; level++)
        for (int layer = 0; ok && layer < TB_MAX(output.texture.layers, 1); layer++)
            ok = (level < spool->levels ? add_surface : add_tail_surface)(
                &output, blocks_of(files, index, layer), layer, level, err);
    ok = ok && (output.ktx2 ? tb_ktx2_save(output.ktx2, path.text, err)
                            : tb_file_finish(&output.plain, err));
    tb_ktx2_end(output.ktx2);
    tb_file_close(&output.plain);
    free(output.rows.data);
    return ok;
}

bool tb_texture_files_write(struct tb_texture_files *files, struct tb_error *err)
{
    return tb_parallel(files->spool->job->run->jobs, tb_texture_file_count(files), write_file,
                       files, err);
}
