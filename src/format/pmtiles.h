/* pmtiles.h: PMTiles version 3, a tile set in one file that clients read by byte ranges. */
#ifndef TB_PMTILES_H
#define TB_PMTILES_H

#include "base/os/files.h"
#include "format/web_tile.h"

#include <jansson.h>

struct tb_pmtiles_facts {
    int min_zoom, max_zoom;
    struct tb_web_bounds bounds;
    double center_longitude, center_latitude;
    int center_zoom;
    bool not_images; /* for the writer: the tiles are not PNGs */
};

struct tb_pmtiles_writer;

/* Tiles wait in a nameless file in the folder; memory holds about 90 bytes for each. */
struct tb_pmtiles_writer *tb_pmtiles_start(const char *scratch_folder, struct tb_error *err);

/* Tiles may come in any order, each once. Repeats, such as open sea, share bytes. */
bool tb_pmtiles_add(struct tb_pmtiles_writer *writer, struct tb_web_tile tile, const void *data,
                    size_t size, struct tb_error *err);

/* Writes the archive, of at least one tile, to an empty file. Tiles past max_zoom are left out. */
bool tb_pmtiles_finish(struct tb_pmtiles_writer *writer, const struct tb_pmtiles_facts *facts,
                       const char *metadata, struct tb_file *out, struct tb_error *err);
void tb_pmtiles_discard(struct tb_pmtiles_writer *writer); /* takes NULL */

/* A reader belongs to one thread. Directories are read as they are needed. */
struct tb_pmtiles;

struct tb_pmtiles *tb_pmtiles_open(const char *path, struct tb_error *err);
void tb_pmtiles_close(struct tb_pmtiles *archive); /* takes NULL */
const struct tb_pmtiles_facts *tb_pmtiles_facts(const struct tb_pmtiles *archive);
const json_t *tb_pmtiles_metadata(const struct tb_pmtiles *archive);

/* The bytes that a tile is stored in; 0 when the archive lacks it. */
bool tb_pmtiles_tile_size(struct tb_pmtiles *archive, struct tb_web_tile tile, uint64_t *size,
                          struct tb_error *err);

/* Up to `size` bytes from the start of the tile data, which say what kind of image it holds. */
bool tb_pmtiles_peek(const struct tb_pmtiles *archive, void *data, size_t size,
                     struct tb_error *err);

#endif
