/* pin_range.h: giving a build that is being saved as a recipe a height range of its own. Without
 * one, a new summit would change every 16-bit height, and every page would be redone. */
#ifndef TB_PIN_RANGE_H
#define TB_PIN_RANGE_H

#include "cli/build/last_import.h"

/* Imports once to learn the heights, and adds --height-range to the call, unless it has one. */
bool tb_pin_height_range(struct tb_call *call, const char *output, tb_importer *import,
                         struct tb_error *err);

#endif
