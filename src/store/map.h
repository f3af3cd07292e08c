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
    bool is_for_last_step; /* of a plan: no shard reads it */
};

/* Writes a whole map. Its bytes depend on the samples and the style alone. */
bool tb_map_write(struct tb_run *run, const char *path, struct tb_map_style style,
                  struct tb_map_content content, struct tb_error *err);

/* A leaf whose edges repeat, and that keeps at most `quota` bytes in the cache. */
struct tb_node *tb_map_open(const struct tb_run *run, const char *path, size_t quota,
                            struct tb_error *err);

/* One band of one tile. */
struct tb_stored_band {
    size_t size;      /* 0 if that cannot be found; reading it then says why */
    uint64_t hash;    /* of its bytes; TB_NO_KEY unless that is known without reading them */
    bool provisional; /* as its tile was reported */
};

/* Where a map's tiles are kept. The functions are called from many threads. */
struct tb_map_tiles {
    struct tb_shape shape;
    bool compressed;
    void *context;
    struct tb_stored_band (*describe)(void *context, size_t tile, int band);
    /* `count` bands from `band`, end to end. */
    bool (*read)(void *context, size_t tile, int band, int count, void *stored,
                 struct tb_error *err);
    double (*bytes_a_sample)(void *context, size_t tile); /* optional */
    void (*close)(void *context);
};

/* tb_map_open, for tiles that are not in a file. It closes them, even if it fails. */
struct tb_node *tb_map_of_tiles(const struct tb_run *run, const char *name,
                                struct tb_map_tiles tiles, size_t quota, struct tb_error *err);

/* For a map that is read along its rows, so that a few rows of tiles are all that it need hold. */
size_t tb_map_rows_quota(const struct tb_run *run, struct tb_shape shape);

/* These two are for a node that tb_map_open or tb_map_of_tiles made. */
bool tb_map_is_provisional(const struct tb_node *map, size_t tile);
bool tb_map_read_stored(const struct tb_node *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err);

#define TB_SPOOL_SUBJECT "the ground round the terrain, or its voids"

/* Opens a map that will be read once, with margins, and removes its name. */
struct tb_node *tb_map_adopt(const struct tb_run *run, const char *path, int width,
                             struct tb_error *err);

/* Takes a node that is dear to read twice, and gives it as a nameless map in `folder`, or in
 * the run's cache. */
struct tb_node *tb_map_spool(struct tb_run *run, const char *folder,
                             enum tb_compression compression, struct tb_node *node,
                             struct tb_error *err);

#endif
