/* classes.h: a land-cover raster as layers. Class numbers are looked up and never interpolated;
 * it is each layer's share that is feathered. */
#ifndef TB_CLASSES_H
#define TB_CLASSES_H

#include "source/paint/masks.h"

extern const char *const tb_class_table_names[];

struct tb_classes *tb_classes_open(struct tb_run *run, const struct tb_frame *frame,
                                   const struct tb_mask_options *options, struct tb_error *err);
void tb_classes_close(struct tb_classes *classes); /* takes NULL */

/* The terrain, and as much of the frame's reach as the raster covers. */
struct tb_rect tb_classes_reach(const struct tb_classes *classes);

int tb_classes_layer_count(const struct tb_classes *classes);
const char *tb_classes_layer_name(const struct tb_classes *classes, int layer);
struct tb_phrase tb_classes_origin(const struct tb_classes *classes, int layer);

/* Each sample's layer, before feathering. It stays the classes' own. */
struct tb_node *tb_classes_layers(const struct tb_classes *classes);

/* For kernels/feather.h. It is part of the key of those layers. */
int tb_classes_span(const struct tb_classes *classes);

/* Warns of classes that were met and that the table lacks. */
void tb_classes_report(const struct tb_classes *classes);

#endif
