/* preview.h: pictures of a terrain. Memory follows the picture's size and the terrain's width. */
#ifndef TB_PREVIEW_H
#define TB_PREVIEW_H

#include "inspect/preview/legend.h"
#include "inspect/preview/scene.h"

enum tb_show {
    TB_SHOW_SHADED,
    TB_SHOW_RELIEF,
    TB_SHOW_HEIGHT,
    TB_SHOW_LAYERS,
    TB_SHOW_WEIGHTS,
    TB_SHOW_BLEND,
    TB_SHOW_ERROR,
    TB_SHOW_FLAGS,
    TB_SHOW_ROTATION,
    TB_SHOW_SCALE,
    TB_SHOW_CUSTOM,
    TB_SHOW_HOLES,
    TB_SHOW_NORMAL,
    TB_SHOW_COLOR,
};

enum tb_view { TB_VIEW_PLAN, TB_VIEW_ATLAS, TB_VIEW_3D };
extern const char *const tb_show_names[], *const tb_view_names[];

struct tb_preview_options {
    int show; /* or TB_UNSET, to follow from `layer` and `field` */
    int view;
    int level;                 /* of the atlas; TB_UNSET reads the folder's maps */
    const char *layer, *field; /* or NULL */
    double window[4];          /* x, y, width and height in samples, or NANs */
    int pixels;
    struct tb_list tints;
    struct tb_camera camera; /* an exaggeration of NAN suits itself to the ground */
    bool no_legend;
};

/* Where a quantity is largest; of equal places, the northmost and then the westmost. */
struct tb_peak {
    float value;
    int x, y; /* in texels of the picture's window */
};

struct tb_preview_picture {
    struct tb_canvas canvas; /* without the legend */
    struct tb_legend legend;
    struct tb_palette palette;
    struct tb_rect window;
    double exaggeration;
    double shares[256];   /* of each layer, where the picture is of layers */
    double mean;          /* of the quantity, where it is of one; else NAN */
    struct tb_peak worst; /* where the picture is of error; holes do not count */
};

struct tb_preview_picture *tb_preview_draw(struct tb_folder *folder,
                                           const struct tb_preview_options *options,
                                           struct tb_error *err);
void tb_picture_free(struct tb_preview_picture *picture); /* takes NULL */

/* What a picture's shares are shares of, in words. */
const char *tb_preview_scope(const struct tb_preview_options *options);

/* The picture as a PNG file at the start of `bytes`. Returns the size, or 0 with err set. */
size_t tb_picture_encode(const struct tb_preview_picture *picture, int compression,
                         struct tb_buffer *bytes, struct tb_error *err);

#endif
