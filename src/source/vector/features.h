/* features.h: a vector file's features, drawn on a terrain's grid. */
#ifndef TB_FEATURES_H
#define TB_FEATURES_H

#include "source/paint/overlay.h"
#include "source/vector/request.h"

/* Adds those that the request chooses to a drawing, as `group`, and counts those that reach the
 * terrain. A file with none there is refused, unless the terrain is a window of more ground. */
bool tb_draw_features(struct tb_run *run, const struct tb_frame *frame,
                      const struct tb_shape_request *request, struct tb_drawing *drawing, int group,
                      int *count, struct tb_error *err);

/* For the files of this folder. */

/* GDAL's dataset, to be closed. Its files go to tb_run_read. */
void *tb_vector_open(struct tb_run *run, const char *path, struct tb_error *err);

/* What a file's coordinates are taken for. */
enum tb_reckoning {
    TB_BY_OWN_CRS,
    TB_BY_TERRAINS_COORDINATES,
    TB_BY_METRES_FROM_CORNER, /* east and south */
};

/* Turns geometries into a drawing's figures. Start from the first four, and free `points`. */
struct tb_tracer {
    const struct tb_frame *frame;
    struct tb_drawing *drawing;
    int group;
    enum tb_reckoning reckoning;

    struct tb_transform *transform; /* or NULL */
    struct tb_figure figure;
    struct tb_buffer points;
    struct tb_point least, most; /* of the coordinates that it has met */
    bool met_any, met_ground;    /* the ground is the terrain, and all that it was cut from */
};

/* Whether a kind of figure can be made from a geometry, or from a part of it. */
bool tb_geometry_suits(enum tb_figure_kind kind, void *geometry);

/* Leaves out the parts that do not suit. */
bool tb_trace_geometry(struct tb_tracer *tracer, void *geometry, struct tb_error *err);

#endif
