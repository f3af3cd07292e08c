/* map.h: the folder's maps: tiled, zstd-compressed TIFF, written and read on many threads. */
#ifndef TB_MAP_H
#define TB_MAP_H

#include "base/grid.h"
#include "base/run.h"
#include "format/georef.h"

#include <stdint.h>

enum { TB_TILE = 256 };

enum tb_sample { TB_U8, TB_U32, TB_F32 };

struct tb_map_shape {
    int width, height, bands;
    enum tb_sample sample;
    bool color; /* four u8 bands that other programs should show as RGBA */
};

static inline size_t tb_sample_size(enum tb_sample sample)
{
    return sample == TB_U8 ? 1 : 4;
}

/* Fills one tile: a plane per band, each of rect.width x rect.height samples with no padding.
 * Tiles start in row order, several at once; `worker` is below run->jobs. */
typedef bool tb_tile_filler(void *context, struct tb_rect rect, void *planes, int worker,
                            struct tb_error *err);

/* Writes a whole map. Its bytes depend on the samples and the compression alone. */
bool tb_map_write(struct tb_run *run, const char *path, const struct tb_map_shape *shape,
                  const struct tb_georef *georef, enum tb_compression compression,
                  tb_tile_filler *fill, void *context, struct tb_error *err);

/* A tile as a file holds it. Start from {0} and free bytes.data at the end. */
struct tb_stored_tile {
    struct tb_buffer bytes; /* the bands, end to end */
    size_t size, band_sizes[TB_MAX_LAYERS];
};

/* Where a map's tiles come from. `recall` is optional and is asked first; when it has the tile
 * ready, as from an earlier build, it makes stored->size more than 0. Tiles count along rows. */
struct tb_map_content {
    tb_tile_filler *fill;
    void *context;
    bool (*recall)(void *recall_context, size_t tile, struct tb_stored_tile *stored,
                   struct tb_error *err);
    void *recall_context;
};

bool tb_map_write_content(struct tb_run *run, const char *path, const struct tb_map_shape *shape,
                          const struct tb_georef *georef, enum tb_compression compression,
                          struct tb_map_content content, struct tb_error *err);

struct tb_map;

/* Keeps about cache_bytes of decoded tiles. */
struct tb_map *tb_map_open(const char *path, size_t cache_bytes, struct tb_error *err);
void tb_map_close(struct tb_map *map); /* takes NULL */
const struct tb_map_shape *tb_map_shape(const struct tb_map *map);

/* Samples past a map's edges, where the ground that it was cut from goes on: see margin.h. */
struct tb_margin {
    struct tb_map *map; /* NULL for none */
    int x, y;           /* where its first sample lies on the map that it surrounds */
    bool odd; /* whether that map starts on an odd square of a chessboard laid on all the ground */
};

void tb_map_surround(struct tb_map *map, struct tb_margin margin); /* takes margin.map */
const struct tb_margin *tb_map_margin(const struct tb_map *map);
struct tb_rect tb_map_reach(const struct tb_map *map); /* the map and its margin */

/* Reads one band of any rectangle, with no padding. Past the map's reach the last sample repeats.
 * Safe from many threads. */
bool tb_map_read(struct tb_map *map, struct tb_rect rect, int band, void *samples,
                 struct tb_error *err);

bool tb_map_read_stored(const struct tb_map *map, size_t tile, struct tb_stored_tile *stored,
                        struct tb_error *err);

/* True when a band is known to be zero all over the rectangle, without decoding it. */
bool tb_map_is_zero(const struct tb_map *map, struct tb_rect rect, int band);

#endif
