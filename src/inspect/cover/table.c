#include "inspect/cover/table.h"

#include "base/degrees.h"
#include "base/grid.h"
#include "source/table/numbers.h"
#include "source/table/split.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

struct table_reader {
    struct tb_table *table;
    const struct tb_table_shape *shape;
    const char *name;
    int line;
    int header_cells;              /* 0 while there is no header */
    int cell[TB_TABLE_COLUMNS];    /* where each column is, or -1 */
    double unit[TB_TABLE_COLUMNS]; /* what its heading says that a value is worth */
    int stray_line;                /* a line of words that no header has followed yet */
    char separator;                /* the header's */
    size_t first_row;
    struct tb_notation notation;
};

static void add_cell(struct tb_text_row *cells, char *text)
{
    if (cells->count < TB_MOST_CELLS)
        cells->cells[cells->count++] = text;
}

/* Adds the last three parts of "tiles/12/654/1583.png" as cells; false for any other text. */
static bool add_tile_path(struct tb_text_row *cells, char *text)
{
    char *start = text, *first = NULL, *second = NULL;
    for (char *slash = text; (slash = strchr(slash, '/')); slash++) {
        start = first ? first + 1 : text;
        first = second;
        second = slash;
    }
    if (!first)
        return false;
    char *end = second + 1 + strcspn(second + 1, ".@");
    *first = *second = *end = '\0';
    add_cell(cells, start);
    add_cell(cells, first + 1);
    add_cell(cells, second + 1);
    return true;
}

static void split(char *line, char separator, bool tile_paths, struct tb_text_row *cells)
{
    cells->count = 0;
    for (char *text; (text = tb_next_cell(&line, separator));)
        if (tile_paths && add_tile_path(cells, text))
            tile_paths = false; /* a later cell with slashes is a note, such as a date */
        else
            add_cell(cells, text);
    while (cells->count > 0 && !cells->cells[cells->count - 1][0])
        cells->count--;
}

static struct tb_phrase with_decimal_point(const char *text)
{
    struct tb_phrase number = tb_phrase("%s", text);
    char *comma = strchr(number.text, ',');
    if (comma)
        *comma = '.';
    return number;
}

/* A lone point or comma is first taken for a decimal mark; see settle_marks. */
static bool parse_cell(const char *text, bool in_degrees, double *value)
{
    enum tb_compass_axis axis;
    struct tb_number number;
    if (in_degrees)
        return tb_parse_degrees(with_decimal_point(text).text, value, &axis);
    bool is_number = tb_read_number(text, &number);
    *value = tb_number_value(number, strchr(text, ',') != NULL);
    return is_number && isfinite(*value);
}

/* The column that a heading names, whatever unit follows it: "Time (s)", "lon_deg". */
static int column_named(const struct tb_table_shape *shape, const char *heading)
{
    int length = 0;
    while (isalpha((unsigned char)heading[length]))
        length++;
    struct tb_phrase word = tb_phrase("%.*s", length, heading);
    for (int column = 0; column < shape->count; column++)
        if (tb_name_index(shape->columns[column].names, word.text) >= 0)
            return column;
    return -1;
}

/* In seconds, degrees or metres, from what follows the name: "time (ms)", "east_km". */
static double unit_in(const char *heading)
{
    static const char *const names[] = {"ms", "msec", "milliseconds", "rad", "radians",
                                        "km", "cm",   "ft",           NULL};
    static const double worth[] = {1e-3, 1e-3, 1e-3, 180 / M_PI, 180 / M_PI, 1e3, 1e-2, 0.3048};
    const char *unit = heading + strcspn(heading, " _([");
    unit += strspn(unit, " _([");
    int index = tb_name_index(names, tb_phrase("%.*s", (int)strcspn(unit, " )]"), unit).text);
    return index < 0 ? 1 : worth[index];
}

