/* shapes.h: --shape, as import applies it. All but tb_shaping_open take NULL, for no shapes. */
#ifndef TB_IMPORT_SHAPES_H
#define TB_IMPORT_SHAPES_H

#include "stage/import/parts.h"

/* Samples round a window in which its roads and rivers are followed. */
enum { TB_SHAPE_CONTEXT = 4 * TB_TILE };

/* Reads the files and finds the heights of their features, on `ground`, which it takes. That must
 * be right within TB_SHAPE_CONTEXT of the terrain. Sets importer->shaping, even if it fails. */
bool tb_shaping_open(struct tb_importer *importer, struct tb_node *ground, struct tb_error *err);
void tb_shaping_close(struct tb_shaping *shaping); /* after its nodes */

/* Takes heights, and gives them shaped. The first that it is given are those that are reported. */
struct tb_node *tb_shaped(struct tb_shaping *shaping, struct tb_node *heights,
                          struct tb_error *err);

/* Once those heights are staged. */
void tb_report_shapes(const struct tb_shaping *shaping);

/* A document of rules that paint each layer=, as a new reference; or NULL if there is none. */
json_t *tb_shape_rules(const struct tb_shaping *shaping);

/* Whether some shape is offered as this mask, and then its bytes. */
bool tb_is_shape_mask(const struct tb_shaping *shaping, const char *name);
struct tb_node *tb_shape_mask(struct tb_shaping *shaping, const char *name, struct tb_error *err);
void tb_note_unused_shape_masks(const struct tb_shaping *shaping);

bool tb_shapes_make_holes(const struct tb_shaping *shaping);
struct tb_node *tb_shape_holes(const struct tb_shaping *shaping, struct tb_error *err);

#endif
