/* atlas.h: staging the pages that have changed, and keeping the rest. */
#ifndef TB_ATLAS_H
#define TB_ATLAS_H

#include "stage/atlas/sources.h"
#include "store/collector.h"

/* The finest words also go to the collector, unless that is NULL. Adds what it finds to
 * folder->atlas, which tb_atlas_record has set. */
bool tb_stage_atlas(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                    struct tb_collector *collector, struct tb_error *err);

/* Takes heights on any grid, and warns of those that the terrain's range cannot hold. */
bool tb_warn_of_clamping(struct tb_run *run, const struct tb_terrain *terrain,
                         struct tb_node *heights, struct tb_error *err);

#endif
