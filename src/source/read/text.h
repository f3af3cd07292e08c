/* text.h: tables as people and spreadsheets save them. */
#ifndef TB_READ_TEXT_H
#define TB_READ_TEXT_H

#include "base/error.h"

enum { TB_MOST_CELLS = 32 };

struct tb_text_row {
    char *cells[TB_MOST_CELLS];
    int count;   /* 0 for an empty line or a # comment */
    bool spaced; /* nothing but spaces stood between its cells */
};

/* Splits the line at *text in place, and moves past it. False at the end. Cells are parted by
 * tabs, semicolons, bars, commas or spaces: the first of these that the line has outside quotes. */
bool tb_next_row(char **text, struct tb_text_row *row);

/* A whole file, with no byte-order mark, to be freed. */
char *tb_load_text(const char *path, size_t limit, struct tb_error *err);

#endif
