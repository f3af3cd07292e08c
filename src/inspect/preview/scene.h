/* scene.h: a terrain brought down to the size of a picture, and the ways to draw it. */
#ifndef TB_PREVIEW_SCENE_H
#define TB_PREVIEW_SCENE_H

#include "inspect/preview/canvas.h"

struct tb_scene_cell {
    struct tb_color color;
    float height; /* metres */
    float hole;   /* the share that is missing */
};

struct tb_scene {
    int width, height;
    double spacing;              /* metres between cells */
    struct tb_scene_cell *cells; /* release with free */
};

static inline struct tb_scene_cell *tb_cell_at(const struct tb_scene *scene, int x, int y)
{
    return scene->cells + (size_t)TB_CLAMP(y, 0, scene->height - 1) * scene->width +
           TB_CLAMP(x, 0, scene->width - 1);
}

/* Makes each cell zoom x zoom. Heights are curved, and colours blended if `smooth`. */
bool tb_scene_enlarge(struct tb_scene *scene, int zoom, bool smooth, struct tb_error *err);

struct tb_range tb_scene_heights(const struct tb_scene *scene);

struct tb_camera {
    double bearing;      /* the compass direction that it faces, in degrees */
    double pitch;        /* degrees below the horizon */
    double exaggeration; /* of heights */
};

/* Shades the colours by a sun at `sun_bearing`, with its shadows, and by the open sky. */
bool tb_scene_light(struct tb_scene *scene, double sun_bearing, double exaggeration, int jobs,
                    struct tb_error *err);

/* Draws the scene in perspective as a block of ground, with `pixels` along the longer side. */
bool tb_scene_draw_oblique(const struct tb_scene *scene, const struct tb_camera *camera, int pixels,
                           struct tb_canvas *canvas, struct tb_error *err);

#endif
