/* pmtiles_layout.h: what the reader and the writer of PMTiles share. */
#ifndef TB_PMTILES_LAYOUT_H
#define TB_PMTILES_LAYOUT_H

#include <stdint.h>

enum { TB_PMTILES_HEADER = 127, TB_PMTILES_FIRST_READ = 16384 /* holds the header and root */ };
enum { TB_PMTILES_PLAIN = 1, TB_PMTILES_GZIP = 2 };
enum { TB_PMTILES_OTHER = 0, TB_PMTILES_PNG = 2 };
enum tb_pmtiles_section { TB_PM_ROOT, TB_PM_METADATA, TB_PM_LEAVES, TB_PM_TILES, TB_PM_SECTIONS };

/* The file's first bytes, on a little-endian machine. Positions are in degrees times 1e7. */
struct __attribute__((packed)) tb_pmtiles_header {
    char magic[7];
    uint8_t version;
    struct __attribute__((packed)) {
        uint64_t offset, size;
    } sections[TB_PM_SECTIONS];
    uint64_t tile_count, entry_count, blob_count;
    uint8_t clustered, directory_compression, tile_compression, tile_type, min_zoom, max_zoom;
    int32_t west, south, east, north;
    uint8_t center_zoom;
    int32_t center_longitude, center_latitude;
};

_Static_assert(sizeof(struct tb_pmtiles_header) == TB_PMTILES_HEADER, "the header is packed");

/* `run` tiles from `id` on share these bytes. A run of 0 points to a leaf directory instead. */
struct tb_pmtiles_entry {
    uint64_t id, run, size, offset;
};

#endif
