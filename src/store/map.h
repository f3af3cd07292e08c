/* map.h: the folder's maps: tiled, zstd-compressed TIFF of bytes, words or floats. */
#ifndef TB_MAP_H
#define TB_MAP_H

#include "base/run.h"
#include "format/georef.h"
#include "graph/read.h"

struct tb_map_style {
    enum tb_compression compression;
    const struct tb_georef *georef; /* or NULL */
    bool color;                     /* four bands that other programs should show as RGBA */
};

/* A tile as a file holds it. Start from {0} and free bytes.data at the end. */
struct tb_stored_tile {
    struct tb_buffer bytes; /* the bands, end to end */
    size_t size, band_sizes[TB_MAX_LAYERS];
};

/* Where a map's tiles come from. The functions are optional, and are called from many threads. */
struct tb_map_content {
    struct tb_node *node;
    void *context;
    /* Is asked first. When it has the tile ready, it makes stored->size more than 0. */
    bool (*recall)(void *context, size_t tile, struct tb_stored_tile *stored, struct tb_error *err);
    /* Hears of each tile that was read from the node instead. */
    bool (*made)(void *context, size_t tile, const struct tb_reports *reports,
                 struct tb_error *err);
};

/* Writes a whole map. Its bytes depend on the samples and the style alone. */
bool tb_map_write(struct tb_run *run, const char *path, struct tb_map_style style,
                  struct tb_map_content content, struct tb_error *err);

/* A leaf whose edges repeat, and that keeps at most `quota` bytes in the cache. */
struct tb_node *tb_map_open(const struct tb_run *run, const char *path, size_t quota,
                            struct tb_error *err);

/* For a node that tb_map_open made. */
bool tb_map_read_stored(const struct tb_node *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err);

/* Opens a map that will be read once, with margins, and removes its name. */
struct tb_node *tb_map_adopt(const struct tb_run *run, const char *path, int width,
                             struct tb_error *err);

/* Takes a node that is dear to read twice, and gives it as a nameless map in `folder`. */
struct tb_node *tb_map_spool(struct tb_run *run, const char *folder,
                             enum tb_compression compression, struct tb_node *node,
                             struct tb_error *err);

#endif
