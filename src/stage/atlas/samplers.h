/* samplers.h: the sampler that each atlas map needs, as an Ogre-Next sampler block. */
#ifndef TB_SAMPLERS_H
#define TB_SAMPLERS_H

#include "stage/atlas/geometry.h"

/* All twelve keys. A new reference. */
json_t *tb_sampler_json(enum tb_atlas_kind kind, int last_safe_level);

/* A user's blocks, by the name of a map or of a kind, from an Ogre material file or a bare object.
 * Refuses whatever Ogre would misread or ignore in silence. A new reference. */
json_t *tb_samplers_load(const char *path, struct tb_error *err);

/* The safe sampler with the user's blocks, which may be NULL, laid over it. Warns of each setting
 * that corrupts the map or reads across a block. A new reference. */
json_t *tb_sampler_override(struct tb_run *run, const json_t *overrides,
                            const struct tb_atlas_map *map, int last_safe_level, bool array);

#endif
