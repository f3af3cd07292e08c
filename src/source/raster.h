/* raster.h: one source file, whatever its format, as bands of stored values. */
#ifndef TB_RASTER_H
#define TB_RASTER_H

#include "base/grid.h"
#include "base/os/files.h"
#include "base/run.h"
#include "graph/cache.h"

#include <stdatomic.h>

enum { TB_HEAD_SIZE = 4096 };

extern const char *const tb_cell_names[];

/* What a source is wanted for. */
enum tb_role {
    TB_ROLE_HEIGHTS,
    TB_ROLE_MASK,
    TB_ROLE_COLOR,
    TB_ROLE_NUMBERS, /* classes and fields: a palette's indices are the values */
    TB_ROLE_CONTROL, /* packed words */
};

/* What a headerless file, or text, cannot say. Choices are TB_UNSET when not given. */
struct tb_raw_options {
    int type;       /* an enum tb_cell */
    int byte_order; /* 0 little, 1 big */
    int row_order;  /* 0 north first, 1 south first */
    int channels;
    struct tb_size size;
    const char *columns; /* of a table of points: "X,Y,Z", or NULL */
    int decimal_mark;    /* 1 for a point and 2 for a comma; else the file must show it */
};

struct tb_raster_request {
    enum tb_role role;
    int band; /* from 0: the one whose nodata, scale and unit are wanted */
    struct tb_raw_options raw;
    struct tb_size likely_size; /* settles a headerless mask's layout; may be 0 x 0 */
    const char *stated_crs;     /* --source-crs, or NULL; it tells a table's east from its north */
    bool ground_units_stated;
    bool units_stated; /* --units overrides whatever the files say */
    bool quiet;        /* another tile of its set has made the same guesses known */
};

/* What the open rasters of a run share. */
struct tb_sources {
    struct tb_run *run;
    struct tb_cache_spool spool; /* its folder is the place for any scratch file */
    struct tb_mutex lock;        /* guards the rest */
    json_t *companions;          /* {a raster's path: {each other file that it reads: true}} */
    json_t *packed_lengths;      /* {name: length} of the archives that have been checked */
};

struct tb_sources *tb_sources_open(struct tb_run *run, const char *scratch, struct tb_error *err);
void tb_sources_close(struct tb_sources *sources); /* after its rasters; takes NULL */

struct tb_raster {
    struct tb_run *run;
    struct tb_sources *sources;
    struct tb_path path; /* as the user knows it */
    char *packed_name;   /* GDAL's name for a file in an archive, or NULL */
    uint64_t length;     /* of the file, unpacked */
    struct tb_raster_request request;

    /* The reader fills in the rest. Zero is a fit default for all but the format and the shape. */
    const char *format;
    int width, height, bands;
    enum tb_cell cell;
    double full_scale; /* the stored value of a full mask; by default the type's largest, or 1 */
    bool is_picture;   /* its values have no unit of their own */
    bool is_rgb, has_alpha;
    uint8_t color_bands[3]; /* where red, green and blue are, from 1; zeros for the first three */
    bool white_is_zero;     /* its levels run the other way, and it has no palette to say so */
    bool has_nodata;
    double nodata;
    double scale, offset;  /* real = stored * scale + offset */
    double height_unit;    /* in metres; 0 when the file does not say */
    char unknown_unit[32]; /* what it says instead, if anything */
    bool holds_depths;
    bool placed;
    double transform[6]; /* as GDAL's geotransform */
    char *crs;           /* WKT or NULL; freed with the raster */
    double ground_unit;  /* the metres in a coordinate, where a file with no CRS says; or 0 */
    bool gdal_misreads;  /* text that GDAL would read otherwise, as it does under a VRT */
    int palette_size;
    uint8_t palette[256][4];

