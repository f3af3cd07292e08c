/* masks.h: weight masks and land cover, as a terrain's layers. */
#ifndef TB_MASKS_H
#define TB_MASKS_H

#include "base/grid.h"

enum tb_alpha { TB_ALPHA_AUTO, TB_ALPHA_LAYER, TB_ALPHA_IGNORE };
enum tb_combine { TB_COMBINE_NORMALIZE, TB_COMBINE_STACK };

struct tb_mask_options {
    struct tb_list weights; /* FILE or NAME,NAME,...=FILE */
    const char *layer_names, *base_layer;
    struct tb_list invert, levels;
    int alpha, combine;
    const char *classes, *class_table;
    double feather, edge_noise; /* metres, or NAN */
    int seed;
};

#endif
