#include "source/read/points.h"

#include "base/files.h"
#include "base/grid.h"
#include "base/text.h"
#include "source/read/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16 };

struct reader {
    const char *path;
    int columns[3];
    size_t line;
    bool has_header;
    int width; /* the cells in a row of data; 0 before the first */
};

/* Commas are decimal marks where something else parts the numbers: "1,5 2,5 3", "1,5;2,5;3". */
static void mend_commas(char *line)
{
    size_t length = strcspn(line, "\r\n");
    bool decimal = false;
    for (size_t i = 1; i + 1 < length && !decimal; i++) {
        const char *next = line + i + (line[i] == ' ' ? strspn(line + i, " ") : 0);
        decimal = isdigit((unsigned char)line[i - 1]) &&
                  (line[i] == ';' || line[i] == '\t' || line[i] == '|' ||
                   (line[i] == ' ' && (isdigit((unsigned char)*next) || *next == '-')));
    }
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        quoted ^= line[i] == '"';
        if (line[i] == ',' && (decimal || quoted) && i > 0 && isdigit((unsigned char)line[i - 1]) &&
            isdigit((unsigned char)line[i + 1]))
            line[i] = '.';
    }
}

static bool next_row(char **text, struct tb_text_row *row)
{
    if (memchr(*text, ',', strcspn(*text, "\r\n")))
        mend_commas(*text);
    if (!tb_next_row(text, row))
        return false;
    int used = 0;
    for (int i = 0; i < row->count; i++)
        used += row->cells[i][0] != 0;
    row->count = used > 0 ? row->count : 0;
    return true;
}

static bool number_in(const struct tb_text_row *row, int column, double *value)
{
    if (column >= row->count || !row->cells[column][0])
        return false;
    char *end;
    *value = strtod(row->cells[column], &end);
    return *end == 0;
}

/* A header counts when it names all three. "X (m)" and "elevation_m" are names too. */
static void take_header(struct reader *reader, const struct tb_text_row *row)
{
    static const char *const names[3][12] = {
        {"x", "lon", "long", "lng", "longitude", "east", "easting", "e", "rechtswert"},
        {"y", "lat", "latitude", "north", "northing", "n", "hochwert"},
        {"z", "h", "elev", "elevation", "height", "alt", "altitude", "value", "level", "dem"},
    };
    int columns[] = {-1, -1, -1}, column = 0;
    for (int i = 0; i < row->count; i++) {
        const char *cell = row->cells[i] + strspn(row->cells[i], "/#");
        if (row->spaced && (*cell == '(' || *cell == '[' || !*cell))
            continue;
        struct tb_phrase word = tb_phrase("%.*s", (int)strcspn(cell, " _([-"), cell);
        for (int axis = 0; axis < 3; axis++)
            if (columns[axis] < 0 && tb_name_index(names[axis], word.text) >= 0)
                columns[axis] = column;
        column++;
    }
    if (columns[2] < 0 && column == 3)
        columns[2] = 3 - columns[0] - columns[1];
    if (columns[0] < 0 || columns[1] < 0 || columns[2] < 0)
        return;
    memcpy(reader->columns, columns, sizeof columns);
    reader->has_header = true;
}

/* Under a header there may be a row of units, but one that starts a cell with a number is data. */
static bool is_title(const struct reader *reader, const struct tb_text_row *row)
{
    bool has_number = false;
    for (int i = 0; i < row->count; i++)
        has_number |= isdigit((unsigned char)row->cells[i][row->cells[i][0] == '-']) != 0;
    return reader->width == 0 && !(reader->has_header && has_number);
}

static bool take_row(struct reader *reader, const struct tb_text_row *row, tb_point_visitor *visit,
                     void *context, struct tb_error *err)
{
    static const char *const blanks[] = {"",     "NA",     "N/A", "#N/A", "null",
                                         "none", "nodata", "-",   NULL};
    double point[3];
    int z = reader->columns[2];
    int axis = 0;
    while (axis < 2 && number_in(row, reader->columns[axis], &point[axis]) && isfinite(point[axis]))
        axis++;
    if ((axis < 2 || z >= row->count) && is_title(reader, row)) {
        take_header(reader, row);
        return true;
    }
    if (axis < 2)
        return tb_fail(err, TB_BAD_INPUT, "%s: line %zu: its %c, \"%.40s\", is not a plain number",
                       reader->path, reader->line, "xy"[axis],
                       reader -> columns[axis] < row -> count ? row -> cells[reader->columns[axis]]
                                                              : "");
    reader->width = reader->width ? reader->width : row->count;
    if (z >= row->count || (row->spaced && row->count != reader->width))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: line %zu has %d values, and those before it %d; is the file truncated?",
                       reader->path, reader->line, row->count, reader->width);
    if (!number_in(row, z, &point[2])) {
        if (tb_name_index(blanks, row->cells[z]) < 0)
            return tb_fail(err, TB_BAD_INPUT, "%s: line %zu: \"%.40s\" is not a height",
                           reader->path, reader->line, row->cells[z]);
        point[2] = NAN;
    }
    return visit(context, point, reader->line, err);
}

static char *after_mark(char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

/* The length of the whole lines in a chunk that is not the last. A final CR may have an LF to come.
 */
static size_t whole_lines(const char *text, size_t size)
{
    for (size -= text[size - 1] == '\r';
         size > 0 && text[size - 1] != '\n' && text[size - 1] != '\r';)
        size--;
    return size;
}

bool tb_read_points(const char *path, tb_point_visitor *visit, void *context, struct tb_error *err)
{
    struct reader reader = {path, .columns = {0, 1, 2}};
    struct tb_file file = {0};
    char *text = tb_alloc(CHUNK + 1, 1, err);
    bool ok = text && tb_file_open(&file, path, err);
    for (uint64_t at = 0, size; ok && at < file.size; at += size) {
        size = TB_MIN(file.size - at, CHUNK);
        if (!(ok = tb_file_read(&file, at, text, size, err)))
            break;
        size = at + size < file.size ? whole_lines(text, size) : size;
        text[size] = 0;
        if (size == 0 || strlen(text) < size)
            ok = tb_fail(err, TB_BAD_INPUT,
                         "%s: is not lines of plain text, or is UTF-16; save it as UTF-8", path);
        struct tb_text_row row;
        for (char *rest = at == 0 ? after_mark(text) : text; ok && next_row(&rest, &row);) {
            reader.line++;
            ok = row.count == 0 || take_row(&reader, &row, visit, context, err);
        }
    }
    tb_file_close(&file);
    free(text);
    return ok;
}

bool tb_looks_like_points(const char *head, size_t size, bool named)
{
    static const char *const grid_words[] = {"ncols", "north:", "DSAA", "<VRT", "#POINTS"};
    char text[4097] = {0}, *rest = after_mark(memcpy(text, head, TB_MIN(size, sizeof text - 1)));
    for (size_t i = 0; i < TB_COUNT(grid_words); i++)
        if (strcasestr(text, grid_words[i]))
            return false;
    if (strlen(text) < TB_MIN(size, sizeof text - 1))
        return named && (head[0] == '\xFF' || head[0] == '\xFE'); /* to say that it is UTF-16 */
    int rows = 0, others = 0;
    struct tb_text_row row;
    while (next_row(&rest, &row) && *rest) {
        double value;
        int numbers = 0;
        for (int i = 0; i < row.count; i++)
            numbers += number_in(&row, i, &value);
        bool is_point = numbers >= 3 && row.count <= 8;
        rows += is_point;
        others += !is_point && row.count > 0;
    }
    return named || (rows >= 3 && others <= 3);
}
