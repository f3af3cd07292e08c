/* text.h: building, parsing and matching strings. */
#ifndef TB_TEXT_H
#define TB_TEXT_H

#include "base/error.h"

#include <stdarg.h>

/* A string that grows. Start from {0}. Running out of memory sets `failed` and keeps the rest. */
struct tb_text {
    char *data; /* NULL until something is added */
    size_t length, capacity;
    bool failed;
};

void tb_text_add(struct tb_text *text, const char *format, ...) TB_PRINTF(2, 3);
void tb_text_add_list(struct tb_text *text, const char *format, va_list arguments) TB_PRINTF(2, 0);
void tb_text_free(struct tb_text *text);

/* A short string held by value, for names and parts of messages. Longer text is cut. */
struct tb_phrase {
    char text[512];
};

struct tb_phrase tb_phrase(const char *format, ...) TB_PRINTF(1, 2);

/* The first `length` bytes, less the white space at either end. */
struct tb_phrase tb_trimmed(const char *text, size_t length);

/* The length of the UTF-8 byte-order mark that Notepad and Excel put first: 3, or 0 for none. */
size_t tb_byte_order_mark(const char *text);

/* Lists of names end with NULL. */

/* The position of name, whatever its letter case, or -1. */
int tb_name_index(const char *const *names, const char *name);

/* "a, b or c" */
struct tb_phrase tb_names_phrase(const char *const *names);

/* The name that a mistyped one most resembles, or NULL when none is close. */
const char *tb_nearest_name(const char *const *names, const char *typed);

/* "; did you mean PREFIXname?", or nothing when no name is close. */
struct tb_phrase tb_suggestion(const char *const *names, const char *typed, const char *prefix);

/* Reads exactly count finite numbers, with one of `separators` between each two. */
bool tb_parse_numbers(const char *text, const char *separators, int count, double *values);

/* With as few digits as read back the same. */
struct tb_phrase tb_number_text(double value);

bool tb_ends_with(const char *text, const char *suffix); /* whatever the letter case */
bool tb_ends_with_any(const char *text, const char *const *suffixes, size_t count);

#endif
