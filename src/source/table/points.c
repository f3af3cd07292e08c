/* The separator and the columns of numbers are those of a typical row, so that no title, however
 * many numbers or commas it has, can set them. */
#include "source/table/points.h"

#include "base/os/search.h"
#include "source/read/input.h"
#include "source/table/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 1000, LONGEST_LINE = 2047 };

struct split {
    char text[LONGEST_LINE + 1];
    struct tb_text_row row;
    bool numeric[TB_MOST_CELLS];
    int numbers;
};

static void split(struct split *line, const char *text, char separator)
{
    snprintf(line->text, sizeof line->text, "%s", text);
    tb_split_row(line->text, separator, &line->row);
    line->numbers = 0;
    struct tb_number number;
    for (int i = 0; i < TB_MOST_CELLS; i++)
        line->numbers += line->numeric[i] = tb_read_number(tb_cell_at(&line->row, i), &number);
}

/* The separator under which a line is a point, or 0. Commas may be in numbers: "1,5 2,5 3". */
static char point_separator(const char *text, struct split *line)
{
    if (tb_is_comment(text))
        return 0;
    char separator = tb_separator_of(text);
    if (separator == ',' || separator == '\t') {
        split(line, text, separator);
        int numbers = line->numbers, count = line->row.count;
        split(line, text, ' ');
        bool commas_part_cells = false;
        for (int i = 0; i < line->row.count; i++)
            commas_part_cells |= strchr(line->row.cells[i], ',') &&
                                 (!line->numeric[i] || tb_ends_with(line->row.cells[i], ","));
        if (line->numbers >= 3 &&
            (separator == ',' ? !commas_part_cells : numbers < count && line->numbers > numbers))
            return ' ';
    }
    split(line, text, separator);
    return line->numbers >= 2 && line->row.width >= 3 ? separator : '\0';
}

bool tb_looks_like_points(const char *head)
{
    /* GDAL's, GXF's, ZMAP's and ISG's grids, and a Wavefront mesh. */
    static const char *const others[] = {"<VRT", "#POINTS", "\n@", "begin_of_head", "\nv "};
    for (size_t i = 0; i < TB_COUNT(others); i++)
        if (strstr(head, others[i]))
            return false;
    char text[TB_HEAD_SIZE + 1], *rest = text;
    snprintf(text, sizeof text, "%s", head + tb_byte_order_mark(head));
    int points = 0, strays = 0;
    struct split line;
    for (const char *next; (next = tb_next_line(&rest));) {
        bool is_point = point_separator(next, &line) && line.numbers >= 3 &&
                        2 * line.numbers >= line.row.count && line.row.width < TB_MOST_CELLS;
        points += is_point;
        strays += points > 0 && !is_point && line.numbers < 2 && line.row.count > 0 &&
                  !tb_is_comment(next);
    }
    return points >= 3 && strays <= 3;
}

struct head {
    char *lines[MOST_LINES];
    int count;
};

/* Keeps the first lines in table->text. */
static bool read_head(const struct tb_raster *raster, struct tb_point_table *table,
                      struct head *head, struct tb_error *err)
{
    struct tb_lines lines = {.raster = raster};
    struct tb_text text = {0};
    char *line;
    bool ok;
    while ((ok = tb_lines_next(&lines, &line, err)) && line && lines.number <= MOST_LINES)
        if (lines.number > (size_t)head->count) {
            tb_text_add(&text, "%.*s\n", LONGEST_LINE, line);
            head->count++;
        }
    tb_lines_close(&lines);
    char *rest = table->text = text.data;
    for (int i = 0; !text.failed && i < head->count; i++)
        head->lines[i] = tb_next_line(&rest);
    return ok && (!text.failed || tb_fail(err, TB_SYSTEM, "%s: out of memory", raster->path.text));
}

