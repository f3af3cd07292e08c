/* rules.h: rules as import applies them: their masks, and the maps that they write. */
#ifndef TB_IMPORT_RULES_H
#define TB_IMPORT_RULES_H

#include "stage/import/parts.h"

struct tb_rule_mask {
    struct tb_overlay overlay; /* with no raster for a given layer, or for shapes */
    struct tb_node *bytes;
};

struct tb_ruling {
    struct tb_importer *importer;
    struct tb_rules *rules;
    struct tb_rule_mask *masks;
    struct tb_node *flow; /* once it is needed */
};

/* The rules paint over the layers that the folder's terrain has now. */
struct tb_ruling *tb_ruling_open(struct tb_importer *importer, struct tb_error *err);
void tb_ruling_close(struct tb_ruling *ruling); /* takes NULL */

/* The rest are for when height.tif is staged. `under` is the given weights, or NULL for none. */
struct tb_node *tb_ruling_paint(struct tb_ruling *ruling, struct tb_node *under,
                                struct tb_error *err);

/* `given` is navigable ground, or NULL for all. It comes back as it is if no rule narrows it. */
struct tb_node *tb_ruling_narrow(struct tb_ruling *ruling, struct tb_node *given,
                                 struct tb_error *err);

/* After the weights: reports, and stages navigation, rotation and scale. */
bool tb_ruling_finish(struct tb_ruling *ruling, struct tb_error *err);

#endif
