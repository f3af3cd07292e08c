/* surroundings.h: the heights round a terrain that is cut from more ground. Rules, the
 * filling of voids and the later stages read on into them, so that neighbouring terrains agree. */
#ifndef TB_SURROUNDINGS_H
#define TB_SURROUNDINGS_H

#include "stage/import/parts.h"

/* The samples past the edge that normals read of the heights, and --select smooth of the weights.
 */
enum { TB_HEIGHT_MARGIN = 1, TB_WEIGHT_MARGIN = 12 };

enum { TB_FARTHEST_SURROUNDINGS = 18 * TB_TILE }; /* that are ever read, to fill a wide void */

static inline bool tb_is_surrounded(const struct tb_importer *importer)
{
    return tb_area(importer->frame.reach) > 0;
}

/* The terrain and up to `width` samples round it, as far as the ground goes on. */
struct tb_rect tb_terrain_and_margin(const struct tb_importer *importer, int width);

/* Fills importer->surroundings, voids and all, and says whether it has any. */
bool tb_read_surroundings(struct tb_importer *importer, bool *has_voids, struct tb_error *err);

/* Start from {0}, and close `filling` and `filling.heights` whatever happens. */
struct tb_wide_filling {
    struct tb_filling filling;
    struct tb_rect rect; /* what it covers, in the terrain's samples */
};

/* Fills the voids of `heights` as they would be on the uncut ground, and those of
 * importer->surroundings too. Then tb_fill_widely is a tb_tile_filler for the terrain. */
bool tb_wide_filling_open(struct tb_wide_filling *wide, struct tb_importer *importer,
                          struct tb_map *heights, struct tb_error *err);
bool tb_fill_widely(void *wide, struct tb_rect rect, void *heights, int worker,
                    struct tb_error *err);

/* Sets importer->heights: height.tif as it is staged, with the surroundings as its margin. */
bool tb_open_surrounded_heights(struct tb_importer *importer, struct tb_error *err);

/* Stages a map's margin, unless `outer` is no more than the terrain. */
bool tb_stage_margin(struct tb_importer *importer, const char *name, struct tb_rect outer,
                     tb_tile_filler *fill, void *context, struct tb_error *err);
bool tb_stage_height_margin(struct tb_importer *importer, struct tb_error *err);

#endif
