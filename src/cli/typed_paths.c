#include "cli/typed_paths.h"

#include "base/os/paths.h"
#include "base/os/search.h"

#include <stdlib.h>
#include <string.h>

/* What the typed words have come to so far. */
struct spelling {
    struct tb_call *call;
    struct tb_buffer words; /* of struct tb_argument; an operand has no name */
    size_t size;
    const char *name;
    struct tb_phrase lead; /* what stands before the path, as in NAME=PATH */
};

struct wildcard_step {
    struct spelling *spelling;
    struct tb_path folder, wildcard;
    const char *rest;
};

static size_t count_of(const struct spelling *spelling)
{
    return spelling->size / sizeof(struct tb_argument);
}

static bool add_word(struct spelling *spelling, const char *text, struct tb_error *err)
{
    struct tb_argument word = {spelling->name, text};
    return text && tb_append(&spelling->words, &spelling->size, &word, sizeof word, err);
}

static bool add_matches(struct spelling *spelling, const char *path, struct tb_error *err);

static bool try_entry(void *context, const char *name, struct tb_error *err)
{
    const struct wildcard_step *step = context;
    bool is_hidden = name[0] == '.' && step->wildcard.text[0] != '.';
    return is_hidden || !tb_matches_wildcard(tb_path_folded(name).text, step->wildcard.text) ||
           add_matches(step->spelling, tb_path("%s%s%s", step->folder.text, name, step->rest).text,
                       err);
}

static bool add_matches(struct spelling *spelling, const char *path, struct tb_error *err)
{
    if (!tb_path_has_wildcard(path))
        return tb_path_stamp(path).kind == TB_PATH_ABSENT ||
               add_word(spelling,
                        tb_call_text(spelling->call, err, "%s%s", spelling->lead.text, path), err);
    size_t end = strcspn(path, "*?");
    end += strcspn(path + end, "/");
    struct tb_path head = tb_path("%.*s", (int)end, path), folder = tb_path_folder(head.text);
    const char *wildcard = tb_path_name(head.text);
    struct wildcard_step step = {spelling, tb_path("%.*s", (int)(wildcard - head.text), path),
                                 tb_path_folded(wildcard), path + end};
    return tb_path_stamp(folder.text).kind != TB_PATH_FOLDER ||
           tb_list_folder(folder.text, try_entry, &step, err);
}

/* A wildcard that matches nothing stands, as in a shell, and is then a file that is not there. */
static bool add_path(struct spelling *spelling, const char *text, const char *typed,
                     struct tb_error *err)
{
    struct tb_path path = tb_path_with_slashes(typed);
    size_t before = count_of(spelling);
    spelling->lead = tb_phrase("%.*s", (int)(typed - text), text);
    if (tb_path_has_wildcard(path.text) && !add_matches(spelling, path.text, err))
        return false;
    return count_of(spelling) > before ||
           add_word(
               spelling,
               tb_call_text(spelling->call, err, "%.*s%s", (int)(typed - text), text, path.text),
               err);
}

static bool add_argument(struct spelling *spelling, struct tb_argument argument,
                         struct tb_error *err)
{
    const struct tb_option_group *group;
    const struct tb_option *option =
        tb_command_option(spelling->call->command, argument.name, &group);
    const char *path = tb_option_path_in(
        option, argument.text + (group->per_target ? tb_target_prefix(argument.text) : 0));
    size_t before = count_of(spelling);
    spelling->name = argument.name;
    if (!path)
        return add_word(spelling, argument.text, err);
    return add_path(spelling, argument.text, path, err) &&
           (count_of(spelling) == before + 1 || option->kind == TB_OPT_LIST ||
            tb_fail(err, TB_USAGE, "--%s takes one file, and %s matches %zu", option->name, path,
                    count_of(spelling) - before));
}

bool tb_take_typed_paths(struct tb_call *call, struct tb_error *err)
{
    struct spelling spelling = {.call = call};
    bool ok = true;
    for (int i = 0; ok && i < call->operands.count; i++)
        ok = add_path(&spelling, call->operands.items[i], call->operands.items[i], err);
    for (int i = 0; ok && i < call->argument_count; i++)
        ok = add_argument(&spelling, call->arguments[i], err);
    size_t count = count_of(&spelling);
    struct tb_argument *arguments =
        ok ? tb_call_alloc(call, count + 1, sizeof *arguments, err) : NULL;
    const char **operands = arguments ? tb_call_alloc(call, count + 1, sizeof(char *), err) : NULL;
    if (operands) {
        call->operands = (struct tb_list){operands, 0};
        call->arguments = arguments;
        call->argument_count = 0;
    }
    const struct tb_argument *words = spelling.words.data;
    for (size_t i = 0; operands && i < count; i++) {
        if (words[i].name)
            arguments[call->argument_count++] = words[i];
        else
            operands[call->operands.count++] = words[i].text;
    }
    free(spelling.words.data);
    return operands;
}
