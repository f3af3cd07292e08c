/* atlas.h: staging the pages that have changed, and keeping the rest. */
#ifndef TB_ATLAS_H
#define TB_ATLAS_H

#include "stage/atlas/changes.h"
#include "stage/control/control.h"
#include "store/collector.h"

/* With a collector, the finest words are made here and handed to it; without one they are read
 * from control.tif. Adds what it finds to folder->atlas, which tb_atlas_record has set. */
bool tb_stage_atlas(struct tb_folder *folder, const struct tb_atlas *atlas,
                    struct tb_control *control, const struct tb_changes *changes,
                    struct tb_collector *collector, struct tb_error *err);

#endif
