/* legend.h: what a picture's colours mean, drawn below it or given as JSON. */
#ifndef TB_PREVIEW_LEGEND_H
#define TB_PREVIEW_LEGEND_H

#include "inspect/preview/canvas.h"

struct tb_legend {
    struct tb_phrase title; /* what is drawn */
    struct tb_phrase facts; /* where, and how large */
    int key_count;
    struct {
        struct tb_color color;
        char label[TB_NAME_LENGTH + 32];
    } keys[TB_MAX_LAYERS + 4];
    bool has_ramp;
    enum tb_ramp ramp;
    struct tb_phrase low, high; /* the labels of the ramp's ends */
    double pixel_metres;        /* for a scale bar, or 0 */
};

void tb_legend_add_key(struct tb_legend *legend, struct tb_color color, const char *label);

/* Adds rows to the bottom of the canvas, and widens a narrow one. */
bool tb_legend_draw(const struct tb_legend *legend, struct tb_canvas *canvas, struct tb_error *err);

json_t *tb_legend_json(const struct tb_legend *legend);

/* "850 m", "31.4 km" */
struct tb_phrase tb_length_phrase(double metres);

#endif
