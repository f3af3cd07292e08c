/* A call's options: from the arguments as given to the structs that commands work with. */
#include "base/json.h"
#include "base/os/files.h"
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct tb_owned {
    struct tb_owned *next;
    max_align_t data[];
};

void *tb_call_alloc(struct tb_call *call, size_t count, size_t size, struct tb_error *err)
{
    struct tb_owned *owned = tb_alloc(1, sizeof *owned + count * size, err);
    if (!owned)
        return NULL;
    owned->next = call->owned;
    call->owned = owned;
    return owned->data;
}

char *tb_call_text(struct tb_call *call, struct tb_error *err, const char *format, ...)
{
    struct tb_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_text_add_list(&text, format, arguments);
    va_end(arguments);
    char *copy = text.failed ? NULL : tb_call_alloc(call, text.length + 1, 1, err);
    if (copy)
        memcpy(copy, text.data, text.length);
    else
        tb_error_set(err, TB_SYSTEM, "out of memory");
    tb_text_free(&text);
    return copy;
}

void tb_call_free(struct tb_call *call)
{
    for (struct tb_owned *next; call->owned; call->owned = next) {
        next = call->owned->next;
        free(call->owned);
    }
}

/* The argument's value if it is for this option and, when there is a target, for that alone. */
static const char *value_for(const struct tb_argument *argument,
                             const struct tb_option_group *group, const struct tb_option *option,
                             const char *target)
{
    if (strcmp(argument->name, option->name) != 0)
        return NULL;
    size_t prefix = group->per_target ? tb_target_prefix(argument->text) : 0;
    if (!target)
        return prefix == 0 ? argument->text : NULL;
    bool matches =
        prefix == strlen(target) + 1 && strncasecmp(argument->text, target, prefix - 1) == 0;
    return matches ? argument->text + prefix : NULL;
}

static bool store(struct tb_call *call, const struct tb_option_group *group,
                  const struct tb_option *option, const char *target, void *values,
                  struct tb_error *err)
{
    struct tb_list given = {tb_call_alloc(call, call->argument_count + 1, sizeof(char *), err), 0};
    if (!given.items)
        return false;
    const char *scopes[] = {target, NULL};
    for (size_t scope = 0; scope < TB_COUNT(scopes) && given.count == 0; scope++)
        for (int i = 0; i < call->argument_count; i++) {
            const char *text = value_for(&call->arguments[i], group, option, scopes[scope]);
            if (text)
                given.items[given.count++] = text;
        }
    if (given.count == 0 && option->fallback)
        given.items[given.count++] = option->fallback;
    if (given.count == 0 && option->required)
        return tb_fail(err, TB_USAGE, "%s needs --%s %s; for example: terrabake %s",
                       call->command->name, option->name, option->value ? option->value : "VALUE",
                       call->command->example);
    if (option->kind == TB_OPT_LIST)
        memcpy((char *)values + option->at, &given, sizeof given);
    return tb_option_store(option, given.count ? given.items[given.count - 1] : NULL, values, err);
}

bool tb_call_target_options(struct tb_call *call, const struct tb_option_group *group,
                            const char *target, void *values, struct tb_error *err)
{
    for (const struct tb_option *option = group->options; option->name; option++)
        if (!store(call, group, option, target, values, err))
            return false;
    return true;
}

bool tb_call_options(struct tb_call *call, const struct tb_option_group *group, void *values,
                     struct tb_error *err)
{
    return tb_call_target_options(call, group, NULL, values, err);
}

bool tb_call_has(const struct tb_call *call, const char *option_name)
{
    for (int i = 0; i < call->argument_count; i++)
        if (strcmp(call->arguments[i].name, option_name) == 0)
            return true;
    return false;
}

bool tb_call_has_target(const struct tb_call *call, const char *text)
{
    for (int i = 0; i < call->argument_count; i++)
        if (strcmp(call->arguments[i].name, "target") == 0 &&
            tb_same_target(call->arguments[i].text, text))
            return true;
    return false;
}

static json_t *recorded(const struct tb_option *option, const char *text)
{
    const char *path = tb_option_path_in(option, text);
    if (!path)
        return tb_json_string(text);
    return tb_json_string(tb_path("%.*s%s", (int)(path - text), text, tb_path_name(path)).text);
}

json_t *tb_call_record(const struct tb_call *call, const struct tb_option_group *group)
{
    json_t *record = json_object();
    for (const struct tb_option *option = group->options; option->name; option++) {
        json_t *given = json_array();
        for (int i = 0; i < call->argument_count; i++)
            if (strcmp(call->arguments[i].name, option->name) == 0)
                json_array_append_new(given, recorded(option, call->arguments[i].text));
        size_t count = json_array_size(given);
        if (count > 0)
            json_object_set(record, option->name,
                            option->kind == TB_OPT_LIST ? given : json_array_get(given, count - 1));
        json_decref(given);
    }
    return record;
}
