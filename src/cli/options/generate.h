/* generate.h: the options of `generate`, which `build --generate` takes too. */
#ifndef TB_OPTIONS_GENERATE_H
#define TB_OPTIONS_GENERATE_H

#include "cli/options/import.h"

extern const struct tb_option_group tb_landscape_group;

/* --size, --spacing and --sea, for a command that has them from no other group. */
extern const struct tb_option_group tb_window_group;

/* For a command that takes either source: refuses what belongs to the other. */
bool tb_check_source_options(const struct tb_call *call, bool generate, struct tb_error *err);

/* Stages a generated terrain, with the options recorded. It does not commit. */
bool tb_call_generate(struct tb_call *call, struct tb_folder *folder, struct tb_error *err);

#endif
