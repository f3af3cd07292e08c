/* stages.h: the stages after import. Each stages its files and sets its record in the folder, after
 * dropping what it outdates; the caller commits. */
#ifndef TB_STAGES_H
#define TB_STAGES_H

#include "compute/device.h"
#include "stage/atlas/geometry.h"
#include "stage/control/packing.h"

/* pairs.tif, by packing->select. */
bool tb_derive(struct tb_folder *folder, struct tb_device *device, const struct tb_packing *packing,
               struct tb_error *err);

/* control.tif */
bool tb_pack(struct tb_folder *folder, struct tb_device *device, const struct tb_packing *packing,
             struct tb_error *err);

/* The pages, with as many levels as the atlas has: this is both `atlas` and `mips`. */
bool tb_cut_atlas(struct tb_folder *folder, struct tb_device *device, const struct tb_atlas *atlas,
                  struct tb_error *err);

struct tb_bake_plan {
    enum tb_stage last_stage;
    struct tb_packing packing;
    struct tb_atlas_options atlas;
    int filter; /* or TB_UNSET */
    bool force;
};

/* All of them in one pass, with the same bytes, but no pairs.tif unless that is the last. Tiles and
 * pages that would come out as they were published are kept. */
bool tb_bake(struct tb_folder *folder, struct tb_device *device, const struct tb_bake_plan *plan,
             struct tb_error *err);

#endif
