#include "source/class_table.h"

#include "base/json.h"
#include "source/classes.h"
#include "source/read/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const tb_class_table_names[] = {"nlcd", "worldcover", NULL};

/* After the legends of the USGS National Land Cover Database and of ESA WorldCover. */
static const char *const built_in[] = {
    "{\"grass\": [71, 72, 73, 74, 81], \"forest\": [41, 42, 43], \"shrub\": [51, 52],"
    " \"crops\": [82], \"bare\": [31], \"built\": [21, 22, 23, 24], \"wetland\": [90, 95],"
    " \"water\": [11], \"snow\": [12]}",
    "{\"grass\": [30, 100], \"forest\": [10], \"shrub\": [20], \"crops\": [40], \"bare\": [60],"
    " \"built\": [50], \"wetland\": [90, 95], \"water\": [80], \"snow\": [70]}",
};

bool tb_class_table_add(struct tb_class_table *table, double number, const char *layer,
                        const char *where, struct tb_error *err)
{
    if (!(number >= 0 && number < TB_CLASS_COUNT) || number != floor(number))
        return tb_fail(err, TB_BAD_INPUT, "%s: %g is not a class, a whole number from 0 to %d",
                       where, number, TB_CLASS_COUNT - 1);
    if (!layer[0] || strlen(layer) >= TB_LAYER_NAME_LENGTH)
        return tb_fail(err, TB_BAD_INPUT, "%s: class %g needs a layer name of 1 to %d bytes", where,
                       number, TB_LAYER_NAME_LENGTH - 1);
    int index = 0;
    while (index < table->layer_count && strcasecmp(table->names[index], layer) != 0)
        index++;
    if (index == TB_MAX_LAYERS)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has more than %d layers; group the classes with --class-table", where,
                       TB_MAX_LAYERS);
    uint8_t earlier = tb_class_layer(table, (int)number);
    if (earlier != TB_NO_LAYER && earlier != index)
        return tb_fail(err, TB_BAD_INPUT, "%s: class %g is both %s and %s", where, number,
                       table->names[earlier], layer);
    if (index == table->layer_count)
        snprintf(table->names[table->layer_count++], TB_LAYER_NAME_LENGTH, "%s", layer);
    table->layer_after[(int)number] = index + 1;
    return true;
}

/* {"forest": [41, 42], "water": 11}, or {"41": "forest"}. */
static bool take_json(struct tb_class_table *table, json_t *document, const char *where,
                      struct tb_error *err)
{
    const char *key;
    json_t *value;
    json_object_foreach (document, key, value) {
        double number;
        if (json_is_string(value) && tb_parse_numbers(key, "", 1, &number)) {
            if (!tb_class_table_add(table, number, json_string_value(value), where, err))
                return false;
            continue;
        }
        for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
            const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
            if (!json_is_number(item))
                return tb_fail(err, TB_BAD_INPUT,
                               "%s: \"%s\" needs class numbers, as in {\"forest\": [41, 42]}",
                               where, key);
            if (!tb_class_table_add(table, json_number_value(item), key, where, err))
                return false;
        }
    }
    return true;
}

/* Where a header puts the class and the layer; -1 for one that it does not name. */
struct columns {
    int number, name;
};

static int named_column(const struct tb_text_row *header, const char *const *names)
{
    for (; *names; names++)
        for (int i = 0; i < header->count; i++)
            if (strcasecmp(header->cells[i], *names) == 0)
                return i;
    return -1;
}

static struct columns header_columns(const struct tb_text_row *header)
{
    static const char *const numbers[] = {"value", "code", "gridcode", "class", NULL};
    static const char *const names[] = {"layer", NULL};
    return (struct columns){named_column(header, numbers), named_column(header, names)};
}

/* Rows of a class and a layer's name, in either order. `text` is overwritten. */
static bool parse_rows(struct tb_class_table *table, char *text, const char *where,
                       struct tb_error *err)
{
    struct columns named = {-1, -1};
    struct tb_text_row row;
    for (int line = 1; tb_next_row(&text, &row); line++) {
        int numbers = 0, name = -1;
        double number = NAN, value;
        for (int i = row.count - 1; i >= 0; i--)
            if (tb_parse_numbers(row.cells[i], "", 1, &value)) {
                number = value;
                numbers++;
            } else if (row.cells[i][0]) {
                name = i;
            }
        /* An attribute table has its row number first. */
        if (named.number >= 0 && named.number < row.count &&
            tb_parse_numbers(row.cells[named.number], "", 1, &value))
            number = value;
        struct tb_phrase here = tb_phrase("%.400s, line %d", where, line);
        bool is_title = table->layer_count == 0 && (named.number < 0 || named.name < 0) &&
                        (numbers == 0 || (row.spaced && row.count > 2 &&
                                          !tb_parse_numbers(row.cells[0], "", 1, &value)));
        if (numbers + name == -1)
            continue;
        if (is_title) {
            named = row.spaced ? named : header_columns(&row);
            continue;
        }
        if (numbers == 0 || name < 0 || named.name >= row.count)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: is not a class and a layer's name, as in 41,forest", here.text);
        struct tb_phrase layer = tb_phrase("%s", row.cells[named.name >= 0 ? named.name : name]);
        for (int i = name + 1; row.spaced && name > 0 && i < row.count; i++)
            layer = tb_phrase("%s %s", layer.text, row.cells[i]);
        if (!tb_class_table_add(table, number, layer.text, here.text, err))
            return false;
    }
    return true;
}

static bool load_json(struct tb_class_table *table, const char *source, const char *where,
                      struct tb_error *err)
{
    json_t *document = tb_json_load_document(source, err);
    bool ok = document && take_json(table, document, where, err);
    json_decref(document);
    return ok;
}

bool tb_class_table_load(struct tb_class_table *table, struct tb_run *run, const char *source,
                         struct tb_error *err)
{
    int preset = tb_name_index(tb_class_table_names, source);
    bool ok;
    if (preset >= 0 || source[0] == '{') {
        ok = load_json(table, preset >= 0 ? built_in[preset] : source, "--class-table", err);
    } else {
        char *text = tb_load_text(source, 1 << 22, err);
        tb_run_read(run, source);
        ok = text && (tb_ends_with(source, ".json") || text[strspn(text, " \t\r\n")] == '{'
                          ? load_json(table, source, source, err)
                          : parse_rows(table, text, source, err));
        free(text);
    }
    return ok &&
           (table->layer_count > 0 ||
            tb_fail(err, TB_BAD_INPUT, "%s: names no class; write rows such as 41,forest", source));
}