static struct tb_phrase column_list(const struct tb_table_shape *shape)
{
    struct tb_phrase list = {""};
    for (int i = 0; i < shape->count; i++)
        list = tb_phrase("%s%s%s%s", list.text, i == shape->required ? "[" : "", i ? "," : "",
                         shape->columns[i].names[0]);
    return tb_phrase("%s%s", list.text, shape->required < shape->count ? "]" : "");
}

/* False when the cells do not name every required column. */
static bool take_header(struct table_reader *reader, const struct tb_text_row *cells)
{
    const struct tb_table_shape *shape = reader->shape;
    int found[TB_TABLE_COLUMNS], at = 0;
    memset(found, -1, sizeof found);
    double units[TB_TABLE_COLUMNS] = {1, 1, 1, 1, 1, 1};
    const char *unknown = NULL;
    for (int i = 0; i < cells->count; i++, at++) {
        int column = column_named(shape, cells->cells[i]);
        if (shape->tile_paths && strcasecmp(cells->cells[i], "tile") == 0) {
            found[0] = at++;
            found[1] = at++;
            found[2] = at;
        } else if (column >= 0 && found[column] < 0) {
            found[column] = at;
            units[column] = unit_in(cells->cells[i]);
        } else if (!unknown && cells->cells[i][0]) {
            unknown = cells->cells[i];
        }
    }
    for (int column = 0; column < shape->required; column++)
        if (found[column] < 0)
            return false;
    for (int column = shape->count - 1; unknown && reader->table->run && column >= 0; column--)
        if (found[column] < 0) {
            tb_warn(reader->table->run, "column-unused",
                    "%s: \"%s\" is no column that is read, and there is none headed %s; the "
                    "columns are %s",
                    reader->name, unknown, shape->columns[column].names[0],
                    column_list(shape).text);
            break;
        }
    memcpy(reader->cell, found, sizeof found);
    memcpy(reader->unit, units, sizeof units);
    reader->header_cells = at;
    reader->stray_line = 0;
    return true;
}

static bool refuse(const struct table_reader *reader, const char *cause, struct tb_error *err)
{
    if (reader->line == 0)
        return tb_fail(err, TB_USAGE, "%s: %s; give %s", reader->name, cause,
                       column_list(reader->shape).text);
    return tb_fail(err, TB_BAD_INPUT, "%s: line %d: %s; the columns are %s", reader->name,
                   reader->line, cause, column_list(reader->shape).text);
}

static const char *cell_of(const struct table_reader *reader, const struct tb_text_row *cells,
                           int index)
{
    int at = reader->cell[index];
    return at >= 0 && at < cells->count ? cells->cells[at] : "";
}

static bool take_value(const struct table_reader *reader, const char *text, int index,
                       double *value, struct tb_error *err)
{
    const struct tb_table_column *column = &reader->shape->columns[index];
    const char *name = column->names[0];
    *value = NAN;
    if (!text[0])
        return index >= reader->shape->required ||
               refuse(reader, tb_phrase("%s is missing", name).text, err);
    if (!parse_cell(text, reader->shape->on_the_globe && index < 2, value))
        return refuse(reader, tb_phrase("%s is \"%.40s\", not a number", name, text).text, err);
    *value *= reader->unit[index];
    return (*value >= column->min && *value <= column->max) ||
           refuse(
               reader,
               tb_phrase("%s is %s, outside %.10g to %.10g", name, text, column->min, column->max)
                   .text,
               err);
}

