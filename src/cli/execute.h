/* execute.h: running a parsed call with the threads, memory and device that it asks for. */
#ifndef TB_EXECUTE_H
#define TB_EXECUTE_H

#include "cli/command.h"

bool tb_execute(struct tb_call *call, struct tb_error *err);

#endif
