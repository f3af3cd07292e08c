/* convert.h: the folder's atlas in another container, as arrays, or in BC formats. */
#ifndef TB_CONVERT_H
#define TB_CONVERT_H

#include "export/target.h"
#include "format/container.h"

/* Refuses a bad --samplers file, and --array in a container that has no arrays. */
bool tb_convert_check(const struct tb_export_options *options, struct tb_error *err);

/* Stages the textures and describes them in the settings, under "atlas". Adds each map's sampler
 * to `samplers`. With `in_place`, pages that need no change are left to the terrain folder. */
bool tb_convert_atlas(struct tb_export_job *job, enum tb_container container, bool in_place,
                      json_t *samplers, struct tb_error *err);

#endif