/* Letters, as in 45.98N, say which of the two is which, whatever their columns. */
static bool put_longitude_first(const struct table_reader *reader, const char *texts[2],
                                struct tb_error *err)
{
    double degrees[2];
    enum tb_compass_axis axes[2];
    for (int i = 0; i < 2; i++)
        if (!tb_parse_degrees(with_decimal_point(texts[i]).text, &degrees[i], &axes[i]))
            return true; /* take_value says what is wrong */
    if (axes[0] && axes[0] == axes[1])
        return refuse(reader, "one of the two must be N or S, and the other E or W", err);
    if (axes[0] == TB_LATITUDE || axes[1] == TB_LONGITUDE) {
        const char *latitude = texts[0];
        texts[0] = texts[1];
        texts[1] = latitude;
    } else if (!axes[0] && !axes[1] && fabs(degrees[1]) > 90 && fabs(degrees[0]) <= 90) {
        return refuse(reader,
                      tb_phrase("lat is %s, outside -90 to 90; the two look swapped, so write %s",
                                texts[1], tb_place_text(degrees[0], degrees[1]).text)
                          .text,
                      err);
    }
    return true;
}

/* Notes a cell that may have a thousands mark, unless its column has no room for such a number. */
static void see_marks(struct table_reader *reader, const char *text, int index,
                      struct tb_table_row *row)
{
    const struct tb_table_column *column = &reader->shape->columns[index];
    struct tb_number number;
    if (!tb_read_number(text, &number))
        return;
    int mark = strchr(text, ',') != NULL;
    double thousands = number.under[!mark] * reader->unit[index];
    if (thousands < column->min || thousands > column->max ||
        (reader->shape->on_the_globe && index < 2))
        number.under[!mark] = NAN;
    row->doubtful[mark] |= (fabs(number.under[!mark]) > fabs(number.under[mark])) << index;
    tb_notation_see(&reader->notation, text, number, reader->line);
}

static bool settle_marks(struct table_reader *reader, struct tb_error *err)
{
    const struct tb_notation *notation = &reader->notation;
    const struct tb_doubt *doubt = &notation->doubts[TB_MARK_COMMA];
    if (doubt->line && notation->proves[TB_MARK_POINT] == notation->proves[TB_MARK_COMMA]) {
        reader->line = (int)doubt->line;
        return refuse(reader,
                      tb_phrase("the comma in \"%s\" could mark thousands or decimals, so write it "
                                "without one",
                                doubt->cell)
                          .text,
                      err);
    }
    int grouping = !notation->proves[TB_MARK_COMMA] || notation->proves[TB_MARK_POINT];
    struct tb_table_row *rows = reader->table->rows.data;
    for (size_t i = reader->first_row; i < reader->table->count; i++)
        for (int column = 0; column < TB_TABLE_COLUMNS; column++)
            if (rows[i].doubtful[grouping] >> column & 1)
                rows[i].values[column] =
                    rint(rows[i].values[column] / reader->unit[column] * 1000) *
                    reader->unit[column];
    return true;
}

static bool take_row(struct table_reader *reader, const struct tb_text_row *cells,
                     struct tb_error *err)
{
    int most = reader->header_cells ? reader->header_cells : reader->shape->count;
    if (cells->count > most)
        return refuse(reader,
                      tb_phrase("%d values where %d at most were expected (with commas between "
                                "values, decimals take a point)",
                                cells->count, most)
                          .text,
                      err);
    struct tb_table *table = reader->table;
    struct tb_table_row row = {.line = reader->line};
    const char *texts[TB_TABLE_COLUMNS];
    for (int i = 0; i < TB_TABLE_COLUMNS; i++)
        texts[i] = cell_of(reader, cells, i);
    if (reader->shape->on_the_globe && !put_longitude_first(reader, texts, err))
        return false;
    for (int i = 0; i < reader->shape->count; i++) {
        if (!take_value(reader, texts[i], i, &row.values[i], err))
            return false;
        see_marks(reader, texts[i], i, &row);
    }
    struct tb_table_row *rows = tb_reserve(&table->rows, (table->count + 1) * sizeof row, err);
    if (rows)
        rows[table->count++] = row;
    return rows;
}

static bool refuse_stray_line(struct table_reader *reader, struct tb_error *err)
{
    reader->line = reader->stray_line;
    return refuse(reader, "neither numbers nor a header that names the columns", err);
}

