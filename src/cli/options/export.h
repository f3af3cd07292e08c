/* export.h: the targets that a call asks for, for `export` and `build`.
 *
 *     tb_call_exports      once, before any work
 *     tb_export_check      each, as soon as the terrain is imported
 *     tb_export_all        once the stages up to `last_stage` are prepared or committed */
#ifndef TB_OPTIONS_EXPORT_H
#define TB_OPTIONS_EXPORT_H

#include "cli/command.h"
#include "export/export.h"

extern const struct tb_option_group tb_target_group, tb_export_group, tb_voxel_group;
extern const struct tb_option_group tb_accuracy_group, tb_mesh_group;

/* The offsets of those after the first are in struct tb_export_options. */
#define TB_EXPORT_GROUPS \
    &tb_target_group, &tb_export_group, &tb_accuracy_group, &tb_mesh_group, &tb_voxel_group

/* The accuracy options, for a command that has no targets. */
extern const struct tb_option_group tb_glb_group;

/* --maps, for a command that lacks the atlas's options. */
extern const struct tb_option_group tb_maps_group;

struct tb_exports {
    struct tb_export *items; /* belong to the call */
    int count;
    enum tb_stage last_stage; /* that `build` should run: an atlas comes with its mips */
};

/* With no --target, the one export is `atlas`. A target's folder defaults to TERRAIN/NAME. */
bool tb_call_exports(struct tb_call *call, const char *terrain, struct tb_exports *exports,
                     struct tb_error *err);

bool tb_exports_take(const struct tb_exports *exports, const char *option);

#endif
