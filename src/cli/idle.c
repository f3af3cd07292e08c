#include "cli/idle.h"

#include <string.h>
#include <strings.h>

static void note(const struct tb_call *call, const char *name, const char *value, const char *why)
{
    tb_note(call->run, "option-unused", "--%s%s%s had no effect: %s", name, value ? " " : "",
            value ? value : "", why);
}

void tb_doubt_options(const struct tb_call *call)
{
    const struct tb_option_group *group;
    for (int i = 0; i < call->argument_count; i++) {
        const char *text = call->arguments[i].text;
        const struct tb_option *option =
            tb_command_option(call->command, call->arguments[i].name, &group);
        if (option->idle && !(option->kind == TB_OPT_FLAG && strcasecmp(text, "false") == 0))
            json_object_set_new(call->run->doubted, option->name, json_true());
    }
}

void tb_note_idle_group(const struct tb_call *call, const struct tb_option_group *group,
                        const char *why)
{
    for (const struct tb_option *option = group->options; option->name; option++)
        if (tb_call_has(call, option->name)) {
            note(call, option->name, NULL, why);
            tb_run_used(call->run, option->name);
        }
}

/* The last value counts, for each target apart. */
static bool is_replaced(const struct tb_call *call, int index, bool per_target)
{
    const struct tb_argument *argument = &call->arguments[index], *last = argument;
    size_t prefix = per_target ? tb_target_prefix(argument->text) : 0;
    for (const struct tb_argument *later = argument; later < call->arguments + call->argument_count;
         later++)
        if (strcmp(later->name, argument->name) == 0 &&
            (!per_target || tb_target_prefix(later->text) == prefix) &&
            strncasecmp(later->text, argument->text, prefix) == 0)
            last = later;
    return strcmp(last->text, argument->text) != 0;
}

/* With no --target, the target is the atlas. */
static bool is_for_another_target(const struct tb_call *call, const char *text)
{
    return tb_target_prefix(text) > 0 && !tb_call_has_target(call, text) &&
           (tb_call_has(call, "target") || strncasecmp(text, "atlas=", strlen("atlas=")) != 0);
}

void tb_note_idle_options(const struct tb_call *call)
{
    size_t index;
    const json_t *used;
    json_array_foreach (call->run->used, index, used)
        json_object_del(call->run->doubted, json_string_value(used));
    for (int i = 0; i < call->argument_count; i++) {
        const char *name = call->arguments[i].name, *text = call->arguments[i].text;
        const struct tb_option_group *group;
        const struct tb_option *option = tb_command_option(call->command, name, &group);
        if (option->kind != TB_OPT_LIST && is_replaced(call, i, group->per_target))
            note(call, name, text, "it is given again, and the last value counts");
        else if (group->per_target && is_for_another_target(call, text))
            note(call, name, text, "that target is not among those to be written");
        else if (json_object_del(call->run->doubted, name) == 0)
            note(call, name, NULL, option->idle);
    }
}