static bool find_typical_row(struct tb_point_table *table, const struct head *head)
{
    struct split line;
    int points[MOST_LINES], count = 0;
    for (int i = 0; i < head->count; i++)
        if (point_separator(head->lines[i], &line))
            points[count++] = i;
    if (count == 0)
        return false;
    table->separator = point_separator(head->lines[points[count / 2]], &line);
    table->width = line.row.width;
    for (int i = count / 2; i < count; i++) {
        split(&line, head->lines[points[i]], table->separator);
        for (int column = 0; column < table->width; column++) {
            const char *cell = tb_cell_at(&line.row, column);
            table->numeric[column] |= line.numeric[column] || (*cell && tb_is_void_word(cell));
        }
    }
    return true;
}

/* A damaged row must not pass for a title. */
static bool is_point(const struct tb_point_table *table, const struct split *line, bool has_header)
{
    int first = 0, found = 0;
    for (int i = 0; i < table->width && first < 2; i++) {
        first += table->numeric[i];
        found += table->numeric[i] && line->numeric[i];
    }
    bool is_damaged = has_header || tb_cell_at(&line->row, 0)[0] == '#';
    return (found == 2 && line->row.width >= 3) || (is_damaged && line->numbers > 0);
}

/* "x (m) y (m)": where spaces part the cells, a unit belongs to the heading before it. */
static void join_units(struct tb_text_row *row)
{
    int kept = 0;
    for (int i = 0; i < row->count; i++) {
        char *cell = row->cells[i];
        if (kept > 0 && (*cell == '(' || *cell == '['))
            memmove(strchr(row->cells[kept - 1], 0), cell, strlen(cell) + 1);
        else
            row->cells[kept++] = cell;
    }
    row->count = kept;
}

/* numpy writes its header as a comment, and CloudCompare after two slashes. */
static char *split_heading(const struct tb_point_table *table, char *text, struct split *line,
                           char *separator)
{
    text += strspn(text, "#/% ");
    *separator = strchr(text, table->separator) && table->separator != ' ' ? table->separator
                                                                           : tb_separator_of(text);
    split(line, text, *separator);
    if (*separator == ' ')
        join_units(&line->row);
    return text;
}

static void keep_heading(const struct tb_point_table *table, char *text, struct tb_text_row *row)
{
    struct split line;
    char separator;
    text = split_heading(table, text, &line, &separator);
    tb_split_row(text, separator, row);
    if (separator == ' ')
        join_units(row);
}

static void find_header(struct tb_point_table *table, const struct head *head)
{
    struct split line;
    char separator, *header = NULL, *units = NULL;
    bool named = false, header_is_comment = false;
    int i = 0;
    for (; i < head->count; i++) {
        bool comment = tb_is_comment(head->lines[i]);
        split(&line, head->lines[i], table->separator);
        if (!comment && is_point(table, &line, named && !header_is_comment))
            break;
        split_heading(table, head->lines[i], &line, &separator);
        if (line.numbers > 0 || line.row.count < 2 || (comment && named && !header_is_comment))
            continue;
        /* Words parted by spaces are a sentence, unless there is one for each column. */
        bool fits = line.row.count == table->width;
        bool names = tb_names_an_axis(&line.row) && (fits || separator != ' ' || !comment);
        if (named && !header_is_comment && !units &&
            (!names || tb_find_in_any_case(line.text, "degree"))) {
            units = fits ? head->lines[i] : NULL;
        } else if (names || (fits && !comment && !named && separator == table->separator)) {
            header = head->lines[i];
            header_is_comment = comment;
            named = names;
            units = NULL;
        }
    }
    table->first_line = i + 1;
    if (header)
        keep_heading(table, header, &table->header);
    if (units)
        keep_heading(table, units, &table->units);
}

bool tb_find_point_table(const struct tb_raster *raster, struct tb_point_table *table,
                         struct tb_error *err)
{
    struct head head = {0};
    if (!read_head(raster, table, &head, err))
        return false;
    if (!find_typical_row(table, &head))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: is text, and has no rows of x, y and z; a table of points has those "
                       "three numbers on each line",
                       raster->path.text);
    find_header(table, &head);
    return true;
}
