/* numbers.h: numbers as people type them. Either of point and comma may mark decimals, and the
 * other thousands, so 1,900 means nothing until the rest of its file has been seen. */
#ifndef TB_NUMBERS_H
#define TB_NUMBERS_H

#include "source/raster.h"

#include <math.h>

enum tb_decimal_mark { TB_MARK_POINT, TB_MARK_COMMA };

struct tb_number {
    double under[2]; /* its value under each decimal mark; NaN where it has none */
    int decimals[2]; /* the digits after that mark */
    bool integer[2]; /* it then has no decimal mark or exponent */
    bool grouped[2]; /* it then has thousands marks */
};

/* Also takes spaces and apostrophes between thousands, exponents, and a typographic minus. */
bool tb_read_number(const char *cell, struct tb_number *number);

/* `mark` decides only where the number itself does not. */
static inline double tb_number_value(struct tb_number number, int mark)
{
    return number.under[isnan(number.under[mark]) ? !mark : mark];
}

/* Whether a cell that is no number stands for a void: NA, null, nan, a dash, nothing... */
bool tb_is_void_word(const char *cell);

/* How the numbers of one column are written. Start from {0}. */
struct tb_notation {
    int mark;              /* set by tb_settle_notations */
    bool of_heights;       /* which have a plausible size */
    bool among_semicolons; /* as spreadsheets save them where a point marks thousands */
    bool proves[2];        /* some number can be read under that decimal mark alone */
    bool grouped;          /* some number has thousands marks under any reading */
    struct tb_doubt {
        size_t line; /* 0 for none */
        char cell[16];
    } doubts[2];                     /* the first number like 1.900, and the first like 1,900 */
    double largest_doubtful;         /* as a decimal */
    double largest_bare;             /* of those with no mark */
    size_t count;                    /* the rest is of all but the last number */
    double least, last, before_last; /* without their signs */
    int least_decimals, most_decimals, last_decimals;
};

void tb_notation_see(struct tb_notation *notation, const char *cell, struct tb_number number,
                     size_t line);

/* Chooses each column's mark from its own numbers, or else from the other columns'. Refuses a file
 * that leaves doubt, unless --decimal-mark is given. */
bool tb_settle_notations(struct tb_raster *raster, struct tb_notation *columns, int count,
                         struct tb_error *err);

/* Once it is settled: whether any number has thousands marks. */
static inline bool tb_notation_has_thousands(const struct tb_notation *notation)
{
    return notation->grouped || notation->doubts[!notation->mark].line > 0;
}

/* For a file with no last line end: refuses it if the last number has evidently lost digits. */
bool tb_check_last_number(const struct tb_raster *raster, const struct tb_notation *notation,
                          struct tb_error *err);

#endif
