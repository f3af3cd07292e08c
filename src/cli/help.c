#include "cli/help.h"

#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 28 };

/* Fills lines from `column` on, indenting those after the first. */
static void add_wrapped(struct tb_text *out, const char *text, int column, int indent)
{
    for (const char *space = ""; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " \n");
        if (length == 0 || (*space && column + 1 + length > WIDTH)) {
            tb_text_add(out, "\n%*s", indent, "");
            column = indent;
            space = "";
        }
        if (length == 0) {
            text++;
            continue;
        }
        tb_text_add(out, "%s%.*s", space, length, text);
        column += (int)strlen(space) + length;
        space = " ";
        text += length;
    }
    tb_text_add(out, "\n");
}

void tb_help_program(struct tb_text *out)
{
    tb_text_add(out, "Usage: terrabake COMMAND [OPTIONS]\n\n"
                     "Turns elevation data and material masks into the files that a terrain\n"
                     "renderer loads.\n\nCommands:\n");
    for (int i = 0; tb_commands[i]; i++) {
        tb_text_add(out, "  %-10s", tb_commands[i]->name);
        add_wrapped(out, tb_commands[i]->summary, 12, 12);
    }
    tb_text_add(out, "\nStart with: terrabake build dem.tif --weights splat.png -o terrain\n"
                     "`terrabake COMMAND --help` lists a command's options.\n");
}

struct tb_phrase tb_option_value_name(const struct tb_option *option)
{
    if (option->value)
        return tb_phrase("%s", option->value);
    struct tb_phrase name = {""};
    for (int i = 0; option->choices && option->choices[i]; i++)
        name = tb_phrase("%s%s%s", name.text, i ? "|" : "", option->choices[i]);
    return name;
}

void tb_option_describe(struct tb_text *out, const struct tb_option *option)
{
    tb_text_add(out, "%s", option->help);
    if (option->fallback)
        tb_text_add(out, " (default: %s)", option->fallback);
    if (option->required)
        tb_text_add(out, " (required)");
    if (option->kind == TB_OPT_LIST)
        tb_text_add(out, " (repeatable)");
}

static void add_option(struct tb_text *out, const struct tb_option *option)
{
    struct tb_phrase value = tb_option_value_name(option);
    struct tb_phrase letter =
        option->letter ? tb_phrase("-%c, ", option->letter) : tb_phrase("%s", "");
    struct tb_phrase head =
        tb_phrase("  %s--%s%s%s", letter.text, option->name, value.text[0] ? " " : "", value.text);
    if (strlen(head.text) + 2 > HELP_COLUMN)
        tb_text_add(out, "%s\n%*s", head.text, HELP_COLUMN, "");
    else
        tb_text_add(out, "%-*s", HELP_COLUMN, head.text);
    struct tb_text help = {0};
    tb_option_describe(&help, option);
    add_wrapped(out, help.failed ? "" : help.data, HELP_COLUMN, HELP_COLUMN);
    tb_text_free(&help);
}

void tb_help_command(struct tb_text *out, const struct tb_command *command)
{
    tb_text_add(out, "Usage: terrabake %s %s%s[OPTIONS]\n\n", command->name, command->operands,
                command->operands[0] ? " " : "");
    add_wrapped(out, command->description, 0, 0);
    tb_text_add(out, "\nExample:\n  terrabake %s\n", command->example);
    const struct tb_option_group *group;
    for (int i = 0; (group = tb_command_group(command, i)); i++) {
        tb_text_add(out, "\n%s%s:\n", group->title,
                    group->per_target ? " (TARGET=VALUE sets one for that target alone)" : "");
        for (const struct tb_option *option = group->options; option->name; option++)
            add_option(out, option);
    }
}
