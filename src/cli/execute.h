/* execute.h: running a parsed call with the threads, memory and device that it asks for. */
#ifndef TB_EXECUTE_H
#define TB_EXECUTE_H

#include "cli/command.h"

/* Applies the recipe first, unless that is NULL. If a file changes while it is being read, it
 * starts again with an empty run, a few times at most. */
bool tb_execute(struct tb_call *call, const char *recipe, struct tb_error *err);

#endif
