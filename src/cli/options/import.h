/* import.h: the options of `import`, which other commands take too. */
#ifndef TB_OPTIONS_IMPORT_H
#define TB_OPTIONS_IMPORT_H

#include "cli/command.h"
#include "stage/import/import.h"

extern const struct tb_option_group tb_dem_group;          /* struct tb_dem_options */
extern const struct tb_option_group tb_height_range_group; /* --height-range, in the same struct */
extern const struct tb_option_group tb_plan_group;         /* struct tb_plan_options */
extern const struct tb_option_group tb_paint_group;        /* masks and extras: tb_import_options */
extern const struct tb_option_group tb_rules_group;        /* struct tb_rules_options */
extern const struct tb_option_group tb_detail_group;       /* in tb_import_options */

extern const struct tb_option_group tb_enlarge_group; /* the same */
extern const struct tb_option_group tb_erode_group;   /* the same */
extern const struct tb_option_group tb_shape_group;   /* the same */

/* For a command's .groups: all that concerns heights, and all of import. */
#define TB_HEIGHT_GROUPS &tb_height_range_group, &tb_dem_group, &tb_plan_group
#define TB_SHAPING_GROUPS &tb_enlarge_group, &tb_erode_group, &tb_shape_group
#define TB_IMPORT_GROUPS \
    TB_HEIGHT_GROUPS, &tb_detail_group, TB_SHAPING_GROUPS, &tb_paint_group, &tb_rules_group

/* Groups that the command does not have take their defaults. */
bool tb_call_import_options(struct tb_call *call, struct tb_import_options *options,
                            struct tb_error *err);

/* Adds the options that were given to folder->stages[TB_IMPORT], as "options". */
void tb_call_record_import(const struct tb_call *call, struct tb_folder *folder);

/* tb_import on the call's operands, with the options recorded. It does not commit. */
bool tb_call_import(struct tb_call *call, struct tb_folder *folder, struct tb_error *err);

/* Stages a terrain in the folder that -o names, and commits it. */
bool tb_call_new_terrain(struct tb_call *call,
                         bool (*stage)(struct tb_call *, struct tb_folder *, struct tb_error *),
                         struct tb_error *err);

#endif
