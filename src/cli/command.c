/* The table of commands, and looking up their options. */
#include "cli/command.h"

#include "cli/options/common.h"

#include <string.h>

extern const struct tb_command tb_command_build, tb_command_import, tb_command_generate,
    tb_command_derive, tb_command_pack, tb_command_atlas, tb_command_mips, tb_command_export,
    tb_command_convert, tb_command_tiles, tb_command_info, tb_command_preview, tb_command_check,
    tb_command_diff, tb_command_cover, tb_command_shader, tb_command_devices, tb_command_plan,
    tb_command_cache;

/* In the order that --help lists them: those that make, then those that look. */
const struct tb_command *const tb_commands[] = {
    &tb_command_build,   &tb_command_import,  &tb_command_generate, &tb_command_derive,
    &tb_command_pack,    &tb_command_atlas,   &tb_command_mips,     &tb_command_export,
    &tb_command_convert, &tb_command_tiles,   &tb_command_plan,     &tb_command_cache,
    &tb_command_info,    &tb_command_preview, &tb_command_check,    &tb_command_diff,
    &tb_command_cover,   &tb_command_shader,  &tb_command_devices,  NULL};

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
