/* dem.h: elevation sources, as one surface in metres that can be read on any grid. */
#ifndef TB_DEM_H
#define TB_DEM_H

#include "format/georef.h"
#include "source/raster.h"

enum tb_encoding { TB_TERRAIN_RGB, TB_TERRARIUM };
extern const char *const tb_encoding_names[];
extern const char *const tb_height_unit_names[];
extern const char *const tb_ground_unit_names[];

/* How to read heights. What was not given is TB_UNSET, NAN or NULL. */
struct tb_dem_options {
    int band; /* from 1 */
    int encoding, units, ground_units;
    struct tb_range height_range, source_range;
    double spacing, ground_width;
    double z_scale, z_offset;
    const char *crs;
    const char *nodata; /* numbers with commas between, or "none" */
    const char *voids;  /* "fill", "hole" or metres */
    bool smooth_steps;
    struct tb_raw_options raw;
    int tile_edges, tile_origin;
    int tile_overlap; /* samples */
};

struct tb_dem;

/* `paths` are files and folders. Scratch files, if any are needed, go in the folder `scratch`. */
struct tb_dem *tb_dem_open(struct tb_run *run, struct tb_list paths,
                           const struct tb_dem_options *options, const char *scratch,
                           struct tb_error *err);
void tb_dem_close(struct tb_dem *dem); /* after its nodes; takes NULL */

/* Applies options->voids to each source in which reading has met a void, so that a source with
 * none is decoded only once. Nodes that are made afterwards have that done. Nothing may be reading
 * meanwhile. */
bool tb_dem_mend_voids(struct tb_dem *dem, struct tb_error *err);

/* Where one source lies, in degrees, to the outer edges of its cells. East is never less than
 * west, so either may be past 180. */
struct tb_footprint {
    double west, south, east, north;
    double step;    /* its finer spacing near its centre, in Mercator's metres */
    bool overhangs; /* it is in Mercator, and runs past the edge of that map */
};

int tb_dem_source_count(const struct tb_dem *dem);

/* Fails for a source with no place on the Earth. */
bool tb_dem_footprint(const struct tb_dem *dem, int source, struct tb_footprint *footprint,
                      struct tb_error *err);

/* The surface on a grid, of any size: a whole zoom level of a web map, say. It can be read past the
 * grid's edges, and is void where no source has a height. */
struct tb_node *tb_dem_on_grid(struct tb_dem *dem, const struct tb_georef *place,
                               struct tb_size size, struct tb_error *err);

/* What to make of the ground between a source's samples. */
struct tb_enlarging {
    double spacing; /* metres between the grid's samples */
    bool smooth, eroded;
    /* Metres of noise, each source having its own scale of it. One that is not enlarged has none,
     * unless none is. */
    double detail;
    int seed;
    struct tb_device *device; /* erodes; or NULL */
};

static const double TB_LEAST_ENLARGEMENT = 1.5; /* that leaves room between the source's samples */

/* tb_dem_on_grid, with that. */
struct tb_node *tb_dem_enlarged(struct tb_dem *dem, const struct tb_georef *place,
                                struct tb_size size, struct tb_enlarging how, struct tb_error *err);

/* Warns of what reading has met: undeclared fill, implausible heights, terraces. Call it last. */
void tb_dem_report(struct tb_dem *dem);

#endif
