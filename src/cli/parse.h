/* parse.h: a command line, to a call. */
#ifndef TB_PARSE_H
#define TB_PARSE_H

#include "cli/command.h"

/* `words` follow the program's name. Every value is checked before any work starts. */
bool tb_parse(struct tb_call *call, int count, char **words, struct tb_error *err);

/* Whether text is a value that the option could take. */
bool tb_check_value(const struct tb_option_group *group, const struct tb_option *option,
                    const char *text, struct tb_error *err);

#endif
