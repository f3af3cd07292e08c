#include "cli/parse.h"

#include "cli/typed_paths.h"

#include <string.h>

static bool find_command(struct tb_call *call, const char *name, struct tb_error *err)
{
    const char *names[64] = {NULL};
    for (int i = 0; tb_commands[i]; i++) {
        names[i] = tb_commands[i]->name;
        if (strcmp(names[i], name) == 0)
            call->command = tb_commands[i];
    }
    if (call->command)
        return true;
    struct tb_phrase hint = tb_suggestion(names, name, "");
    return tb_fail(err, TB_USAGE, "unknown command \"%s\"%s", name,
                   hint.text[0] ? hint.text : "; `terrabake --help` lists them");
}

static const char *name_of_letter(const struct tb_command *command, char letter)
{
    const struct tb_option_group *group;
    for (int i = 0; (group = tb_command_group(command, i)); i++)
        for (const struct tb_option *option = group->options; option->name; option++)
            if (option->letter == letter)
                return option->name;
    return "";
}

static bool refuse_option(const struct tb_command *command, const char *word, const char *name,
                          struct tb_error *err)
{
    const char *others[64] = {NULL};
    const struct tb_option_group *group;
    for (int i = 0, count = 0; tb_commands[i]; i++)
        if (tb_command_option(tb_commands[i], name, &group))
            others[count++] = tb_commands[i]->name;
    struct tb_phrase hint = others[0] ? tb_phrase("; give it to %s", tb_names_phrase(others).text)
                                      : tb_command_suggestion(command, name, "--");
    if (!hint.text[0])
        hint = tb_phrase("; see `terrabake %s --help`", command->name);
    return tb_fail(err, TB_USAGE, "%s has no option %s%s", command->name, word, hint.text);
}

bool tb_check_value(const struct tb_option_group *group, const struct tb_option *option,
                    const char *text, struct tb_error *err)
{
    double scratch[16];
    struct tb_option probe = *option;
    probe.at = 0;
    size_t prefix = group->per_target ? tb_target_prefix(text) : 0;
    return tb_option_store(&probe, text + prefix, scratch, err);
}

/* Takes --name, --name VALUE, --name=VALUE, -n VALUE or -nVALUE. */
static bool take_option(struct tb_call *call, int count, char **words, int *at,
                        struct tb_error *err)
{
    const char *word = words[*at], *text;
    struct tb_phrase name;
    if (word[1] == '-') {
        int length = (int)strcspn(word + 2, "=");
        name = tb_phrase("%.*s", length, word + 2);
        text = word[2 + length] ? word + 3 + length : NULL;
    } else {
        name = tb_phrase("%s", name_of_letter(call->command, word[1]));
        text = word[2] ? word + 2 : NULL;
    }
    const struct tb_option_group *group;
    const struct tb_option *option = tb_command_option(call->command, name.text, &group);
    if (!option)
        return refuse_option(call->command, word, name.text, err);
    if (!text && option->kind == TB_OPT_FLAG)
        text = "true";
    if (!text && *at + 1 < count && strncmp(words[*at + 1], "--", 2) != 0)
        text = words[++*at];
    if (!text)
        return tb_fail(err, TB_USAGE, "--%s needs a value: %s", option->name,
                       option->value ? option->value : tb_names_phrase(option->choices).text);
    /* Elsewhere the last value wins, but a second input is likelier meant as one more. */
    if (option->kind == TB_OPT_TEXT && option->path == TB_PATH && option->letter != 'o' &&
        tb_call_has(call, option->name))
        return tb_fail(err, TB_USAGE, "--%s is given twice, and takes one file", option->name);
    call->arguments[call->argument_count++] = (struct tb_argument){option->name, text};
    return tb_check_value(group, option, text, err);
}

/* In `DEM --weights *.tif`, every mask but the first would silently join the heights. */
static bool check_not_a_stray_item(const struct tb_call *call, const char *word,
                                   struct tb_error *err)
{
    const struct tb_argument *last = &call->arguments[call->argument_count - 1];
    const struct tb_option_group *group;
    if (call->operands.count < TB_MAX(call->command->min_operands, 1) ||
        tb_command_option(call->command, last->name, &group)->kind != TB_OPT_LIST)
        return true;
    return tb_fail(err, TB_USAGE,
                   "\"%s\" follows --%s %s, which takes one value; give it a --%s of its own, or "
                   "move it beside %s",
                   word, last->name, last->text, last->name, call->operands.items[0]);
}

static bool check_operands(const struct tb_call *call, struct tb_error *err)
{
    const struct tb_command *command = call->command;
    if (call->operands.count < command->min_operands)
        return tb_fail(err, TB_USAGE, "%s needs %s; for example: terrabake %s", command->name,
                       command->operands, command->example);
    if (call->operands.count > command->max_operands)
        return tb_fail(err, TB_USAGE,
                       "%s: \"%s\" is one operand too many; see `terrabake %s --help`",
                       command->name, call->operands.items[command->max_operands], command->name);
    for (int i = 0; i < call->operands.count; i++)
        if (!call->operands.items[i][0])
            return tb_fail(err, TB_USAGE, "%s: an operand is empty; give %s", command->name,
                           command->operands);
    return true;
}

bool tb_parse(struct tb_call *call, int count, char **words, struct tb_error *err)
{
    if (count == 0)
        return tb_fail(err, TB_USAGE, "name a command; `terrabake --help` lists them");
    call->arguments = tb_call_alloc(call, count, sizeof *call->arguments, err);
    call->operands.items = tb_call_alloc(call, count, sizeof(char *), err);
    if (!call->arguments || !call->operands.items || !find_command(call, words[0], err))
        return false;
    bool only_operands = false, after_option = false;
    for (int at = 1; at < count; at++) {
        if (only_operands || words[at][0] != '-' || !words[at][1]) {
            if (after_option && !check_not_a_stray_item(call, words[at], err))
                return false;
            call->operands.items[call->operands.count++] = words[at];
            after_option = false;
            continue;
        }
        only_operands = strcmp(words[at], "--") == 0;
        after_option = !only_operands;
        if (after_option && !take_option(call, count, words, &at, err))
            return false;
    }
    return tb_call_has(call, "help") ||
           (tb_take_typed_paths(call, err) && check_operands(call, err));
}
