/* stages.h: the options of derive, pack, atlas and mips, which `build` takes too. */
#ifndef TB_OPTIONS_STAGES_H
#define TB_OPTIONS_STAGES_H

#include "cli/command.h"
#include "stage/stages.h"

extern const struct tb_option_group tb_derive_group, tb_pack_group, tb_atlas_group, tb_mips_group;

#define TB_STAGE_GROUPS &tb_derive_group, &tb_pack_group, &tb_atlas_group, &tb_mips_group

/* Every stage's options, checked. Those that the command does not have take their defaults. */
bool tb_call_bake_plan(struct tb_call *call, struct tb_bake_plan *plan, struct tb_error *err);

/* Once the stages have run: tb_run_used for each of their options that had an effect. */
void tb_say_what_stages_used(const struct tb_folder *folder, const struct tb_bake_plan *plan);

/* The whole of a command that runs one stage on the folder that its operand names. */
bool tb_call_stage(struct tb_call *call, enum tb_stage stage, struct tb_error *err);

#endif
