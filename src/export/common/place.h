/* place.h: where a fitted terrain goes in an engine's world. */
#ifndef TB_PLACE_H
#define TB_PLACE_H

#include "export/common/fit.h"

/* Where the first written sample goes, in metres east and south of the world's origin: as the
 * options say, or else so that what is written is centred. */
bool tb_place_corner(const struct tb_fit *fit, const struct tb_folder *folder,
                     const struct tb_export_options *options, double corner[2],
                     struct tb_error *err);
bool tb_place_is_fixed(const struct tb_export_options *options);

/* Says which point of the map lies at the world's origin, where the terrain is on a map. */
void tb_place_report(struct tb_export_job *job, const struct tb_fit *fit, const double corner[2]);

#endif
