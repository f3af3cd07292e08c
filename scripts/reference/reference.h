/* reference.h: the files that are written from the command and option tables. */
#ifndef TB_REFERENCE_H
#define TB_REFERENCE_H

#include "cli/help.h"

void write_program_page(struct tb_text *out);
void write_command_page(struct tb_text *out, const struct tb_command *command);

void write_bash_completion(struct tb_text *out);
void write_zsh_completion(struct tb_text *out);
void write_fish_completion(struct tb_text *out);

#endif
