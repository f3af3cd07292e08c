#include "source/paint/class_table.h"

#include "base/json.h"
#include "source/paint/classes.h"
#include "source/table/numbers.h"
#include "source/table/split.h"

#include <ctype.h>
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

/* What a header says; -1 for a column that it does not name. */
struct class_columns {
    int number, name, width;
    char separator;
    bool skipped[TB_MOST_CELLS];
};

static int named_column(const struct tb_text_row *header, const char *const *names)
{
    for (; *names; names++)
        for (int i = 0; i < header->count; i++)
            if (strcasecmp(header->cells[i], *names) == 0)
                return i;
    return -1;
}

static struct class_columns header_columns(const struct tb_text_row *header, char separator)
{
    static const char *const numbers[] = {"value", "code", "gridcode", "class", NULL};
    static const char *const names[] = {"layer", "material", NULL};
    /* An attribute table's row numbers and tallies. */
    static const char *const others[] = {"",         "oid",   "oid_",  "fid",
                                         "objectid", "rowid", "count", NULL};
    struct class_columns columns = {
        named_column(header, numbers), named_column(header, names), header->width, separator, {0}};
    for (int i = 0; i < header->count; i++)
        columns.skipped[i] = header->count > 2 && tb_name_index(others, header->cells[i]) >= 0;
    return columns;
}

struct class_entry {
    struct tb_number number;
    char name[TB_LAYER_NAME_LENGTH + 1];
    int line;
};

struct class_rows {
    const char *where;
    struct class_columns named;
    struct tb_notation notation;
    struct tb_buffer entries;
    size_t count;
};

static bool is_color(const char *cell)
{
    return cell[0] == '#' && strlen(cell) >= 7 &&
           !cell[1 + strspn(cell + 1, "0123456789abcdefABCDEF")];
}

/* The first number and the first name, unless the header names their columns. */
static void find_cells(const struct class_columns *named, const struct tb_text_row *row,
                       int *number, int *name)
{
    struct tb_number value;
    *number = *name = -1;
    for (int i = row->count - 1; i >= 0; i--)
        if (tb_read_number(row->cells[i], &value))
            *number = named->skipped[i] ? *number : i;
        else if (row->cells[i][0] && !is_color(row->cells[i]))
            *name = i;
    /* "Class" may head the names; any other word under such a heading is a bad number. */
    const char *cell = tb_cell_at(row, named->number);
    if (tb_read_number(cell, &value))
        *number = named->number;
    else if (tb_is_error_cell(cell) || isdigit((uint8_t)*cell))
        *number = -1;
}

static bool take_row(struct class_rows *rows, char *text, int line, struct tb_error *err)
{
    struct class_columns *named = &rows->named;
    struct tb_phrase written = tb_trimmed(text, strlen(text));
    char separator = named->separator;
    if (!separator || !strchr(text, separator))
        separator = tb_separator_of(text);
    struct tb_text_row row;
    int number, name;
    tb_split_row(text, separator, &row);
    find_cells(named, &row, &number, &name);
    bool spaced = separator == ' ';
    const char *first = tb_cell_at(&row, TB_MAX(named->number, 0));
    bool is_damaged = tb_is_error_cell(first) || (named->number >= 0 && isdigit((uint8_t)*first));
    bool is_title = rows->count == 0 && (named->number < 0 || named->name < 0) && !is_damaged &&
                    (number < 0 || (spaced && row.count > 2 && number > 0));
    if (row.count == 0 || is_title) {
        *named = is_title && !spaced ? header_columns(&row, separator) : *named;
        return true;
    }
    struct tb_number value;
    if (separator == ',' && named->width > 1 && row.count > named->width && number >= 0 &&
        tb_read_number(tb_cell_at(&row, number + 1), &value))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s, line %d: \"%.60s\" has more cells than the header; give each class a "
                       "row, and put a number such as 1,100 in quotes",
                       rows->where, line, written.text);
    const char *given = tb_cell_at(&row, named->name >= 0 ? named->name : name);
    if (number < 0 || !*given || tb_is_error_cell(given))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s, line %d: \"%.60s\" is not a class and a layer's name, as in 41,forest",
                       rows->where, line, written.text);
    struct tb_phrase layer = tb_phrase("%s", given);
    for (int i = name + 1; spaced && name > 0 && i < row.count; i++)
        layer = tb_phrase("%s %s", layer.text, row.cells[i]);
    struct class_entry *entries =
        tb_reserve(&rows->entries, (rows->count + 1) * sizeof *entries, err);
    if (!entries)
        return false;
    struct class_entry *entry = &entries[rows->count++];
    entry->line = line;
    snprintf(entry->name, sizeof entry->name, "%.*s", TB_LAYER_NAME_LENGTH, layer.text);
    tb_read_number(row.cells[number], &entry->number);
    tb_notation_see(&rows->notation, row.cells[number], entry->number, line);
    /* A class is whole, so 1,100 shows which mark is which. */
    for (int mark = 0; mark < 2; mark++)
        rows->notation.proves[!mark] |=
            fmod(entry->number.under[mark], 1) > 0 && !isnan(entry->number.under[!mark]);
    return true;
}

/* Of classes that could be read both ways, such as 11.000 and 2,000. TB_UNSET leaves doubt. */
static int decimal_mark_of(const struct tb_notation *notation)
{
    if (notation->proves[TB_MARK_POINT] != notation->proves[TB_MARK_COMMA])
        return notation->proves[TB_MARK_COMMA];
    /* Whole numbers with no mark show that the others' is not followed by decimals. */
    bool has_commas = notation->doubts[TB_MARK_COMMA].line > 0;
    if (notation->largest_bare > 0 && notation->largest_bare < 1000)
        return !has_commas && notation->doubts[TB_MARK_POINT].line;
    return has_commas ? TB_UNSET : TB_MARK_POINT;
}

/* Rows of a class and a layer's name, in either order. `text` is overwritten. */
static bool parse_rows(struct tb_class_table *table, char *text, const char *where,
                       struct tb_error *err)
{
    struct class_rows rows = {where, .named = {.number = -1, .name = -1}};
    bool ok = true;
    char *row;
    for (int line = 1; ok && (row = tb_next_line(&text)); line++)
        ok = tb_is_comment(row) || take_row(&rows, row, line, err);
    int mark = decimal_mark_of(&rows.notation);
    const struct tb_doubt *doubt = &rows.notation.doubts[TB_MARK_COMMA];
    if (ok && mark == TB_UNSET)
        ok =
            tb_fail(err, TB_BAD_INPUT,
                    "%s, line %zu: the comma in \"%s\" could mark thousands or decimals; write the "
                    "classes as plain whole numbers",
                    where, doubt->line, doubt->cell);
    const struct class_entry *entries = rows.entries.data;
    for (size_t i = 0; ok && i < rows.count; i++)
        ok = tb_class_table_add(table, tb_number_value(entries[i].number, mark), entries[i].name,
                                tb_phrase("%.400s, line %d", where, entries[i].line).text, err);
    free(rows.entries.data);
    return ok;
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
