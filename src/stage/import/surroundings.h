/* surroundings.h: the heights round a terrain that is cut from more ground. Rules, the filling of
 * voids and the later stages read on into them, so that neighbouring terrains agree. */
#ifndef TB_SURROUNDINGS_H
#define TB_SURROUNDINGS_H

#include "stage/import/parts.h"

/* How far past the edge normals read the heights, and --select smooth the weights. */
enum { TB_HEIGHT_MARGIN = 1, TB_WEIGHT_MARGIN = 12 };

enum { TB_FARTHEST_SURROUNDINGS = 18 * TB_TILE }; /* that are ever read, to fill a wide void */

static inline bool tb_is_surrounded(const struct tb_importer *importer)
{
    return tb_area(importer->frame.reach) > 0;
}

/* The terrain and up to `width` samples round it, as far as the ground goes on. */
struct tb_rect tb_terrain_and_margin(const struct tb_importer *importer, int width);

/* Takes heights from beyond the terrain, and treats what must be undeclared fill as void. */
struct tb_node *tb_plausible_heights(const struct tb_importer *importer, struct tb_node *heights,
                                     struct tb_error *err);

/* Sets importer->surroundings, voids and all, and says whether it has any. */
bool tb_read_surroundings(struct tb_importer *importer, bool *has_voids, struct tb_error *err);

/* Takes the terrain's heights, and gives them with their voids filled as they would be on the uncut
 * ground. It fills those of importer->surroundings too. */
struct tb_node *tb_fill_voids_widely(struct tb_importer *importer, struct tb_node *heights,
                                     struct tb_error *err);

/* height.tif as it is staged, in its surroundings. */
struct tb_node *tb_surrounded_heights(struct tb_importer *importer, struct tb_error *err);

/* Takes a node, and stages it as a map's margin unless `outer` is no more than the terrain. */
bool tb_stage_margin(struct tb_importer *importer, const char *name, struct tb_node *node,
                     struct tb_rect outer, struct tb_error *err);

#endif
