/* recipe.h: a build's options as a JSON file. Its keys are the options' long names, and "sources".
 */
#ifndef TB_RECIPE_H
#define TB_RECIPE_H

#include "cli/command.h"

enum { TB_LARGEST_RECIPE = 1 << 20, TB_MOST_RECIPE_VALUES = 20000 };

bool tb_is_recipe(const char *operand);

/* Whether a recipe may hold the option. The rest are for whoever runs it to give. */
bool tb_recipe_takes(const char *option_name);

/* What a recipe says, as operands and arguments in `recipe`, whose command is set. Paths come out
 * relative to the working folder. */
bool tb_recipe_read(struct tb_call *recipe, const char *path, struct tb_error *err);

/* Makes the call that of a recipe, with the call's own flags overriding it. */
bool tb_recipe_apply(struct tb_call *call, const char *path, struct tb_error *err);

/* Fails if saving would replace some other file. */
bool tb_recipe_may_save(const struct tb_call *call, const char *path, struct tb_error *err);

/* Writes the call as a recipe, less the options that only concern this one run. */
bool tb_recipe_save(const struct tb_call *call, const char *path, struct tb_error *err);

/* Runs each of the call's operands as a recipe, whatever becomes of the others. */
bool tb_recipe_batch(struct tb_call *call, struct tb_error *err);

/* A JSON Schema for the command's recipes. A new reference. */
json_t *tb_recipe_schema(const struct tb_command *command);

#endif
