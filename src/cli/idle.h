/* idle.h: the note for each option that was given and had no effect. It is no warning, since the
 * result is right as it is. */
#ifndef TB_CLI_IDLE_H
#define TB_CLI_IDLE_H

#include "cli/command.h"

/* Before the command runs, and once it has. */
void tb_doubt_options(const struct tb_call *call);
void tb_note_idle_options(const struct tb_call *call);

/* For a group of which nothing applies, whatever its rows say. */
void tb_note_idle_group(const struct tb_call *call, const struct tb_option_group *group,
                        const char *why);

#endif
