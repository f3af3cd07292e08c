/* A recipe's JSON, to the arguments that a command line would give. */
#include "base/json.h"
#include "base/os/files.h"
#include "cli/parse.h"
#include "cli/recipe/recipe.h"

#include <stdlib.h>
#include <string.h>

struct recipe_reader {
    struct tb_call *call;
    struct tb_path folder;
    const char *target; /* inside a target's own object */
};

bool tb_is_recipe(const char *operand)
{
    return tb_ends_with(operand, ".json");
}

bool tb_recipe_takes(const char *option_name)
{
    static const char *const refused[] = {"allow-network", "allow-outside", "save-recipe", "help",
                                          "shard",         "round",         NULL};
    return tb_name_index(refused, option_name) < 0;
}

/* A recipe from Windows has backslashes, and one from here has none that it means. */
static struct tb_path resolve(const struct recipe_reader *reader, const char *written)
{
    struct tb_path path = tb_path("%s", written);
    for (char *at = path.text; (at = strchr(at, '\\'));)
        *at = '/';
    bool as_it_is = strcmp(reader->folder.text, ".") == 0 || strstr(written, "://");
    return as_it_is ? path : tb_path_join(reader->folder.text, path.text);
}

static bool check_path(const char *key, const char *path, struct tb_error *err)
{
    if (strpbrk(path, "\b\f\n\r\t"))
        return tb_fail(
            err, TB_BAD_INPUT,
            "\"%s\": JSON reads \\t, \\n, \\r, \\b and \\f in a path as control characters; "
            "write the path with / or \\\\",
            key);
    if (path[0] && path[1] == ':' && (path[2] == '\\' || path[2] == '/') &&
        tb_path_root_length(path) == 0)
        return tb_fail(err, TB_BAD_INPUT,
                       "\"%s\": %s starts with a Windows drive; write it relative to the recipe",
                       key, path);
    return path[0] || tb_fail(err, TB_BAD_INPUT, "\"%s\": a path is empty", key);
}

static bool has_room(const struct tb_call *call, struct tb_error *err)
{
    return call->argument_count + call->operands.count < TB_MOST_RECIPE_VALUES ||
           tb_fail(err, TB_BAD_INPUT, "more than %d values; name a folder of sources instead",
                   TB_MOST_RECIPE_VALUES);
}

static bool add_text(const struct recipe_reader *reader, const struct tb_option_group *group,
                     const struct tb_option *option, const char *text, struct tb_error *err)
{
    struct tb_call *call = reader->call;
    const char *value = text + (group->per_target ? tb_target_prefix(text) : 0);
    const char *path = tb_option_path_in(option, value);
    if (strcmp(option->name, "target") == 0 && path == value)
        path = NULL; /* a name alone */
    if (!has_room(call, err) || (path && !check_path(option->name, path, err)))
        return false;
    const char *whole =
        tb_call_text(call, err, "%s%s%.*s%s", reader->target ? reader->target : "",
                     reader->target ? "=" : "", (int)(path ? (size_t)(path - text) : strlen(text)),
                     text, path ? resolve(reader, path).text : "");
    call->arguments[call->argument_count++] = (struct tb_argument){option->name, whole};
    return whole && tb_check_value(group, option, whole, err);
}

static bool add_scalar(struct tb_text *text, const json_t *value)
{
    if (json_is_string(value))
        tb_text_add(text, "%s", json_string_value(value));
    else if (json_is_boolean(value))
        tb_text_add(text, "%s", json_is_true(value) ? "true" : "false");
    else if (json_is_number(value))
        tb_text_add(text, "%s", tb_number_text(json_number_value(value)).text);
    return json_is_string(value) || json_is_boolean(value) || json_is_number(value);
}

/* One value: a scalar, a document in place, or the parts of a range, a size or a list of names. */
static bool add_value(const struct recipe_reader *reader, const struct tb_option_group *group,
                      const struct tb_option *option, const char *name, json_t *value,
                      struct tb_error *err)
{
    struct tb_text text = {0};
    tb_text_add(&text, "%s%s", name ? name : "", name ? "=" : "");
    bool understood = add_scalar(&text, value);
    if (!understood && option->path == TB_DOCUMENT_PATH) {
        char *document = json_dumps(value, JSON_COMPACT);
        tb_text_add(&text, "%s", document ? document : "");
        understood = document;
        free(document);
    } else if (json_is_array(value) && option->path == TB_NO_PATH) {
        const char *separator = option->kind == TB_OPT_RANGE  ? ":"
                                : option->kind == TB_OPT_SIZE ? "x"
                                                              : ",";
        understood = true;
        for (size_t i = 0; understood && i < json_array_size(value); i++) {
            tb_text_add(&text, "%s", i ? separator : "");
            understood = add_scalar(&text, json_array_get(value, i));
        }
    }
    bool ok =
        understood && !text.failed
            ? add_text(reader, group, option, text.data, err)
            : tb_fail(err, TB_BAD_INPUT, "\"%s\" cannot be %s; give it as you would after --%s",
                      option->name, json_is_array(value) ? "this list" : "an object", option->name);
    tb_text_free(&text);
    return ok;
}

static bool read_key(const struct recipe_reader *reader, const char *key, json_t *value,
                     struct tb_error *err);

