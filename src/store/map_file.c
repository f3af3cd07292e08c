#include "store/map_file.h"

#include "format/geotiff.h"
#include "store/tile_codec.h"

#include <stdio.h>
#include <stdlib.h>

static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t size)
{
    struct tb_map_file *map = handle;
    map->position += size;
    return tb_appender_flush(&map->appender, &map->failure) &&
                   tb_file_read(&map->file, map->position - size, data, size, &map->failure)
               ? size
               : 0;
}

static tmsize_t write_bytes(thandle_t handle, void *data, tmsize_t size)
{
    struct tb_map_file *map = handle;
    uint64_t start = map->position;
    map->position += size;
    if (start == map->file.size)
        return tb_appender_add(&map->appender, data, size, &map->failure) ? size : 0;
    bool ok = tb_appender_flush(&map->appender, &map->failure) &&
              tb_file_write(&map->file, start, data, size, &map->failure);
    map->file.size = TB_MAX(map->file.size, map->position);
    return ok ? size : 0;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    struct tb_map_file *map = handle;
    uint64_t from = whence == SEEK_END ? map->file.size : whence == SEEK_CUR ? map->position : 0;
    return map->position = from + offset;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t size_of(thandle_t handle)
{
    return ((struct tb_map_file *)handle)->file.size;
}

static bool attach(struct tb_map_file *map, const char *mode)
{
    tb_tiff_prepare();
    map->appender.file = &map->file;
    map->tiff = TIFFClientOpen(map->file.path.text, mode, map, read_bytes, write_bytes, seek,
                               leave_open, size_of, NULL, NULL);
    return map->tiff;
}

static bool write_failed(const struct tb_map_file *map, struct tb_error *err)
{
    if (map->failure.status == TB_OK)
        return tb_fail(err, TB_SYSTEM, "%s: libtiff cannot write it", map->file.path.text);
    *err = map->failure;
    return false;
}

static bool describe(const struct tb_map_file *map)
{
    const struct tb_shape *shape = &map->shape;
    TIFF *tiff = map->tiff;
    bool is_float = shape->cell == TB_CELL_F32;
    /* Unspecified, even for colour: its fourth band is data too, and must not mask the others. */
    const uint16_t extra_kinds[TB_MAX_LAYERS] = {EXTRASAMPLE_UNSPECIFIED};
    int extras = shape->bands - (map->color ? 3 : 1);
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape->width) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape->height) &&
           TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TB_TILE) &&
           TIFFSetField(tiff, TIFFTAG_TILELENGTH, TB_TILE) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape->bands) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)tb_cell_size(shape->cell)) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                        is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                        shape->bands > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        map->color ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           (extras == 0 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, extras, extra_kinds)) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                        map->compressed ? COMPRESSION_ZSTD : COMPRESSION_NONE) &&
           (!map->compressed || !is_float ||
            TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_FLOATINGPOINT));
}

bool tb_map_file_create(struct tb_map_file *map, const char *path, const struct tb_shape *shape,
                        struct tb_map_style style, struct tb_error *err)
{
    static const struct tb_georef nowhere;
    *map = (struct tb_map_file){
        .shape = *shape, .compressed = style.compression != TB_COMPRESS_NONE, .color = style.color};
    if (!tb_file_create(&map->file, path, err))
        return false;
    uint64_t at_most = tb_tile_count(shape) * shape->bands * tb_tile_bound(shape->cell);
    bool big = at_most > 4000000000U;
    if (!attach(map, big ? "wl8" : "wl") || !describe(map))
        return write_failed(map, err);
    return tb_geotiff_tag(map->tiff, style.georef ? style.georef : &nowhere, err);
}

bool tb_map_file_add(struct tb_map_file *map, size_t tile, int band, const void *stored,
                     size_t size, struct tb_error *err)
{
    uint32_t index = (uint32_t)(band * tb_tile_count(&map->shape) + tile);
    return TIFFWriteRawTile(map->tiff, index, (void *)stored, (tmsize_t)size) == (tmsize_t)size ||
           write_failed(map, err);
}

bool tb_map_file_finish(struct tb_map_file *map, struct tb_error *err)
{
    if (!TIFFFlush(map->tiff) || map->failure.status != TB_OK)
        return write_failed(map, err);
    TIFFClose(map->tiff);
    map->tiff = NULL;
    return tb_appender_flush(&map->appender, err) && tb_file_finish(&map->file, err);
}

static uint32_t long_tag(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static int short_tag(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetField(tiff, tag, &value);
    return value;
}

static bool read_directory(struct tb_map_file *map)
{
    TIFF *tiff = map->tiff;
    uint32_t width = long_tag(tiff, TIFFTAG_IMAGEWIDTH);
    uint32_t height = long_tag(tiff, TIFFTAG_IMAGELENGTH);
    int bits = short_tag(tiff, TIFFTAG_BITSPERSAMPLE);
    int compression = short_tag(tiff, TIFFTAG_COMPRESSION);
    bool is_float = short_tag(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    map->compressed = compression == COMPRESSION_ZSTD;
    map->shape = (struct tb_shape){
        .width = (int)width,
        .height = (int)height,
        .bands = short_tag(tiff, TIFFTAG_SAMPLESPERPIXEL),
        .cell = bits == 8  ? TB_CELL_U8
                : is_float ? TB_CELL_F32
                           : TB_CELL_U32,
    };
    /* A margin is larger than the terrain that it surrounds. */
    return TB_MAX(width, height) <= 2 * TB_MAX_SIDE && (bits == 8 || bits == 32) &&
           (map->compressed || compression == COMPRESSION_NONE) &&
           long_tag(tiff, TIFFTAG_TILEWIDTH) == TB_TILE &&
           long_tag(tiff, TIFFTAG_TILELENGTH) == TB_TILE &&
           TIFFNumberOfTiles(tiff) == tb_tile_count(&map->shape) * map->shape.bands &&
           TIFFGetField(tiff, TIFFTAG_TILEOFFSETS, &map->offsets) &&
           TIFFGetField(tiff, TIFFTAG_TILEBYTECOUNTS, &map->sizes);
}

bool tb_map_file_open(struct tb_map_file *map, const char *path, struct tb_error *err)
{
    *map = (struct tb_map_file){0};
    if (!tb_file_open(&map->file, path, err))
        return false;
    return (attach(map, "rm") && read_directory(map)) ||
           tb_fail(err, TB_BAD_INPUT, "%s: not a map as terrabake writes them; import again", path);
}

void tb_map_file_close(struct tb_map_file *map)
{
    if (map->tiff)
        TIFFClose(map->tiff);
    map->tiff = NULL;
    free(map->appender.bytes.data);
    map->appender = (struct tb_appender){0};
    tb_file_close(&map->file);
}
