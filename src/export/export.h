/* export.h: writing the targets' folders, or leaving those that are up to date. */
#ifndef TB_EXPORT_H
#define TB_EXPORT_H

#include "export/target.h"

enum tb_export_outcome {
    TB_EXPORT_WRITTEN,
    TB_EXPORT_SKIPPED,  /* the key matched, and every file is as it was written */
    TB_EXPORT_IN_PLACE, /* the terrain folder itself holds the result */
};

/* A target as it was asked for, and then what became of it. */
struct tb_export {
    const struct tb_target *target;
    bool directory_named; /* by the user; otherwise it is TERRAIN/NAME */
    struct tb_path directory;
    struct tb_device *device;
    struct tb_export_options options;
    uint64_t options_hash; /* of those that the target takes, and of the files that they name */

    enum tb_export_outcome outcome;
    struct tb_phrase reason; /* for writing it, such as "height.tif changed" */
};

struct tb_phrase tb_export_manifest_name(const struct tb_target *target);

/* The last stage that must have run. */
enum tb_stage tb_export_needs(const struct tb_export *export);

/* Checks the engine's limits and the output folder. The terrain need only have been imported,
 * and need not be committed. */
bool tb_export_check(const struct tb_export *export, const struct tb_folder *folder,
                     struct tb_error *err);

bool tb_exports_are_apart(const struct tb_export *a, const struct tb_export *b,
                          struct tb_error *err);

/* Exports from a prepared or committed folder, each to a folder of its own, and publishes none
 * until all are staged. It reports the editor's values under "targets" whether or not anything had
 * to be written. `force` writes even what is up to date. */
bool tb_export_all(struct tb_export *exports, int count, struct tb_folder *folder, bool force,
                   struct tb_error *err);

#endif
