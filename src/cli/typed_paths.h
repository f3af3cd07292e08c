/* typed_paths.h: the paths of a command line, as the rest of the program wants them. */
#ifndef TB_TYPED_PATHS_H
#define TB_TYPED_PATHS_H

#include "cli/command.h"

/* Turns the backslashes of Windows, and matches the wildcards that its shells leave alone. A
 * wildcard gives an operand, or an option of a list, for each match. */
bool tb_take_typed_paths(struct tb_call *call, struct tb_error *err);

#endif
