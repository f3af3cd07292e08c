/* The table of commands, and looking up their options. */
#include "cli/command.h"

#include "cli/options/common.h"

#include <string.h>

#define COMMAND(name) extern const struct tb_command tb_command_##name;
#include "command_list.h"
#undef COMMAND

#define COMMAND(name) &tb_command_##name,
const struct tb_command *const tb_commands[] = {
#include "command_list.h"
    NULL};

const struct tb_option_group *tb_command_group(const struct tb_command *command, int index)
{
    int own = 0;
    while (own < TB_MAX_GROUPS && command->groups[own])
        own++;
    if (index < own)
        return command->groups[index];
    if (command->computes && index == own)
        return &tb_compute_group;
    return index == own + command->computes ? &tb_report_group : NULL;
}

const struct tb_option *tb_command_option(const struct tb_command *command, const char *name,
                                          const struct tb_option_group **group)
{
    for (int i = 0; (*group = tb_command_group(command, i)); i++)
        for (const struct tb_option *option = (*group)->options; option->name; option++)
            if (strcmp(option->name, name) == 0)
                return option;
    return NULL;
}

struct tb_phrase tb_command_suggestion(const struct tb_command *command, const char *typed,
                                       const char *prefix)
{
    const char *names[256] = {NULL};
    size_t count = 0;
    const struct tb_option_group *group;
    for (int i = 0; (group = tb_command_group(command, i)); i++)
        for (const struct tb_option *option = group->options; option->name; option++)
            if (count + 1 < TB_COUNT(names))
                names[count++] = option->name;
    return tb_suggestion(names, typed, prefix);
}