/* {"name": "unity", "output": "assets/terrain", "fit": "pad"} */
static bool read_target(const struct recipe_reader *reader, json_t *object, struct tb_error *err)
{
    const char *name = json_string_value(json_object_get(object, "name")), *key;
    json_t *output = json_object_get(object, "output"), *value;
    if (!name || (output && !json_is_string(output)))
        return tb_fail(
            err, TB_BAD_INPUT,
            "write a target as its name, or like {\"name\": \"unity\", \"output\": \"DIR\"}");
    json_t *entry =
        output ? json_sprintf("%s=%s", name, json_string_value(output)) : json_string(name);
    bool ok = read_key(reader, "target", entry, err);
    json_decref(entry);
    struct recipe_reader own = *reader;
    own.target = name;
    json_object_foreach (object, key, value)
        if (ok && strcmp(key, "name") != 0 && strcmp(key, "output") != 0)
            ok = read_key(&own, key, value, err);
    return ok;
}

static bool read_sources(const struct recipe_reader *reader, json_t *value, struct tb_error *err)
{
    struct tb_call *call = reader->call;
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        const char *path =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        if (!path)
            return tb_fail(err, TB_BAD_INPUT, "\"sources\" must be a path or a list of paths");
        if (!has_room(call, err) || !check_path("sources", path, err) ||
            !(call->operands.items[call->operands.count++] =
                  tb_call_text(call, err, "%s", resolve(reader, path).text)))
            return false;
    }
    return true;
}

static bool refuse_key(const struct recipe_reader *reader, const char *key, struct tb_error *err)
{
    static const char *const for_sources[] = {"sources", "source", "dem",       "dems",
                                              "input",   "inputs", "heightmap", NULL};
    struct tb_phrase hint = tb_nearest_name(for_sources, key)
                                ? tb_phrase("; did you mean sources?")
                                : tb_command_suggestion(reader->call->command, key, "");
    return tb_fail(err, TB_BAD_INPUT, "unknown key \"%s\"%s", key,
                   hint.text[0]
                       ? hint.text
                       : "; the keys are \"sources\" and the options in `terrabake build --help`");
}

static bool read_key(const struct recipe_reader *reader, const char *key, json_t *value,
                     struct tb_error *err)
{
    if (strcmp(key, "$schema") == 0 || strcmp(key, "$comment") == 0)
        return true;
    if (strcmp(key, "sources") == 0 && !reader->target)
        return read_sources(reader, value, err);
    const struct tb_option_group *group;
    const struct tb_option *option = tb_command_option(reader->call->command, key, &group);
    if (!option)
        return refuse_key(reader, key, err);
    if (json_is_null(value) || (json_is_false(value) && !tb_recipe_takes(key)))
        return true;
    if (!tb_recipe_takes(key))
        return tb_fail(err, TB_BAD_INPUT,
                       "a recipe may not set \"%s\"; give --%s on the command line", key, key);
    if (reader->target && !group->per_target)
        return tb_fail(err, TB_BAD_INPUT,
                       "\"%s\" is the same for every target; move it out of \"%s\"", key,
                       reader->target);
    if (option->kind != TB_OPT_LIST)
        return add_value(reader, group, option, NULL, value, err);

    bool ok = true, targets = strcmp(key, "target") == 0;
    for (size_t i = 0; ok && i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        json_t *item = json_is_array(value) ? json_array_get(value, i) : value, *named;
        const char *name;
        if (!json_is_object(item) || option->path == TB_DOCUMENT_PATH)
            ok = add_value(reader, group, option, NULL, item, err);
        else if (targets)
            ok = read_target(reader, item, err);
        else
            json_object_foreach (item, name, named)
                ok = ok && add_value(reader, group, option, name, named, err);
    }
    return ok;
}

bool tb_recipe_read(struct tb_call *recipe, const char *path, struct tb_error *err)
{
    if (tb_path_stamp(path).size > TB_LARGEST_RECIPE)
        return tb_fail(err, TB_BAD_INPUT, "%s: a recipe may be at most %d bytes", path,
                       TB_LARGEST_RECIPE);
    recipe->arguments =
        tb_call_alloc(recipe, TB_MOST_RECIPE_VALUES, sizeof *recipe->arguments, err);
    recipe->operands.items = tb_call_alloc(recipe, TB_MOST_RECIPE_VALUES, sizeof(char *), err);
    json_t *document = recipe->arguments && recipe->operands.items ? tb_json_load(path, err) : NULL,
           *value;
    if (!document)
        return false;
    struct recipe_reader reader = {recipe, tb_path_folder(path), NULL};
    const char *key;
    bool ok =
        json_is_object(document) ||
        tb_fail(err, TB_BAD_INPUT,
                "a recipe is an object, like {\"sources\": \"dem.tif\", \"output\": \"terrain\"}");
    if (json_object_get(document, "format_version"))
        ok = tb_fail(err, TB_BAD_INPUT,
                     "this is a terrain's manifest, not a recipe; --save-recipe writes one");
    json_object_foreach (document, key, value)
        ok = ok && read_key(&reader, key, value, err);
    json_decref(document);
    return ok || tb_fail(err, err->status == TB_USAGE ? TB_BAD_INPUT : err->status, "%s: %s", path,
                         err->message);
}
