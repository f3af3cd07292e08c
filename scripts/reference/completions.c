/* Completions for bash, zsh and fish: commands, their options, and the options' choices. */
#include "export/target.h"
#include "reference.h"

#include <string.h>

#define EACH_COMMAND(command)                                                                 \
    for (const struct tb_command *const *each = tb_commands, *(command); ((command) = *each); \
         each++)

static void add_options(struct tb_text *out, const struct tb_command *command,
                        void (*add)(struct tb_text *, const struct tb_command *,
                                    const struct tb_option *))
{
    for (int i = 0; tb_command_group(command, i); i++)
        for (const struct tb_option *option = tb_command_group(command, i)->options; option->name;
             option++)
            add(out, command, option);
}

static struct tb_phrase choices_of(const struct tb_option *option)
{
    struct tb_phrase words = {""};
    for (int i = 0; option->choices && option->choices[i]; i++)
        words = tb_phrase("%s%s%s", words.text, i ? " " : "", option->choices[i]);
    for (int i = 0; strcmp(option->name, "target") == 0 && tb_targets[i]; i++)
        words = tb_phrase("%s%s%s", words.text, i ? " " : "", tb_targets[i]->name);
    return words;
}

/* What may follow `terrabake help`. */
static void add_subjects(struct tb_text *out)
{
    struct tb_topics topics = tb_topics_of(NULL);
    for (int i = 0; i < topics.count; i++)
        tb_text_add(out, " %s", topics.names[i]);
    EACH_COMMAND(command)
    tb_text_add(out, " %s", command->name);
}

/* The first clause of a description, less what any of the shells would need quoted. */
static struct tb_phrase hint(const char *text)
{
    struct tb_phrase clause = {""};
    for (size_t length = 0;
         *text && !strchr(":;(", *text) && strncmp(text, ". ", 2) != 0 && length < 99; text++)
        if (!strchr("'\"[]\\$`", *text))
            clause.text[length++] = *text;
    return clause;
}

static void add_bash_name(struct tb_text *out, const struct tb_command *command,
                          const struct tb_option *option)
{
    (void)command;
    tb_text_add(out, " --%s", option->name);
}

static void add_bash_choices(struct tb_text *out, const struct tb_command *command,
                             const struct tb_option *option)
{
    if (choices_of(option).text[0])
        tb_text_add(out, "    '%s --%s') words='%s' ;;\n", command->name, option->name,
                    choices_of(option).text);
}

void write_bash_completion(struct tb_text *out)
{
    tb_text_add(out, "# shellcheck shell=bash\n_terrabake() {\n"
                     "    local words=''\n    case \"${COMP_WORDS[1]} $3\" in\n");
    EACH_COMMAND(command)
    add_options(out, command, add_bash_choices);
    tb_text_add(out, "    esac\n    case \"${COMP_WORDS[1]} $2\" in\n");
    EACH_COMMAND(command)
    {
        tb_text_add(out, "    '%s -'*) words='", command->name);
        add_options(out, command, add_bash_name);
        tb_text_add(out, "' ;;\n");
    }
    tb_text_add(out, "    'help '*) words='");
    add_subjects(out);
    tb_text_add(out, "' ;;\n    esac\n    ((COMP_CWORD == 1)) && words='--help --version help");
    EACH_COMMAND(command)
    tb_text_add(out, " %s", command->name);
    tb_text_add(out, "'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                     "complete -o default -F _terrabake terrabake\n");
}

static void add_zsh_option(struct tb_text *out, const struct tb_command *command,
                           const struct tb_option *option)
{
    (void)command;
    tb_text_add(out, " \\\n    '*--%s[%s]", option->name, hint(option->help).text);
    if (choices_of(option).text[0] && option->path != TB_DOCUMENT_PATH)
        tb_text_add(out, ":value:(%s)", choices_of(option).text);
    else if (option->kind != TB_OPT_FLAG)
        tb_text_add(out, ":value:%s", option->path == TB_NO_PATH ? "" : "_files");
    tb_text_add(out, "'");
}

void write_zsh_completion(struct tb_text *out)
{
    tb_text_add(out, "#compdef terrabake\nif ((CURRENT == 2)); then\n    local -a names=(\n"
                     "        'help:Describe a command or a topic'\n");
    EACH_COMMAND(command)
    tb_text_add(out, "        '%s:%s'\n", command->name, hint(command->summary).text);
    tb_text_add(out, "    )\n    _describe command names\n    return\nfi\n"
                     "shift words\n((CURRENT--))\ncase $words[1] in\n");
    EACH_COMMAND(command)
    {
        tb_text_add(out, "%s) _arguments '*:file:_files'", command->name);
        add_options(out, command, add_zsh_option);
        tb_text_add(out, " ;;\n");
    }
    tb_text_add(out, "help) compadd");
    add_subjects(out);
    tb_text_add(out, " ;;\nesac\n");
}

static void add_fish_option(struct tb_text *out, const struct tb_command *command,
                            const struct tb_option *option)
{
    tb_text_add(out, "complete -c terrabake -n '__fish_seen_subcommand_from %s' -l %s -d '%s'",
                command->name, option->name, hint(option->help).text);
    if (option->kind != TB_OPT_FLAG)
        tb_text_add(out, " %s -a '%s'", option->path == TB_NO_PATH ? "-x" : "-r",
                    choices_of(option).text);
    tb_text_add(out, "\n");
}

void write_fish_completion(struct tb_text *out)
{
    tb_text_add(out, "complete -c terrabake -f -n __fish_use_subcommand -a help -d 'Describe a "
                     "command or a topic'\n"
                     "complete -c terrabake -f -n '__fish_seen_subcommand_from help' -a '");
    add_subjects(out);
    tb_text_add(out, "'\n");
    EACH_COMMAND(command)
    {
        tb_text_add(out, "complete -c terrabake -f -n __fish_use_subcommand -a %s -d '%s'\n",
                    command->name, hint(command->summary).text);
        add_options(out, command, add_fish_option);
    }
}
