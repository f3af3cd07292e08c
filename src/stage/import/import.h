/* import.h: sources in; height.tif, weights.tif and the optional maps out. */
#ifndef TB_IMPORT_H
#define TB_IMPORT_H

#include "ops/landscape.h"
#include "ops/rules/rules.h"
#include "source/geo/plan.h"
#include "source/paint/masks.h"
#include "store/folder.h"

/* Paths, or NULL. */
struct tb_extra_options {
    const char *holes, *navigable, *rotation, *scale, *color;
    struct tb_list custom; /* NAME=FILE */
    const char *control, *from_layout;
    bool control_is_adopted; /* from the Terrain3D regions that give the heights */
};

enum tb_enlargement { TB_ENLARGE_MONOTONE, TB_ENLARGE_SMOOTH, TB_ENLARGE_ERODED };

struct tb_import_options {
    struct tb_dem_options dem;
    struct tb_plan_options plan;
    struct tb_mask_options masks;
    struct tb_extra_options extras;
    struct tb_rules_options rules;
    struct tb_list shapes;                /* KIND=FILE[,KEY=VALUE]... */
    int enlarge;                          /* an enum tb_enlargement, or TB_UNSET */
    double erode;                         /* 0 to 1 */
    double detail;                        /* metres of noise to add to a DEM */
    double surround;                      /* metres of far ground to keep */
    const struct tb_landscape *landscape; /* what generated heights are a window of; or NULL */
    struct tb_device *device; /* makes, erodes and paints the ground; or NULL for the CPU */
};

/* Stages the maps into a folder opened with TB_CREATE, and fills folder->terrain and
 * folder->stages[TB_IMPORT], an object. It does not commit. Every file that is read goes to
 * tb_run_read. */
bool tb_import(struct tb_folder *folder, struct tb_list sources,
               const struct tb_import_options *options, struct tb_error *err);

/* The same, with the heights of options->landscape. Set the size, spacing and place in
 * folder->terrain first. Of options->dem, only height_range, voids and raw count here. */
bool tb_generate(struct tb_folder *folder, const struct tb_import_options *options,
                 struct tb_error *err);

/* Says what import would understand of a source, and writes nothing. */
bool tb_describe_source(struct tb_run *run, const char *path,
                        const struct tb_import_options *options, struct tb_error *err);

#endif
