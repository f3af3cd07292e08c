#include "cli/help.h"

#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 28, BRIEF_COLUMN = 31 };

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

struct tb_topics tb_topics_of(const struct tb_command *command)
{
    struct tb_topics topics = {0};
    for (int i = 0; tb_commands[i]; i++) {
        const struct tb_option_group *group;
        for (int j = 0; (group = tb_command_group(tb_commands[i], j)); j++)
            if ((!command || command == tb_commands[i]) && group->topic &&
                tb_name_index(topics.names, group->topic) < 0)
                topics.names[topics.count++] = group->topic;
    }
    return topics;
}

static void add_command(struct tb_text *out, const struct tb_command *command)
{
    tb_text_add(out, "  %-10s", command->name);
    add_wrapped(out, command->summary, 12, 12);
}

static void add_topics(struct tb_text *out, const struct tb_command *command)
{
    struct tb_topics topics = tb_topics_of(command);
    struct tb_phrase line = {"Topics:"};
    for (int i = 0; i < topics.count; i++)
        line = tb_phrase("%s%s %s", line.text, i ? "," : "", topics.names[i]);
    add_wrapped(out, line.text, 0, (int)strlen("Topics: "));
}

void tb_help_program(struct tb_text *out, bool whole)
{
    tb_text_add(out,
                "Usage: terrabake COMMAND [OPTIONS]\n\n"
                "Turns elevation data and material masks into terrain that a game engine "
                "loads.\n\n%s",
                whole ? "Commands:\n" : "");
    struct tb_phrase others = {""};
    for (int i = 0; tb_commands[i]; i++)
        if (whole || tb_commands[i]->everyday)
            add_command(out, tb_commands[i]);
        else
            others = tb_phrase("%s%s %s", others.text,
                               others.text[0] ? "," : "Also:", tb_commands[i]->name);
    if (!whole)
        add_wrapped(out, others.text, 0, 6);
    tb_text_add(out,
                "\nStart with: terrabake build dem.tif -o terrain\n\n"
                "`terrabake COMMAND -h` lists a command's common options, and --help all of them.\n"
                "`terrabake help TOPIC` lists the options of one topic.\n");
    add_topics(out, NULL);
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

static struct tb_phrase head_of(const struct tb_option *option)
{
    struct tb_phrase value = tb_option_value_name(option);
    struct tb_phrase letter =
        option->letter ? tb_phrase("-%c, ", option->letter) : tb_phrase("%s", "");
    return tb_phrase("  %s--%s%s%s", letter.text, option->name, value.text[0] ? " " : "",
                     value.text);
}

static void add_entry(struct tb_text *out, const char *head, const char *text, int column)
{
    if ((int)strlen(head) + 2 > column)
        tb_text_add(out, "%s\n%*s", head, column, "");
    else
        tb_text_add(out, "%-*s", column, head);
    add_wrapped(out, text, column, column);
}

static void add_option(struct tb_text *out, const struct tb_option *option, int column)
{
    struct tb_text help = {0};
    tb_option_describe(&help, option);
    add_entry(out, head_of(option).text, help.failed ? "" : help.data, column);
    tb_text_free(&help);
}

/* A long value loses its last choices or its optional end, so as to keep to one line. */
static void add_briefly(struct tb_text *out, const struct tb_option *option)
{
    struct tb_phrase head = head_of(option);
    int longest = BRIEF_COLUMN - 2, kept = longest - (int)strlen("...");
    while (kept > 0 && head.text[kept - 1] != '|' && head.text[kept] != '[')
        kept--;
    if (kept > 0 && (int)strlen(head.text) > longest)
        head = tb_phrase("%.*s...", kept, head.text);
    if (option->brief)
        add_entry(out, head.text, option->brief, BRIEF_COLUMN);
    else
        add_option(out, option, BRIEF_COLUMN);
}

static void add_usage(struct tb_text *out, const struct tb_command *command)
{
    tb_text_add(out, "Usage: terrabake %s %s%s[OPTIONS]\n", command->name, command->operands,
                command->operands[0] ? " " : "");
}

static void add_group(struct tb_text *out, const struct tb_option_group *group)
{
    tb_text_add(out, "%s:\n%s", group->title,
                group->per_target ? "  (TARGET=VALUE sets one for that target alone.)\n" : "");
    for (const struct tb_option *option = group->options; option->name; option++)
        add_option(out, option, HELP_COLUMN);
}

static void add_short_help(struct tb_text *out, const struct tb_command *command)
{
    add_usage(out, command);
    tb_text_add(out, "%s.\n\n", command->summary);
    const struct tb_option_group *group;
    for (int i = 0; i < TB_MAX_COMMON && command->common[i]; i++)
        add_briefly(out, tb_command_option(command, command->common[i], &group));
    for (int i = 0; !command->common[0] && i < TB_MAX_GROUPS && command->groups[i]; i++)
        for (const struct tb_option *option = command->groups[i]->options; option->name; option++)
            add_briefly(out, option);
    tb_text_add(out, "%sExample:\n  terrabake %s\n\n", command->groups[0] ? "\n" : "",
                command->example);
    tb_text_add(out, "More options: `terrabake %s --help`, or `terrabake help TOPIC`.\n",
                command->name);
    add_topics(out, command);
}

static void add_whole_help(struct tb_text *out, const struct tb_command *command)
{
    add_usage(out, command);
    tb_text_add(out, "\n");
    add_wrapped(out, command->description, 0, 0);
    tb_text_add(out, "\nExample:\n  terrabake %s\n", command->example);
    for (int i = 0; tb_command_group(command, i); i++) {
        tb_text_add(out, "\n");
        add_group(out, tb_command_group(command, i));
    }
}

static bool has_group(const struct tb_command *command, const struct tb_option_group *group)
{
    for (int i = 0; tb_command_group(command, i); i++)
        if (tb_command_group(command, i) == group)
            return true;
    return false;
}

/* Prints a group only for the first command that has it, and names them all. */
static void add_shared_group(struct tb_text *out, const struct tb_option_group *group,
                             const char *command)
{
    const char *takers[64] = {NULL};
    for (int i = 0, count = 0; tb_commands[i]; i++)
        if (has_group(tb_commands[i], group))
            takers[count++] = tb_commands[i]->name;
    if (takers[0] != command)
        return;
    tb_text_add(out, "%s", out->length ? "\n" : "");
    add_group(out, group);
    tb_text_add(out, "  ");
    add_wrapped(out, tb_phrase("Give these to %s.", tb_names_phrase(takers).text).text, 2, 2);
}

bool tb_help_about(struct tb_text *out, const char *name, bool whole, struct tb_error *err)
{
    struct tb_topics known = tb_topics_of(NULL);
    int topic = tb_name_index(known.names, name);
    for (int i = 0; tb_commands[i]; i++) {
        if (strcmp(tb_commands[i]->name, name) == 0) {
            (whole ? add_whole_help : add_short_help)(out, tb_commands[i]);
            return true;
        }
        const struct tb_option_group *group;
        for (int j = 0; topic >= 0 && (group = tb_command_group(tb_commands[i], j)); j++)
            if (group->topic && strcmp(group->topic, known.names[topic]) == 0)
                add_shared_group(out, group, tb_commands[i]->name);
        known.names[known.count++] = tb_commands[i]->name;
    }
    if (topic >= 0)
        return true;
    struct tb_phrase hint = tb_suggestion(known.names, name, "");
    struct tb_topics topics = tb_topics_of(NULL);
    if (!hint.text[0])
        hint = tb_phrase("; try %s", tb_names_phrase(topics.names).text);
    return tb_fail(err, TB_USAGE, "unknown command or topic \"%s\"%s", name, hint.text);
}
