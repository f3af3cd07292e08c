/* Man pages. */
#include "reference.h"

#include <string.h>

/* One or more paragraphs, as roff text. */
static void add_prose(struct tb_text *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && strchr(".'", *at))
            tb_text_add(out, "\\&");
        if (at[0] == '\n' && at[1] == '\n')
            tb_text_add(out, "\n.PP");
        else if (*at == '-' || *at == '\\' || *at == '`' || *at == '\'')
            tb_text_add(out, "%s",
                        *at == '-'    ? "\\-"
                        : *at == '\\' ? "\\e"
                        : *at == '`'  ? "\\(ga"
                                      : "\\(aq");
        else if (*at == '|')
            tb_text_add(out, "|\\:"); /* a long list of choices may break here */
        else
            tb_text_add(out, "%c", *at);
    }
    tb_text_add(out, "\n");
}

static void add_heading(struct tb_text *out, const char *name, const char *summary)
{
    tb_text_add(out,
                ".\\\" Written by `make man` from the option tables in src/cli.\n"
                ".TH %s 1 \"\" \"terrabake %s\"\n.nh\n.ad l\n.SH NAME\n",
                name, TB_VERSION);
    add_prose(out, tb_phrase("%s - %s", name, summary).text);
}

static void add_entry(struct tb_text *out, const char *term, const char *text)
{
    tb_text_add(out, ".TP\n.B ");
    add_prose(out, term);
    add_prose(out, text);
}

void write_program_page(struct tb_text *out)
{
    add_heading(out, "terrabake",
                "turn elevation data and masks into what a terrain renderer loads");
    tb_text_add(out, ".SH SYNOPSIS\n.B terrabake\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n");
    add_prose(out,
              "Imports DEMs and weight maps, chooses two layers for each texel, packs control "
              "maps, cuts atlas blocks with shared borders, builds mips that never cross a "
              "block, and exports to game engines. The same inputs give the same bytes on any "
              "thread count, processor or GPU.\n\n"
              "Results go to standard output, and warnings to standard error. Nothing prompts. "
              "With --json, any command prints one object, on failure too.");
    tb_text_add(out, ".SH COMMANDS\n");
    for (const struct tb_command *const *command = tb_commands; *command; command++)
        add_entry(out, tb_phrase("terrabake-%s(1)", (*command)->name).text, (*command)->summary);
    tb_text_add(out, ".SH HELP\n");
    add_entry(out, "terrabake COMMAND -h", "The common options, in one screen");
    add_entry(out, "terrabake COMMAND --help", "Every option");
    struct tb_topics topics = tb_topics_of(NULL);
    add_entry(out, "terrabake help TOPIC",
              tb_phrase("The options of one topic: %s", tb_names_phrase(topics.names).text).text);
    tb_text_add(out, ".SH EXIT STATUS\n");
    add_entry(out, "0", "Done");
    add_entry(out, "1", "check, diff or cover found something, or --strict met a warning");
    add_entry(out, "2", "Wrong usage");
    add_entry(out, "3", "Bad input: missing, empty, truncated, malformed, or past a stated limit");
    add_entry(out, "4", "The system failed: permissions, disk or memory");
    add_entry(out, "5", "--device gpu, and there is no usable device");
    tb_text_add(out, ".SH ENVIRONMENT\n");
    add_entry(
        out, "TERRABAKE_ISA",
        "scalar, baseline, avx2 or avx512: the best instruction set to use. The bytes written are "
        "the same.");
    tb_text_add(out, ".SH EXAMPLE\n");
    add_prose(out, "terrabake build dem.tif --weights splat.png -o terrain");
}

static void add_options(struct tb_text *out, const struct tb_option_group *group)
{
    tb_text_add(out, ".SS ");
    add_prose(out, group->title);
    if (group->per_target)
        add_prose(out, "TARGET=VALUE sets one for that target alone.");
    for (const struct tb_option *option = group->options; option->name; option++) {
        struct tb_text help = {0};
        struct tb_phrase letter =
            option->letter ? tb_phrase("-%c, ", option->letter) : (struct tb_phrase){""};
        struct tb_phrase value = tb_option_value_name(option);
        tb_option_describe(&help, option);
        add_entry(
            out,
            tb_phrase("%s--%s%s%s", letter.text, option->name, value.text[0] ? " " : "", value.text)
                .text,
            help.data);
        tb_text_free(&help);
    }
}

void write_command_page(struct tb_text *out, const struct tb_command *command)
{
    add_heading(out, tb_phrase("terrabake-%s", command->name).text, command->summary);
    tb_text_add(out, ".SH SYNOPSIS\n.B terrabake %s\n", command->name);
    add_prose(out,
              tb_phrase("%s%s[OPTIONS]", command->operands, command->operands[0] ? " " : "").text);
    tb_text_add(out, ".SH DESCRIPTION\n");
    add_prose(out, command->description);
    tb_text_add(out, ".SH OPTIONS\n");
    for (int i = 0; tb_command_group(command, i); i++)
        add_options(out, tb_command_group(command, i));
    tb_text_add(out, ".SH EXAMPLE\n");
    add_prose(out, tb_phrase("terrabake %s", command->example).text);
    tb_text_add(out, ".SH SEE ALSO\n.BR terrabake (1)\n");
}
