/* rules.h: rules as import applies them: their masks, and the maps that they write. */
#ifndef TB_IMPORT_RULES_H
#define TB_IMPORT_RULES_H

#include "stage/import/parts.h"

struct tb_ruling_worker {
    struct tb_buffer heights, masks, scratch;
};

struct tb_rule_mask {
    int layer; /* a given layer; or -1, and it is a file */
    struct tb_overlay overlay;
    atomic_bool clamped;
};

struct tb_ruling {
    struct tb_importer *importer;
    struct tb_rules *rules;
    struct tb_rule_mask *masks;
    struct tb_ruling_worker *workers;
    struct tb_map *given_navigable;
    const struct tb_variation *variation; /* the one being written */
};

/* The rules paint over the layers that the folder's terrain has now. */
struct tb_ruling *tb_ruling_open(struct tb_importer *importer, struct tb_error *err);
void tb_ruling_close(struct tb_ruling *ruling); /* takes NULL */

/* Once height.tif is staged: first this, then tb_ruling_paint for each tile of weights, then
 * tb_ruling_finish, which stages navigation, rotation and scale. */
bool tb_ruling_start(struct tb_ruling *ruling, struct tb_error *err);
bool tb_ruling_paint(struct tb_ruling *ruling, struct tb_rect rect, uint8_t *planes, int worker,
                     struct tb_error *err);
bool tb_ruling_finish(struct tb_ruling *ruling, struct tb_error *err);

/* The metres that the rules' 0% and 100% stand for. */
struct tb_range tb_ruling_range(const struct tb_ruling *ruling);

#endif
