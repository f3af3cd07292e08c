/* The JSON Schema of a recipe, from the option tables. */
#include "cli/help.h"
#include "cli/recipe/recipe.h"

#include <string.h>

static json_t *names_json(const char *const *names)
{
    json_t *list = json_array();
    while (names && *names)
        json_array_append_new(list, json_string(*names++));
    return list;
}

static json_t *number_schema(const struct tb_option *option, const char *type)
{
    json_t *schema = json_pack("{ss}", "type", type);
    if (option->min != 0 || option->max != 0) {
        json_object_set_new(schema, "minimum", json_real(option->min));
        json_object_set_new(schema, "maximum", json_real(option->max));
    }
    return schema;
}

static json_t *tuple_schema(const char *type, int count)
{
    return json_pack("{s[sss] s{ss} si si}", "type", "array", "string", type, "items", "type", type,
                     "minItems", count, "maxItems", count);
}

static json_t *value_schema(const struct tb_option *option)
{
    switch (option->kind) {
    case TB_OPT_FLAG:
        return json_pack("{ss}", "type", "boolean");
    case TB_OPT_INT:
        return number_schema(option, "integer");
    case TB_OPT_NUMBER:
        return number_schema(option, "number");
    case TB_OPT_CHOICE:
        return json_pack("{so}", "enum", names_json(option->choices));
    case TB_OPT_RANGE:
        return tuple_schema("number", 2);
    case TB_OPT_SIZE:
        return tuple_schema("integer", 2);
    case TB_OPT_NUMBERS:
        return tuple_schema("number", option->count);
    case TB_OPT_LIST:
        return json_pack("{s[sss]}", "type", "array", "string", "object");
    case TB_OPT_TEXT:
        break;
    }
    if (option->path == TB_DOCUMENT_PATH)
        return json_pack("{s[sss] so}", "type", "string", "object", "array", "examples",
                         names_json(option->choices));
    return option->path == TB_NO_PATH ? json_pack("{s[sss]}", "type", "string", "number", "array")
                                      : json_pack("{ss}", "type", "string");
}

static void add_options(json_t *properties, const struct tb_option_group *group)
{
    for (const struct tb_option *option = group->options; option->name; option++) {
        if (!tb_recipe_takes(option->name))
            continue;
        struct tb_text help = {0};
        tb_option_describe(&help, option);
        json_t *schema = value_schema(option);
        json_object_set_new(schema, "description", json_string(help.data));
        json_object_set_new(properties, option->name, schema);
        tb_text_free(&help);
    }
}

json_t *tb_recipe_schema(const struct tb_command *command)
{
    json_t *keys = json_pack("{s{ss} s{ss} s{s[ss] s{ss} ss}}", "$schema", "type", "string",
                             "$comment", "type", "string", "sources", "type", "string", "array",
                             "items", "type", "string", "description",
                             "The DEMs, or a folder of them. Every path is relative to the recipe");
    json_t *target_keys =
        json_pack("{s{ss} s{ss ss}}", "name", "type", "string", "output", "type", "string",
                  "description", "The target's folder (default: TERRAIN/NAME)");
    const struct tb_option_group *group;
    for (int i = 0; (group = tb_command_group(command, i)); i++) {
        add_options(keys, group);
        if (group->per_target)
            add_options(target_keys, group);
    }
    json_t *target = json_pack("{s[ss] s[s] so sb}", "type", "string", "object", "required", "name",
                               "properties", target_keys, "additionalProperties", false);
    json_object_set_new(keys, "target",
                        json_pack("{ss s[{ss} {ss s{ss}}]}", "description",
                                  "What to write: one target or a list", "anyOf", "$ref",
                                  "#/definitions/target", "type", "array", "items", "$ref",
                                  "#/definitions/target"));
    return json_pack("{ss ss ss so sb s{so}}", "$schema", "http://json-schema.org/draft-07/schema#",
                     "title", "A terrabake recipe", "type", "object", "properties", keys,
                     "additionalProperties", false, "definitions", "target", target);
}