    /* Blocks tile the raster from its first sample, and are cut at its far edges. */
    int block_width, block_height;
    bool separate_bands; /* a block holds one band, not all */
    bool sequential;     /* blocks span the width and are decoded one at a time, from the first */
    void *state;
    /* Fills a block's planes, with no padding. Called from many threads unless `sequential`. */
    bool (*decode)(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err);
    /* Instead of decode, for a raster that needs no cache: as tb_raster_read. */
    bool (*read)(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                 size_t stride, struct tb_error *err);
    /* Optional: as tb_raster_fingerprint, for less than the whole file. */
    uint64_t (*fingerprint)(struct tb_raster *raster, struct tb_rect rect);
    /* Optional: how densely it is stored round a sample, where that differs from place to place. */
    double (*bytes_a_sample)(const struct tb_raster *raster, int x, int y);
    void (*close)(struct tb_raster *raster); /* releases `state`, after a failed open too */

    struct tb_blocks *blocks;                    /* in the cache; NULL with `read` */
    _Atomic uint64_t file_hash, companions_hash; /* 0 until they are needed */
};

/* A format. Readers are listed in raster.c, and the first that recognises a source opens it. */
struct tb_reader {
    /* `head` holds a file's first bytes and then a NUL, or none for a folder. */
    bool (*recognises)(const char *path, const uint8_t *head, size_t size);
    /* Pass any other file that is read to tb_raster_reads. */
    bool (*open)(struct tb_raster *raster, struct tb_error *err);
};

struct tb_raster *tb_raster_open(struct tb_sources *sources, const char *path,
                                 const struct tb_raster_request *request, struct tb_error *err);
void tb_raster_close(struct tb_raster *raster); /* takes NULL */

/* For rasters that are made of others: one to fill in as a reader would, then to make ready. */
struct tb_raster *tb_raster_new(struct tb_sources *sources, const char *path,
                                const struct tb_raster_request *request, struct tb_error *err);
bool tb_raster_ready(struct tb_raster *raster, struct tb_error *err);

void tb_raster_reads(struct tb_raster *raster, const char *path);

/* Its stored cells as a leaf of the graph, void past its edges. The raster must outlast it. */
struct tb_node *tb_raster_node(struct tb_raster *raster, struct tb_error *err);

/* Of the stored bytes behind a rectangle: its own chunks where the format has them, or else the
 * whole file; and of the file's companions. TB_NO_KEY if it cannot tell. Safe from many threads. */
uint64_t tb_raster_fingerprint(struct tb_raster *raster, struct tb_rect rect);

/* Both go on from `hash`, with what decides how those bytes are understood. */
uint64_t tb_hash_request(const struct tb_raster_request *asked, uint64_t hash);
uint64_t tb_raster_hash_header(const struct tb_raster *raster, uint64_t hash);

/* The name by which GDAL opens the file. */
const char *tb_raster_name(const struct tb_raster *raster);

/* The same, as if it were not gzipped: what its ending and its sidecars go by. */
struct tb_path tb_raster_plain_name(const struct tb_raster *raster);

/* Makes the blocks strips of a few rows. */
void tb_raster_use_strips(struct tb_raster *raster);

/* Makes each block a few of the file's own tiles or strips, which are this large. */
void tb_raster_group_chunks(struct tb_raster *raster, int width, int height);

/* Copies what another raster says of itself, and takes its CRS. The functions stay as they are. */
void tb_raster_take_after(struct tb_raster *raster, struct tb_raster *other);

/* Whether a name is a source's, among sidecars, notes and the like. */
bool tb_is_source_name(const char *name);

/* Whether a name is that of a quality map or a picture that agencies deliver beside a DEM. */
bool tb_is_dem_companion(const char *name);

/* Whether a folder is one source to some reader, and not a collection of them. */
bool tb_raster_is_folder_format(const char *path);

/* For readers, and for studying a file before it joins a graph: a rectangle inside the raster, to
 * rows that are `stride` cells apart. Safe from many threads. */
bool tb_raster_read(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err);

/* The same as floats with no padding. Nodata is left as it is stored. */
bool tb_raster_read_floats(struct tb_raster *raster, struct tb_rect rect, int band, float *samples,
                           struct tb_error *err);

/* Whether any of the first `bands` has a value from least to most. It stops at one. */
bool tb_raster_holds(struct tb_raster *raster, int bands, double least, double most, bool *found,
                     struct tb_error *err);

#endif
