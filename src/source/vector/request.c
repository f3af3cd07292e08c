#include "source/vector/request.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

const char *const tb_figure_kind_names[] = {"road", "river", "pad", "lake", "paint", "hole", NULL};

enum { LAYER = TB_DIMENSIONS, MASK, TABLE, WHERE, KEY_COUNT };
static const char *const keys[] = {"width", "shoulder", "grade", "depth", "height",
                                   "layer", "mask",     "table", "where", NULL};

static const struct {
    double least, most;
    const char *unit;
} limits[] = {{0, 1e5, "m"}, {0, 1e5, "m"}, {0, 1e4, "%"}, {0, 1e5, "m"}, {-1e9, 1e9, "m"}};

#define NOT_TAKEN INFINITY
static const double defaults[][TB_DIMENSIONS] = {
    [TB_ROAD] = {6, NAN, 12, NOT_TAKEN, NOT_TAKEN},
    [TB_RIVER] = {8, NAN, NOT_TAKEN, 1.5, NOT_TAKEN},
    [TB_PAD] = {NOT_TAKEN, 10, NOT_TAKEN, NOT_TAKEN, NAN},
    [TB_LAKE] = {NOT_TAKEN, 10, NOT_TAKEN, 3, NAN},
    [TB_PAINTED] = {4, 0, NOT_TAKEN, NOT_TAKEN, NOT_TAKEN},
    [TB_CUT_AWAY] = {4, 0, NOT_TAKEN, NOT_TAKEN, NOT_TAKEN},
};

bool tb_parse_dimension(enum tb_dimension dimension, const char *text, double *value,
                        struct tb_error *err)
{
    struct tb_phrase number = tb_trimmed(text, strlen(text));
    if (tb_ends_with(number.text, limits[dimension].unit))
        number = tb_trimmed(number.text, strlen(number.text) - 1);
    return (tb_parse_numbers(number.text, "", 1, value) && *value >= limits[dimension].least &&
            *value <= limits[dimension].most) ||
           tb_fail(err, TB_USAGE, "the %s \"%s\" is not a number from %.0f to %.0f %s%s",
                   keys[dimension], text, limits[dimension].least, limits[dimension].most,
                   limits[dimension].unit,
                   strchr(text, ',') ? "; write a decimal point, and no commas" : "");
}

struct tb_figure tb_figure_of(const double numbers[TB_DIMENSIONS], double spacing)
{
    const double unbroken = 0.71; /* a line this wide to each side holds samples that adjoin */
    double half_width = fmax(numbers[TB_WIDTH] / spacing / 2, unbroken);
    double shoulder = numbers[TB_SHOULDER] / spacing;
    return (struct tb_figure){half_width, isnan(shoulder) ? 2 * half_width : shoulder,
                              numbers[TB_GRADE] / 100 * spacing, numbers[TB_DEPTH],
                              numbers[TB_LEVEL]};
}

/* A value runs to the comma before the next KEY=, so a file's name or a query may hold others. */
static const char *end_of_value(const char *text, bool is_query)
{
    for (bool quoted = false; *text; text++) {
        quoted ^= is_query && *text == '\'';
        if (*text != ',' || quoted)
            continue;
        const char *word = text + 1 + strspn(text + 1, " "), *after = word;
        while (isalpha((unsigned char)*after))
            after++;
        if (after[strspn(after, " ")] == (after > word ? '=' : '\0'))
            break;
    }
    return text;
}

static bool takes(enum tb_figure_kind kind, int key)
{
    return key >= TB_DIMENSIONS || (key >= 0 && !isinf(defaults[kind][key]));
}

static bool refuse_key(enum tb_figure_kind kind, const char *name, struct tb_error *err)
{
    const char *taken[KEY_COUNT + 1] = {0};
    for (int key = 0, count = 0; key < KEY_COUNT; key++)
        if (takes(kind, key))
            taken[count++] = keys[key];
    return tb_fail(err, TB_USAGE, "%s takes %s, and not \"%s\"%s", tb_figure_kind_names[kind],
                   tb_names_phrase(taken).text, name, tb_suggestion(taken, name, "").text);
}

static bool set_key(struct tb_shape_request *request, int key, const char *text, size_t length,
                    struct tb_error *err)
{
    struct tb_phrase value = tb_trimmed(text, length);
    if (!value.text[0] || strcmp(value.text, "@") == 0)
        return tb_fail(err, TB_USAGE, "%s= has no value", keys[key]);
    if (length >= (key == WHERE ? sizeof request->where : sizeof value))
        return tb_fail(err, TB_USAGE, "%s= is too long", keys[key]);
    if (key == WHERE)
        request->where = tb_path("%.*s", (int)length, text);
    else if (key >= TB_DIMENSIONS)
        *(key == LAYER ? &request->layer : key == MASK ? &request->mask : &request->table) = value;
    else if (value.text[0] == '@')
        request->fields[key] = tb_phrase("%s", value.text + 1);
    else
        return tb_parse_dimension(key, value.text, &request->numbers[key], err);
    return true;
}

static bool parse(const char *text, struct tb_shape_request *request, struct tb_error *err)
{
    size_t length = strcspn(text, "=");
    struct tb_phrase name = tb_trimmed(text, length);
    int kind = tb_name_index(tb_figure_kind_names, name.text);
    if (kind < 0 || !text[length])
        return tb_fail(err, TB_USAGE, "expected KIND=FILE, where KIND is %s%s",
                       tb_names_phrase(tb_figure_kind_names).text,
                       kind < 0 ? tb_suggestion(tb_figure_kind_names, name.text, "").text : "");
    const char *path = text + length + 1, *end = end_of_value(path, false);
    *request = (struct tb_shape_request){kind, .path = tb_path("%.*s", (int)(end - path), path)};
    if (end == path)
        return tb_fail(err, TB_USAGE, "names no file");
    for (int i = 0; i < TB_DIMENSIONS; i++)
        request->numbers[i] = takes(kind, i) ? defaults[kind][i] : 0;
    for (bool given[KEY_COUNT] = {0}; *end && strchr(end, '=');) {
        const char *value = strchr(end, '=') + 1;
        name = tb_trimmed(end + 1, value - end - 2);
        int key = tb_name_index(keys, name.text);
        if (key < 0 || !takes(kind, key))
            return refuse_key(kind, name.text, err);
        if (given[key])
            return tb_fail(err, TB_USAGE, "%s= is given twice", keys[key]);
        given[key] = true;
        end = end_of_value(value, key == WHERE);
        if (!set_key(request, key, value, end - value, err))
            return false;
    }
    return kind != TB_PAINTED || request->layer.text[0] || request->mask.text[0] ||
           tb_fail(err, TB_USAGE, "add layer=NAME to say what it paints, or mask=NAME for rules");
}

bool tb_parse_shape(const char *text, struct tb_shape_request *request, struct tb_error *err)
{
    return parse(text, request, err) ||
           tb_fail(err, TB_USAGE, "--shape %.300s: %s", text, err->message);
}
