#include "source/table/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 340, EXACT_DIGITS = 15 };
enum { DEEPEST_FEET = 37000 }; /* no height or depth is larger, even in feet */

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* The length of a thousands mark at `text`, or 0. */
static size_t grouping_at(const char *text, int mark)
{
    /* No-break, narrow and thin spaces, and a typographic apostrophe. */
    static const char *const wide[] = {"\u00A0", "\u202F", "\u2009", "\u2019"};
    if (*text == ",."[mark] || *text == ' ' || *text == '\'')
        return 1;
    for (size_t i = 0; (uint8_t)*text > 127 && i < TB_COUNT(wide); i++)
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return 0;
}

struct digits {
    char text[MOST_DIGITS + 16];
    int count;
    uint64_t value; /* if they are few */
};

static int take_digits(const char **text, struct digits *digits)
{
    int before = digits->count;
    for (; is_digit(**text) && digits->count < MOST_DIGITS; ++*text) {
        digits->text[digits->count++] = **text;
        digits->value = digits->value * 10 + (**text - '0');
    }
    return digits->count - before;
}

/* Groups are of three digits, or of two before the last, as in India. */
static bool take_whole_part(const char **text, int mark, struct digits *digits)
{
    int group = take_digits(text, digits);
    if (!grouping_at(*text, mark))
        return true;
    if (group < 1 || group > 3 || digits->text[0] == '0')
        return false;
    for (size_t length; (length = grouping_at(*text, mark));) {
        *text += length;
        group = take_digits(text, digits);
        if (group < 2 || group > 3)
            return false;
    }
    return group == 3 && (**text | ' ') != 'e';
}

