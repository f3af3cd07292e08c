/* DDS: the finest level of the first surface. */
#include "source/read/readers.h"

#include "format/dds_read.h"
#include "source/read/input.h"

#include <stdlib.h>
#include <string.h>

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    return size >= 5 && memcmp(head, "DDS |", 5) == 0;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    const struct tb_dds_info *info = raster->state;
    uint64_t from = tb_dds_rows_size(info, block.y), size = tb_dds_rows_size(info, block.height);
    uint8_t *stored = tb_reserve(&(struct tb_buffer){0}, size, err);
    bool ok = stored && tb_input_read(raster, info->start + from, stored, size, err);
    if (ok)
        tb_dds_decode_rows(info, stored, block.height, planes);
    free(stored);
    return ok;
}

static void close_dds(struct tb_raster *raster)
{
    free(raster->state);
}

static bool open_dds(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_dds_info *info = raster->state = tb_alloc(1, sizeof *info, err);
    raster->close = close_dds;
    uint8_t head[TB_DDS_HEAD_SIZE];
    bool ok = info && tb_input_read(raster, 0, head, TB_MIN(raster->length, sizeof head), err) &&
              tb_dds_parse(info, head, raster->length, raster->path.text, err);
    if (!ok)
        return false;
    raster->format = "DDS";
    raster->width = info->width;
    raster->height = info->height;
    raster->bands = info->channels;
    raster->cell = info->cell;
    raster->is_picture = true;
    raster->is_rgb = info->channels >= 3;
    raster->has_alpha = info->has_alpha;
    raster->decode = decode;
    tb_raster_group_chunks(raster, info->width, 4);
    return true;
}

const struct tb_reader tb_dds_reader = {recognises, open_dds};
