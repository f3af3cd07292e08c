/* A recipe and the flags beside it, as one call. */
#include "base/os/paths.h"
#include "cli/recipe/recipe.h"

#include <string.h>
#include <strings.h>

static bool is_named(const struct tb_argument *argument, const char *name)
{
    return strcmp(argument->name, name) == 0;
}

static bool sets_the_same(const char *a, const char *b)
{
    static const char *const rivals[][4] = {{"size", "resolution"},
                                            {"spacing", "ground-width"},
                                            {"window", "extent"},
                                            {"window", "center"},
                                            {"place", "anchor", "anchor-degrees"}};
    for (size_t i = 0; i < TB_COUNT(rivals); i++)
        if (tb_name_index(rivals[i], a) >= 0 && tb_name_index(rivals[i], b) >= 0)
            return true;
    return strcmp(a, b) == 0;
}

/* A flag replaces the recipe's value or list; TARGET=VALUE replaces that target's alone. A target
 * that the flags leave out takes its own options with it. */
static bool is_overridden(const struct tb_call *call, const struct tb_argument *argument)
{
    const struct tb_option_group *group;
    tb_command_option(call->command, argument->name, &group);
    if (group->per_target && tb_target_prefix(argument->text) && tb_call_has(call, "target") &&
        !tb_call_has_target(call, argument->text))
        return true;
    for (int i = 0; i < call->argument_count; i++) {
        const char *text = call->arguments[i].text;
        if (sets_the_same(call->arguments[i].name, argument->name) &&
            (!group->per_target || !tb_target_prefix(text) || tb_same_target(text, argument->text)))
            return true;
    }
    return false;
}

/* `--target unity` picks one of the recipe's targets, folder and all. */
static const struct tb_argument *recipes_target(const struct tb_call *recipe,
                                                const struct tb_argument *flag)
{
    for (int i = 0;
         is_named(flag, "target") && !strchr(flag->text, '=') && i < recipe->argument_count; i++)
        if (is_named(&recipe->arguments[i], "target") &&
            tb_same_target(flag->text, recipe->arguments[i].text))
            return &recipe->arguments[i];
    return NULL;
}

/* Someone else's recipe should be safe to run, so it writes only where its user is working. */
static bool may_write(const struct tb_call *call, const char *recipe_path, const char *path)
{
    bool allowed = tb_path_is_within(path, tb_path_folder(recipe_path).text) ||
                   (tb_path_is_within(path, ".") && !tb_path_is_within("/", "."));
    for (int i = 0; !allowed && i < call->argument_count; i++)
        allowed = is_named(&call->arguments[i], "output") &&
                  tb_path_is_within(path, call->arguments[i].text);
    return allowed;
}

/* The first place on the way to `path` that may not be written, or nothing. Folders on the way are
 * made, and a broken link may lead anywhere once they are. */
static struct tb_path first_trespass(const struct tb_call *call, const char *recipe_path,
                                     const char *path)
{
    for (const char *end = path + TB_MAX(tb_path_root_length(path), 1) - 1; *end;) {
        end += 1 + strcspn(end + 1, "/");
        struct tb_path place = tb_path_absolute(tb_path("%.*s", (int)(end - path), path).text);
        bool is_written = !*end || tb_path_stamp(place.text).kind == TB_PATH_ABSENT;
        if (tb_path_is_link(place.text) ||
            (is_written && !may_write(call, recipe_path, place.text)))
            return place;
    }
    return (struct tb_path){""};
}

static bool check_destination(const struct tb_call *call, const char *recipe_path,
                              const struct tb_argument *argument, struct tb_error *err)
{
    const char *path =
        is_named(argument, "output") || is_named(argument, "depfile") || is_named(argument, "cache")
            ? argument->text
        : is_named(argument, "target") && strchr(argument->text, '=')
            ? strchr(argument->text, '=') + 1
            : NULL;
    if (is_named(argument, "depfile") && !tb_ends_with(path, ".d"))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: \"depfile\" must end in .d, so that it replaces no other kind of file",
                       recipe_path);
    for (int i = 0; i < call->argument_count; i++)
        if (is_named(&call->arguments[i], "allow-outside") &&
            strcasecmp(call->arguments[i].text, "true") == 0)
            return true;
    struct tb_path place = first_trespass(call, recipe_path, path ? path : "");
    return !place.text[0] ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: \"%s\" would write to %s, %s; if you mean it, add --allow-outside",
                   recipe_path, argument->name, place.text,
                   tb_path_is_link(place.text)
                       ? "a link that leads nowhere"
                       : "outside both the recipe's folder and the working folder");
}

bool tb_recipe_apply(struct tb_call *call, const char *path, struct tb_error *err)
{
    struct tb_call recipe = {.command = call->command, .run = call->run, .owned = call->owned};
    bool ok = tb_recipe_read(&recipe, path, err);
    call->owned = recipe.owned;
    struct tb_argument *merged =
        ok ? tb_call_alloc(call, recipe.argument_count + call->argument_count + 1, sizeof *merged,
                           err)
           : NULL;
    if (!merged)
        return false;
    int count = 0;
    for (int i = 0; i < recipe.argument_count; i++) {
        if (is_overridden(call, &recipe.arguments[i]))
            continue;
        if (!check_destination(call, path, &recipe.arguments[i], err))
            return false;
        merged[count++] = recipe.arguments[i];
    }
    for (int i = 0; i < call->argument_count; i++) {
        const struct tb_argument *picked = recipes_target(&recipe, &call->arguments[i]);
        if (picked && !check_destination(call, path, picked, err))
            return false;
        merged[count++] = picked ? *picked : call->arguments[i];
    }
    call->arguments = merged;
    call->argument_count = count;
    call->operands = recipe.operands;
    call->recipe = path;
    tb_run_read(call->run, path);
    return true;
}
