/* help.h: --help, from the command and option tables. */
#ifndef TB_HELP_H
#define TB_HELP_H

#include "cli/command.h"

void tb_help_program(struct tb_text *out);
void tb_help_command(struct tb_text *out, const struct tb_command *command);

/* "FILE" or "auto|cpu|gpu"; empty for a flag. */
struct tb_phrase tb_option_value_name(const struct tb_option *option);

/* The option's help, with its default and whether it repeats. */
void tb_option_describe(struct tb_text *out, const struct tb_option *option);

#endif