static double read_under(const char *text, int mark, struct tb_number *number)
{
    static const double tens[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *start = text;
    int *decimals = &number->decimals[mark];
    struct digits digits;
    digits.count = *decimals = 0;
    digits.value = 0;
    bool is_whole = take_whole_part(&text, mark, &digits);
    number->grouped[mark] = text - start > digits.count;
    number->integer[mark] = !*text;
    if (!is_whole)
        return NAN;
    if (*text == ".,"[mark]) {
        text++;
        *decimals = take_digits(&text, &digits);
    }
    long exponent = 0;
    if (*text && strchr("eEdD", *text) && is_digit(text[1 + (text[1] == '-' || text[1] == '+')]))
        exponent = strtol(text + 1, (char **)&text, 10);
    if (*text || digits.count == 0)
        return NAN;
    if (exponent == 0 && digits.count <= EXACT_DIGITS)
        return (double)digits.value / tens[*decimals];
    snprintf(digits.text + digits.count, sizeof digits.text - digits.count, "e%ld",
             TB_CLAMP(exponent, -9999, 9999) - *decimals);
    return strtod(digits.text, NULL);
}

bool tb_read_number(const char *cell, struct tb_number *number)
{
    size_t minus = *cell == '-' ? 1 : strncmp(cell, "\u2212", 3) == 0 ? 3 : 0;
    cell += minus + (*cell == '+');
    for (int mark = 0; mark < 2; mark++)
        number->under[mark] = read_under(cell, mark, number) * (minus ? -1 : 1);
    return !isnan(tb_number_value(*number, TB_MARK_POINT));
}

bool tb_is_void_word(const char *cell)
{
    static const char *const words[] = {
        "",          "NA",        "N/A",     "#N/A", "<NA>", "null", "none", "nodata",
        "no data",   "-",         "--",      "nan",  "inf",  "-nan", "-inf", "infinity",
        "-infinity", "-nan(ind)", "1.#QNAN", "+inf", "+nan", "\\N",  NULL,
    };
    return tb_name_index(words, cell) >= 0;
}

void tb_notation_see(struct tb_notation *notation, const char *cell, struct tb_number number,
                     size_t line)
{
    int mark = isnan(number.under[0]) || fabs(number.under[1]) < fabs(number.under[0]);
    double value = number.under[mark];
    notation->grouped |= number.grouped[mark];
    if (isnan(number.under[!mark])) {
        notation->proves[mark] = true;
    } else if (value == number.under[!mark]) {
        /* Below zero, only what is no usual fill counts. */
        notation->largest_bare = fmax(notation->largest_bare, value > -999 ? fabs(value) : 0);
    } else {
        notation->largest_doubtful = fmax(notation->largest_doubtful, fabs(value));
        if (notation->doubts[mark].line == 0) {
            notation->doubts[mark].line = line;
            snprintf(notation->doubts[mark].cell, sizeof notation->doubts[mark].cell, "%s", cell);
        }
    }
    bool first = notation->count++ <= 1;
    notation->least = first ? notation->last : fmin(notation->least, notation->last);
    notation->least_decimals =
        first ? notation->last_decimals : TB_MIN(notation->least_decimals, notation->last_decimals);
    notation->most_decimals = TB_MAX(notation->most_decimals, notation->last_decimals);
    notation->before_last = notation->last;
    notation->last = fabs(value);
    notation->last_decimals = number.decimals[mark];
}

/* The one mark that is proved, or TB_UNSET. */
static int proved(const bool proves[2])
{
    return proves[0] != proves[1] ? proves[1] : TB_UNSET;
}

static bool too_large_for_thousands(const struct tb_notation *column)
{
    return column->of_heights && column->largest_doubtful * 1000 > DEEPEST_FEET;
}

/* What the sizes of a column's numbers say: 312,125 is no height, and 998 goes on to 1,002. */
static int mark_by_size(const struct tb_notation *column)
{
    int written = column->doubts[TB_MARK_COMMA].line > 0;
    if (!column->doubts[written].line || column->doubts[!written].line)
        return TB_UNSET;
    if (too_large_for_thousands(column))
        return written;
    bool passes_1000 =
        column->largest_bare >= 100 && column->largest_bare < 1000 && column->largest_doubtful < 10;
    return passes_1000 ? !written : TB_UNSET;
}

static int choose_mark(const struct tb_notation *column, const bool file_proves[2],
                       const bool sizes_prove[2])
{
    bool has_commas = column->doubts[TB_MARK_COMMA].line > 0;
    if (!has_commas && (!column->doubts[TB_MARK_POINT].line || too_large_for_thousands(column)))
        return TB_MARK_POINT;
    if (proved(column->proves) != TB_UNSET)
        return proved(column->proves);
    int mark = proved(file_proves[0] || file_proves[1] ? file_proves : sizes_prove);
    bool doubts_points =
        column->among_semicolons && column->of_heights && column->largest_bare == 0;
    if (!has_commas)
        return mark == TB_UNSET && !doubts_points ? TB_MARK_POINT : mark;
    return mark == TB_MARK_POINT && too_large_for_thousands(column) ? TB_UNSET : mark;
}

bool tb_settle_notations(struct tb_raster *raster, struct tb_notation *columns, int count,
                         struct tb_error *err)
{
    bool file_proves[2] = {0}, sizes_prove[2] = {0}, noted = raster->request.quiet;
    for (int i = 0; i < count; i++)
        for (int mark = 0; mark < 2; mark++) {
            file_proves[mark] |= columns[i].proves[mark];
            sizes_prove[mark] |= mark_by_size(&columns[i]) == mark;
        }
    int stated = TB_MAX(raster->request.raw.decimal_mark, 0) - 1;
    for (struct tb_notation *column = columns; column < columns + count; column++) {
        column->mark = stated >= 0 ? stated : choose_mark(column, file_proves, sizes_prove);
        bool is_comma =
            column->mark == TB_UNSET ? column->doubts[TB_MARK_COMMA].line > 0 : !column->mark;
        const struct tb_doubt *doubt = &column->doubts[is_comma];
        struct tb_number number;
        if (!doubt->line || !tb_read_number(doubt->cell, &number))
            continue;
        if (column->mark == TB_UNSET)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: line %zu: \"%s\" is %g with --decimal-mark point and %g with "
                           "--decimal-mark comma, and nothing in the file settles whether its %s "
                           "marks thousands; give one of those",
                           raster->path.text, doubt->line, doubt->cell, number.under[0],
                           number.under[1], is_comma ? "comma" : "point");
        if (stated < 0 && !noted)
            tb_note(raster->run, "thousands-mark",
                    "%s: line %zu: \"%s\" was read as %g, to agree with the other numbers; "
                    "--decimal-mark says otherwise",
                    raster->path.text, doubt->line, doubt->cell, number.under[column->mark]);
        noted = true;
    }
    return true;
}

bool tb_check_last_number(const struct tb_raster *raster, const struct tb_notation *notation,
                          struct tb_error *err)
{
    enum { ENOUGH_TO_JUDGE = 16 };
    bool lost_decimals = notation->least_decimals == notation->most_decimals &&
                         notation->last_decimals < notation->least_decimals &&
                         notation->last < 2 * notation->before_last;
    bool lost_size = notation->of_heights && notation->last_decimals == 0 &&
                     notation->last < fmin(notation->least, notation->before_last / 5);
    return notation->count <= ENOUGH_TO_JUDGE || notation->last == 0 ||
           !(lost_decimals || lost_size) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: truncated: it stops in its last number, which has fewer digits than all "
                   "the others; if that is whole, add a line end after it",
                   raster->path.text);
}
