/* help.h: -h, --help and `terrabake help`, from the command and option tables. */
#ifndef TB_HELP_H
#define TB_HELP_H

#include "cli/command.h"

/* What is not `whole` fits a screen of 80 x 24. */
void tb_help_program(struct tb_text *out, bool whole);

/* `name` is a command or a topic. */
bool tb_help_about(struct tb_text *out, const char *name, bool whole, struct tb_error *err);

struct tb_topics {
    const char *names[64]; /* ends with NULL */
    int count;
};

/* Those of one command's groups, or with NULL of every command's. */
struct tb_topics tb_topics_of(const struct tb_command *command);

/* "FILE" or "auto|cpu|gpu"; empty for a flag. */
struct tb_phrase tb_option_value_name(const struct tb_option *option);

/* The option's help, with its default and whether it repeats. */
void tb_option_describe(struct tb_text *out, const struct tb_option *option);

#endif
