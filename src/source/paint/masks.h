/* masks.h: weight masks and land cover, as a terrain's layers. */
#ifndef TB_MASKS_H
#define TB_MASKS_H

#include "source/paint/overlay.h"

#include <stdatomic.h>

enum tb_alpha { TB_ALPHA_AUTO, TB_ALPHA_LAYER, TB_ALPHA_IGNORE };
enum tb_combine { TB_COMBINE_NORMALIZE, TB_COMBINE_STACK };
enum { TB_LAYER_NAME_LENGTH = 128 };

struct tb_mask_options {
    struct tb_list weights; /* FILE or NAME,NAME,...=FILE */
    const char *layer_names, *base_layer;
    struct tb_list invert, levels;
    int alpha, combine;
    const char *classes, *class_table;
    int class_band;             /* from 1, or TB_UNSET */
    double feather, edge_noise; /* metres, or NAN */
    int seed;
};

/* What holds for all of a file that has been looked at. */
struct tb_mask_traits {
    bool opaque; /* alpha is at full scale */
    bool grey;   /* red, green and blue are equal */
    bool black;  /* the channels before alpha are zero */
    bool clear;  /* alpha is zero */
};

struct tb_mask {
    struct tb_overlay overlay;
    struct tb_phrase stem;
    struct tb_path names; /* as the user gave them, or empty */
    int alpha_band;       /* or -1 */
    struct tb_mask_traits traits;
    bool guessed; /* channels were dropped on the strength of the first rows alone */
};

struct tb_mask_channel {
    int mask, band, layer;
};

struct tb_mask_layer {
    char name[TB_LAYER_NAME_LENGTH];
    bool inverted;
    struct tb_range levels;
};

struct tb_masks {
    struct tb_run *run;
    const struct tb_mask_options *options;
    struct tb_size size; /* of the terrain */
    struct tb_mask *files;
    int file_count;
    struct tb_classes *classes; /* or NULL */
    int class_layers[TB_MAX_LAYERS];

    struct tb_mask_layer layers[TB_MAX_LAYERS];
    int layer_count;
    int base_layer; /* takes the remainder; or -1 */
    struct tb_mask_channel *channels;
    int channel_count;
    bool bytewise; /* each layer is one channel's bytes, as they are */

    atomic_bool guess_wrong; /* why a read failed */
};

struct tb_masks *tb_masks_open(struct tb_run *run, const struct tb_frame *frame,
                               const struct tb_mask_options *options, struct tb_error *err);
void tb_masks_close(struct tb_masks *masks); /* takes NULL */

/* A band for each layer, summing to 255. The masks must outlast it. Whether a file is grey or
 * opaque all over is guessed from its first rows, so that it is decoded only once. If a read fails
 * with guess_wrong set, call tb_masks_settle and make a new node: the layers may have changed. */
struct tb_node *tb_masks_weights(struct tb_masks *masks, struct tb_error *err);
bool tb_masks_settle(struct tb_masks *masks, struct tb_error *err);

/* Notes and warnings, once all of that node has been read. */
bool tb_masks_report(struct tb_masks *masks, const struct tb_node *weights, struct tb_error *err);

/* Where a layer comes from, for a person. */
struct tb_phrase tb_masks_origin(const struct tb_masks *masks, int layer);

/* Passes a band of a mask on. If its range `matters`, the node's fact is the doubts that arise. */
struct tb_node *tb_mask_watch_range(const struct tb_raster *mask, struct tb_node *values,
                                    bool matters, struct tb_error *err);

/* Judges those doubts by the first `bands` of the whole file. `is_layer`: --mask-levels applies. */
bool tb_mask_warn_of_range(struct tb_raster *mask, int bands, uint64_t doubts, bool is_layer,
                           struct tb_error *err);

/* For the files that make up this module. */

/* Looks at a file until its traits are certain or, unless `thoroughly`, likely. */
bool tb_mask_study(struct tb_mask *mask, bool thoroughly, struct tb_error *err);

/* Whether a band is read only to test a guess, as alpha, green and blue may be. */
bool tb_mask_tests_band(const struct tb_mask *mask, int band);

/* The bands that are layers, in order. Returns their count. `bands` has room for all. */
int tb_mask_layer_bands(const struct tb_mask *mask, int alpha, int *bands);

/* Builds the layers and channels from the files and the options. */
bool tb_masks_assign(struct tb_masks *masks, struct tb_error *err);

#endif
