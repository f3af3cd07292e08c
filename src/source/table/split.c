#include "source/table/split.h"

#include "base/os/files.h"
#include "base/text.h"
#include "source/read/not_a_raster.h"

#include <stdlib.h>
#include <string.h>

char *tb_load_text(const char *path, size_t limit, struct tb_error *err)
{
    size_t size;
    char *text = tb_load_file(path, limit, &size, err);
    if (!text || !tb_check_is_text(path, text, size, err)) {
        free(text);
        return NULL;
    }
    size_t mark = tb_byte_order_mark(text);
    return memmove(text, text + mark, size + 1 - mark);
}

/* The end of the line, which is further on if a quoted cell has line breaks in it. A quote that
 * does not both open and close a cell is an inch or a ditto mark. */
static char *end_of_row(char *line)
{
    enum { LONGEST_CELL = 1000 };
    static const char separators[] = ",;\t|";
    char *end = line + strcspn(line, "\r\n");
    for (char *open = memchr(line, '"', end - line), *close; open;
         open = memchr(close + 1, '"', end - close - 1)) {
        for (close = open + 1;
             *close && close < open + LONGEST_CELL && (*close != '"' || close[1] == '"');)
            close += *close == '"' ? 2 : 1;
        bool is_cell = *close == '"' && (open == line || strchr(separators, open[-1])) &&
                       open + 1 != end && !strchr(separators, close[-1]) &&
                       strchr(",;\t|\r\n", close[1]);
        if (close >= end && !is_cell)
            break;
        for (; end < close; end += strcspn(end, "\r\n"))
            *end = ' ';
    }
    return end;
}

char *tb_next_line(char **text)
{
    char *line = *text, *end = end_of_row(line);
    if (!*line)
        return NULL;
    *text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    end -= end > line && end[-1] == '\x1a'; /* DOS's end of file */
    *end = 0;
    return line;
}

bool tb_is_error_cell(const char *text)
{
    if (text[0] != '#')
        return false;
    size_t code = 1 + strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return (code > 1 && (text[code] == '!' || text[code] == '?')) || strncmp(text, "#N/A", 4) == 0;
}

bool tb_is_comment(const char *line)
{
    line += strspn(line, " \t");
    return line[0] == '#' && !tb_is_error_cell(line);
}

char tb_separator_of(const char *line)
{
    static const char separators[] = ";\t|, ";
    size_t best = sizeof separators - 2;
    bool quoted = false;
    for (line += strspn(line, " \t"); *line; line++) {
        quoted ^= *line == '"';
        const char *found = quoted ? NULL : strchr(separators, *line);
        if (found && (size_t)(found - separators) < best && line[strspn(line, " \t")])
            best = found - separators;
    }
    return separators[best];
}

/* The length of the white space at `text`, or 0. Web pages leave no-break spaces. */
static int padding_at(const char *text, char separator)
{
    return *text == ' ' || (*text == '\t' && separator != '\t') ? 1
           : text[0] == '\xC2' && text[1] == '\xA0'             ? 2
                                                                : 0;
}

char *tb_next_cell(char **line, char separator)
{
    char *from = *line;
    while (from && padding_at(from, separator))
        from += padding_at(from, separator);
    if (!from || (!*from && separator == ' '))
        return NULL;
    char *cell = from, *to = from;
    if (*from == '"') {
        for (from++; *from && (*from != '"' || *++from == '"');)
            *to++ = *from++;
    }
    while (*from && *from != separator && !(*from == '\t' && separator == ' '))
        *to++ = *from++;
    *line = *from ? from + 1 : NULL;
    while (to > cell + 1 &&
           (padding_at(to - 1, separator) == 1 || padding_at(to - 2, separator) == 2))
        to -= to[-1] == '\xA0' ? 2 : 1;
    to -= to == cell + 1 && *cell == ' ';
    bool in_apostrophes = to > cell + 1 && *cell == '\'' && to[-1] == '\'';
    to[-in_apostrophes] = 0;
    return cell + in_apostrophes;
}

void tb_split_row(char *line, char separator, struct tb_text_row *row)
{
    row->count = row->width = 0;
    for (char *cell; row->width < TB_MOST_CELLS && (cell = tb_next_cell(&line, separator));) {
        row->cells[row->width++] = cell;
        row->count = *cell ? row->width : row->count;
    }
}

const char *tb_cell_at(const struct tb_text_row *row, int column)
{
    return column >= 0 && column < row->count ? row->cells[column] : "";
}