/* Engines disagree on whether y or z is up. */
static bool check_axes(const struct table_reader *reader, const struct tb_text_row *cells,
                       struct tb_error *err)
{
    int axes = 0;
    for (int i = 0; reader->shape->on_the_ground && i < cells->count; i++)
        axes += strcasecmp(cells->cells[i], "y") == 0 || strcasecmp(cells->cells[i], "z") == 0;
    return axes < 2 || refuse(reader,
                              "either y or z could be the height; head the two columns on the "
                              "ground \"east\" and \"south\", and the other \"up\"",
                              err);
}

static bool take_line(struct table_reader *reader, char *line, struct tb_error *err)
{
    struct tb_text_row cells;
    double ignored;
    bool comment = tb_is_comment(line);
    char separator = tb_separator_of(line);
    if (reader->separator && strchr(line, reader->separator))
        separator = reader->separator;
    split(comment ? strchr(line, '#') + 1 : line, separator, reader->shape->tile_paths, &cells);
    int numbers = 0;
    for (int i = 0; i < cells.count; i++)
        numbers += parse_cell(cells.cells[i], reader->shape->on_the_globe, &ignored);
    bool started = reader->table->count > reader->first_row;
    /* A comment may be the header, as numpy writes it, but must not displace one. */
    if (numbers == 0 && !(comment && (started || reader->header_cells)) &&
        take_header(reader, &cells)) {
        reader->separator = separator == ' ' ? '\0' : separator;
        return check_axes(reader, &cells, err);
    }
    if (comment || cells.count == 0)
        return true;
    if (!started && !reader->header_cells && numbers < reader->shape->required) {
        reader->stray_line = reader->line;
        return true;
    }
    /* Words above unnamed columns may be a header that was not understood: do not guess. */
    return reader->stray_line ? refuse_stray_line(reader, err) : take_row(reader, &cells, err);
}

static struct table_reader reader_for(struct tb_table *table, const struct tb_table_shape *shape,
                                      const char *name)
{
    return (struct table_reader){.table = table,
                                 .shape = shape,
                                 .name = name,
                                 .cell = {0, 1, 2, 3, 4, 5},
                                 .unit = {1, 1, 1, 1, 1, 1},
                                 .first_row = table->count};
}

/* Changes the text; `name` is for messages. */
static bool parse(struct tb_table *table, const struct tb_table_shape *shape, char *text,
                  const char *name, struct tb_error *err)
{
    struct table_reader reader = reader_for(table, shape, name);
    for (char *line; (line = tb_next_line(&text));) {
        reader.line++;
        if (!take_line(&reader, line, err))
            return false;
    }
    return reader.stray_line ? refuse_stray_line(&reader, err) : settle_marks(&reader, err);
}

bool tb_table_load(struct tb_table *table, const struct tb_table_shape *shape, const char *path,
                   struct tb_error *err)
{
    char *text = tb_load_text(path, LARGEST_FILE, err);
    bool ok = text && parse(table, shape, text, path, err);
    free(text);
    return ok;
}

bool tb_table_gather(struct tb_table *table, const struct tb_table_shape *shape, const char *option,
                     struct tb_list values, const char *path, struct tb_error *err)
{
    for (int i = 0; i < values.count; i++) {
        struct tb_phrase line = tb_phrase("%s", values.items[i]);
        struct tb_phrase name = tb_phrase("--%s %s", option, line.text);
        struct table_reader reader = reader_for(table, shape, name.text);
        struct tb_text_row cells;
        split(line.text, tb_separator_of(line.text), false, &cells);
        if (!take_row(&reader, &cells, err))
            return false;
    }
    if (path && !tb_table_load(table, shape, path, err))
        return false;
    return table->count > 0 || tb_fail(err, TB_BAD_INPUT, "%s: holds no %ss; give %s on each line",
                                       path, option, column_list(shape).text);
}
