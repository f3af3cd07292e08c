/* A call, to a recipe that repeats it. */
#include "base/json.h"
#include "base/os/paths.h"
#include "cli/recipe/recipe.h"
#include "store/lone_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_worth_saving(const char *name)
{
    static const char *const one_off[] = {"json",      "quiet",   "jobs",  "device",
                                          "memory",    "timings", "force", "explain",
                                          "overwrite", "cache",   NULL};
    return tb_recipe_takes(name) && tb_name_index(one_off, name) < 0;
}

/* A number, where reading it back gives the very text that was typed; else the text. */
static json_t *scalar(const char *text, size_t length)
{
    struct tb_path part = tb_path("%.*s", (int)length, text);
    double number;
    if (!tb_parse_numbers(part.text, "", 1, &number) ||
        strcmp(tb_number_text(number).text, part.text) != 0)
        return tb_json_string(part.text);
    return number == floor(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

static json_t *numbers(const char *text, const char *separator)
{
    json_t *parts = json_array();
    bool all_numbers = true;
    for (const char *at = text;; at++) {
        size_t length = strcspn(at, separator);
        json_t *part = scalar(at, length);
        all_numbers &= json_is_number(part);
        json_array_append_new(parts, part);
        if (!*(at += length))
            break;
    }
    if (all_numbers && json_array_size(parts) > 1)
        return parts;
    json_decref(parts);
    return scalar(text, strlen(text));
}

static json_t *value_of(const struct tb_option *option, const char *text, const char *folder)
{
    struct tb_error ignored;
    const char *path = tb_option_path_in(option, text);
    if (path)
        return tb_json_string(
            tb_path("%.*s%s", (int)(path - text), text, tb_path_relative(folder, path).text).text);
    switch (option->kind) {
    case TB_OPT_FLAG:
        return json_boolean(strcasecmp(text, "true") == 0);
    case TB_OPT_INT:
    case TB_OPT_NUMBER:
    case TB_OPT_NUMBERS:
        return numbers(text, ",");
    case TB_OPT_RANGE:
        return numbers(text, ":");
    case TB_OPT_SIZE:
        return numbers(text, "x");
    default:
        break;
    }
    json_t *document = option->path == TB_DOCUMENT_PATH && strchr("{[", text[0])
                           ? tb_json_load_document(text, &ignored)
                           : NULL;
    return document ? document : tb_json_string(text);
}

static json_t *list_at(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static void add_target(json_t *recipe, const char *text, const char *folder)
{
    const char *directory = strchr(text, '=');
    json_t *target = json_pack("{ss%}", "name", text, strcspn(text, "="));
    if (directory)
        json_object_set_new(target, "output",
                            tb_json_string(tb_path_relative(folder, directory + 1).text));
    json_array_append_new(list_at(recipe, "target"), target);
}

/* The object that holds TARGET=VALUE, or NULL when that target is not built. */
static json_t *target_named(json_t *recipe, const char *text, size_t length)
{
    size_t i;
    json_t *target;
    json_array_foreach (json_object_get(recipe, "target"), i, target) {
        const char *name = json_string_value(json_object_get(target, "name"));
        if (strlen(name) == length && strncasecmp(name, text, length) == 0)
            return target;
    }
    return NULL;
}

static json_t *recipe_of(const struct tb_call *call, const char *folder)
{
    json_t *recipe = json_object();
    for (int i = 0; i < call->operands.count; i++)
        json_array_append_new(
            list_at(recipe, "sources"),
            tb_json_string(tb_path_relative(folder, call->operands.items[i]).text));
    if (!tb_call_has(call, "target"))
        add_target(recipe, "atlas", folder);
    for (int i = 0; i < call->argument_count; i++)
        if (strcmp(call->arguments[i].name, "target") == 0)
            add_target(recipe, call->arguments[i].text, folder);
    for (int i = 0; i < call->argument_count; i++) {
        const char *name = call->arguments[i].name, *text = call->arguments[i].text;
        const struct tb_option_group *group;
        const struct tb_option *option = tb_command_option(call->command, name, &group);
        size_t prefix = group->per_target ? tb_target_prefix(text) : 0;
        json_t *owner = prefix ? target_named(recipe, text, prefix - 1) : recipe;
        if (!owner || !is_worth_saving(name) || strcmp(name, "target") == 0)
            continue;
        json_t *value = value_of(option, text + prefix, folder);
        if (option->kind == TB_OPT_LIST)
            json_array_append_new(list_at(owner, name), value);
        else
            json_object_set_new(owner, name, value);
    }
    return recipe;
}

static char *text_of(const struct tb_call *call, const char *path, struct tb_error *err)
{
    json_t *recipe = recipe_of(call, tb_path_folder(path).text);
    char *text = tb_json_text(recipe, err);
    json_decref(recipe);
    return text;
}

bool tb_recipe_may_save(const struct tb_call *call, const char *path, struct tb_error *err)
{
    if (call->run->overwrite || tb_path_stamp(path).kind == TB_PATH_ABSENT ||
        (call->recipe && tb_path_is_within(path, call->recipe)))
        return true;
    char *text = text_of(call, path, err);
    bool ok =
        text &&
        (tb_file_holds(path, text, strlen(text)) ||
         tb_fail(
             err, TB_USAGE,
             "%s: exists, and holds something else; name another, or replace it with --overwrite",
             path));
    free(text);
    return ok;
}

bool tb_recipe_save(const struct tb_call *call, const char *path, struct tb_error *err)
{
    if (call->recipe && tb_path_is_within(path, call->recipe))
        tb_run_stop_watching(call->run, call->recipe);
    char *text = text_of(call, path, err);
    bool ok = text && tb_write_lone_file(call->run, path, text, strlen(text), err);
    free(text);
    return ok;
}
