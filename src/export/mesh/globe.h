/* globe.h: where a terrain's samples lie on the WGS 84 ellipsoid. */
#ifndef TB_MESH_GLOBE_H
#define TB_MESH_GLOBE_H

#include "export/mesh/surface.h"
#include "export/mesh/vector.h"
#include "format/gltf_scene.h"

/* A frame with glTF's axes, east, up and south, that stands on the ellipsoid. Start from {0}, and
 * close it whatever happens. */
struct tb_globe {
    const struct tb_georef *georef;
    struct tb_transform *to_degrees;
    double degrees[2];                /* of the origin: longitude and latitude */
    struct tb_vector origin, axes[3]; /* from the Earth's centre */
    struct tb_vector grid_east;       /* the way that the terrain's rows run, in the frame */
    double grain;                     /* positions are multiples of this */
};

/* False for no CRS, or one that is not on the Earth. Call tb_gdal_start first. */
bool tb_is_on_earth(const struct tb_georef *georef);

/* `origin` counts samples. */
bool tb_globe_open(struct tb_globe *globe, const struct tb_terrain *terrain, const double origin[2],
                   struct tb_error *err);
void tb_globe_close(struct tb_globe *globe);

/* The metres by which the globe falls away from a plane, one spacing from where that touches it. */
double tb_globe_bend(double spacing);

/* Moves a model that was made of these spots on flat ground. Safe from many threads. */
bool tb_globe_wrap(const struct tb_globe *globe, const struct tb_spot *spots,
                   struct tb_gltf_model *model, struct tb_error *err);

#endif
