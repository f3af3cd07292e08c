/* map_file.h: the TIFF container of a map, through libtiff. Tiles pass through it still packed. */
#ifndef TB_MAP_FILE_H
#define TB_MAP_FILE_H

#include "base/appender.h"
#include "store/map.h"

#include <tiffio.h>

/* Start from {0}, keep it in one place, and close it whatever happens. */
struct tb_map_file {
    struct tb_file file;
    struct tb_appender appender;
    struct tb_shape shape;
    bool compressed, color;
    TIFF *tiff;
    uint64_t position;
    struct tb_error failure; /* of the file, while libtiff was using it */
    /* When reading: where band b of tile t lies, at [b * tile count + t]. */
    const uint64_t *offsets, *sizes;
};

bool tb_map_file_create(struct tb_map_file *map, const char *path, const struct tb_shape *shape,
                        struct tb_map_style style, struct tb_error *err);
bool tb_map_file_add(struct tb_map_file *map, size_t tile, int band, const void *stored,
                     size_t size, struct tb_error *err);
bool tb_map_file_finish(struct tb_map_file *map, struct tb_error *err);

bool tb_map_file_open(struct tb_map_file *map, const char *path, struct tb_error *err);
void tb_map_file_close(struct tb_map_file *map);

#endif
