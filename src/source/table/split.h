/* split.h: tables as people and spreadsheets save them. Text is split in place. */
#ifndef TB_SPLIT_H
#define TB_SPLIT_H

#include "base/error.h"

enum { TB_MOST_CELLS = 64 };

struct tb_text_row {
    char *cells[TB_MOST_CELLS]; /* those past `count` are not set */
    int count;                  /* up to the last that is not empty */
    int width;                  /* with the empty ones after it */
};

/* A whole file, with no byte-order mark, to be freed. */
char *tb_load_text(const char *path, size_t limit, struct tb_error *err);

/* Ends the line at *text and moves past it. NULL at the end. A break in a quoted cell is a space.
 */
char *tb_next_line(char **text);

/* Whether text starts with a spreadsheet's #N/A, #DIV/0! or the like. */
bool tb_is_error_cell(const char *text);

/* Any other line that starts with #. */
bool tb_is_comment(const char *line);

/* The first of semicolon, tab, bar and comma that the line has outside quotes; or a space, which
 * stands for any run of spaces and tabs. */
char tb_separator_of(const char *line);

/* Ends the cell at *line, less its quotes and outer spaces, and moves past it. NULL at the end. */
char *tb_next_cell(char **line, char separator);

void tb_split_row(char *line, char separator, struct tb_text_row *row);

/* Empty for a column that the row does not reach. */
const char *tb_cell_at(const struct tb_text_row *row, int column);

#endif
