#include "cli/option.h"

#include "base/degrees.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool refuse(const struct tb_option *option, const char *text, const char *expected,
                   struct tb_error *err)
{
    return tb_fail(err, TB_USAGE, "--%s: \"%s\" is not %s", option->name, text, expected);
}

static bool within_limits(const struct tb_option *option, double value, bool whole)
{
    if (whole && (value != floor(value) || fabs(value) > INT_MAX))
        return false;
    return (option->min == 0 && option->max == 0) || (value >= option->min && value <= option->max);
}

static bool refuse_number(const struct tb_option *option, const char *text, const char *kind,
                          struct tb_error *err)
{
    struct tb_phrase limits = {""};
    if (option->min != 0 || option->max != 0)
        limits = tb_phrase(" from %.10g to %.10g", option->min, option->max);
    bool comma = strchr(text, ',') && option->kind != TB_OPT_NUMBERS;
    const char *hint = comma ? "; write decimals with a point, and no thousands separator" : "";
    return refuse(option, text, tb_phrase("%s%s%s", kind, limits.text, hint).text, err);
}

static bool store_flag(const struct tb_option *option, const char *text, bool *field,
                       struct tb_error *err)
{
    static const char *const truths[] = {"false", "true", NULL};
    int index = text ? tb_name_index(truths, text) : 0;
    *field = index == 1;
    return index >= 0 || refuse(option, text, "true or false", err);
}

static bool store_int(const struct tb_option *option, const char *text, int *field,
                      struct tb_error *err)
{
    double value = TB_UNSET;
    if (text && !(tb_parse_numbers(text, "", 1, &value) && within_limits(option, value, true)))
        return refuse_number(option, text, "a whole number", err);
    *field = (int)value;
    return true;
}

static bool store_numbers(const struct tb_option *option, const char *text, int count,
                          double *field, struct tb_error *err)
{
    bool ok = !text || tb_parse_numbers(text, count > 1 ? "," : "", count, field);
    for (int i = 0; ok && i < count; i++) {
        if (text)
            ok = within_limits(option, field[i], false);
        else
            field[i] = NAN;
    }
    struct tb_phrase several = tb_phrase("%d numbers, as in %s", count, option->value);
    return ok || refuse_number(option, text, count == 1 ? "a number" : several.text, err);
}

static bool store_place(const struct tb_option *option, const char *text, double *field,
                        struct tb_error *err)
{
    const char *comma = strchr(text, ',');
    return (comma &&
            tb_parse_place(tb_trimmed(text, comma - text).text, comma + 1, TB_LATITUDE, field) &&
            within_limits(option, field[0], false) && within_limits(option, field[1], false)) ||
           refuse(option, text, "a latitude and a longitude, as in 45.98,7.66 or 45.98N,7.66E",
                  err);
}

static bool store_choice(const struct tb_option *option, const char *text, int *field,
                         struct tb_error *err)
{
    *field = text ? tb_name_index(option->choices, text) : TB_UNSET;
    return *field != -1 || refuse(option, text, tb_names_phrase(option->choices).text, err);
}

static bool store_range(const struct tb_option *option, const char *text, struct tb_range *field,
                        struct tb_error *err)
{
    double ends[2] = {0, 0};
    if (text && !(tb_parse_numbers(text, ":", 2, ends) && ends[0] <= ends[1] &&
                  within_limits(option, ends[0], false) && within_limits(option, ends[1], false)))
        return refuse_number(option, text, "MIN:MAX, two numbers with the lower first", err);
    *field = (struct tb_range){text != NULL, ends[0], ends[1]};
    return true;
}

static bool store_size(const struct tb_option *option, const char *text, struct tb_size *field,
                       struct tb_error *err)
{
    double sides[2] = {0, 0};
    int count = !text ? 0 : strpbrk(text, "xX") ? 2 : 1;
    bool ok = tb_parse_numbers(text, "xX", count, sides);
    for (int i = 0; ok && i < count; i++)
        ok = sides[i] >= 1 && within_limits(option, sides[i], true);
    if (!ok)
        return refuse_number(option, text ? text : "", "WxH or one side, in whole numbers", err);
    *field = (struct tb_size){(int)sides[0], (int)sides[1]};
    return true;
}

bool tb_option_store(const struct tb_option *option, const char *text, void *values,
                     struct tb_error *err)
{
    void *field = (char *)values + option->at;
    if (text && !text[0])
        return tb_fail(err, TB_USAGE, "--%s: the value is empty", option->name);
    switch (option->kind) {
    case TB_OPT_FLAG:
        return store_flag(option, text, field, err);
    case TB_OPT_INT:
        return store_int(option, text, field, err);
    case TB_OPT_NUMBER:
        return store_numbers(option, text, 1, field, err);
    case TB_OPT_NUMBERS:
        return text && strcmp(option->value, "LAT,LON") == 0
                   ? store_place(option, text, field, err)
                   : store_numbers(option, text, option->count, field, err);
    case TB_OPT_CHOICE:
        return store_choice(option, text, field, err);
    case TB_OPT_RANGE:
        return store_range(option, text, field, err);
    case TB_OPT_SIZE:
        return store_size(option, text, field, err);
    case TB_OPT_TEXT:
        *(const char **)field = text;
        return true;
    case TB_OPT_LIST:
        break; /* the call gathers the items */
    }
    return true;
}

/* Where the path starts in a TB_NAMED_PATH value. */
static const char *named_path(const char *text)
{
    size_t name = strcspn(text, "=" TB_SLASHES);
    return name > 0 && text[name] == '=' ? text + name + 1 : text;
}

const char *tb_option_path_in(const struct tb_option *option, const char *text)
{
    switch (option->path) {
    case TB_PATH:
        return text;
    case TB_NAMED_PATH:
        return named_path(text);
    case TB_DOCUMENT_PATH:
        if (text[0] == '{' || text[0] == '[')
            return NULL;
        return option->choices && tb_name_index(option->choices, text) >= 0 ? NULL : text;
    case TB_NO_PATH:
        break;
    }
    return NULL;
}

size_t tb_target_prefix(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (length > 0 && text[length] == '-'))
        length++;
    return length > 0 && text[length] == '=' ? length + 1 : 0;
}

bool tb_same_target(const char *a, const char *b)
{
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && strncasecmp(a, b, length) == 0;
}

bool tb_group_has(const struct tb_option_group *group, const char *name)
{
    for (const struct tb_option *option = group->options; option->name; option++)
        if (strcmp(option->name, name) == 0)
            return true;
    return false;
}
