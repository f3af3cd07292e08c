#include "base/text.h"

#include "base/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void tb_text_add_list(struct tb_text *text, const char *format, va_list arguments)
{
    va_list measuring;
    va_copy(measuring, arguments);
    int added = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);

    struct tb_error ignored;
    struct tb_buffer buffer = {text->data, text->capacity};
    if (added < 0 || !tb_reserve(&buffer, text->length + added + 1, &ignored)) {
        text->failed = true;
        return;
    }
    text->data = buffer.data;
    text->capacity = buffer.capacity;
    text->length += vsnprintf(text->data + text->length, added + 1, format, arguments);
}

void tb_text_add(struct tb_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tb_text_add_list(text, format, arguments);
    va_end(arguments);
}

void tb_text_free(struct tb_text *text)
{
    free(text->data);
    *text = (struct tb_text){0};
}

struct tb_phrase tb_phrase(const char *format, ...)
{
    struct tb_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct tb_phrase tb_trimmed(const char *text, size_t length)
{
    while (length > 0 && isspace((unsigned char)*text))
        text++, length--;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return tb_phrase("%.*s", (int)length, text);
}

size_t tb_byte_order_mark(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

int tb_name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], name) == 0)
            return i;
    return -1;
}

struct tb_phrase tb_names_phrase(const char *const *names)
{
    struct tb_phrase all = {""};
    for (int i = 0; names[i]; i++) {
        const char *before = i == 0 ? "" : names[i + 1] ? ", " : " or ";
        all = tb_phrase("%s%s%s", all.text, before, names[i]);
    }
    return all;
}

enum { LONGEST_NAME = 63 };

/* Levenshtein's distance. */
static int edits_between(const char *name, const char *typed)
{
    int length = (int)strnlen(typed, LONGEST_NAME);
    int row[LONGEST_NAME + 1] = {0};
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *name; name++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)*name) != tolower((unsigned char)typed[j - 1]);
            int best = TB_MIN(diagonal + differs, TB_MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

const char *tb_nearest_name(const char *const *names, const char *typed)
{
    const char *nearest = NULL;
    int fewest = TB_MAX(2, (int)strlen(typed) / 3) + 1;
    for (int i = 0; names[i]; i++) {
        int edits = edits_between(names[i], typed);
        if (strlen(typed) >= 3 && (strstr(names[i], typed) || strstr(typed, names[i])))
            edits = TB_MIN(edits, 2);
        if (edits < fewest) {
            fewest = edits;
            nearest = names[i];
        }
    }
    return nearest;
}

struct tb_phrase tb_suggestion(const char *const *names, const char *typed, const char *prefix)
{
    const char *nearest = tb_nearest_name(names, typed);
    return nearest ? tb_phrase("; did you mean %s%s?", prefix, nearest) : (struct tb_phrase){""};
}

bool tb_parse_numbers(const char *text, const char *separators, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        /* Cut first: strtod would read the "0x16" of a size as one hexadecimal number. */
        int length = (int)strcspn(text, separators);
        struct tb_phrase word = tb_phrase("%.*s", length, text);
        char *end;
        values[i] = strtod(word.text, &end);
        if (end == word.text || end[strspn(end, " ")] || !isfinite(values[i]))
            return false;
        if ((text[length] == '\0') != (i == count - 1))
            return false;
        text += length + 1;
    }
    return true;
}

struct tb_phrase tb_number_text(double value)
{
    struct tb_phrase shorter = tb_phrase("%.15g", value);
    return strtod(shorter.text, NULL) == value ? shorter : tb_phrase("%.17g", value);
}

bool tb_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcasecmp(text + length - tail, suffix) == 0;
}

bool tb_ends_with_any(const char *text, const char *const *suffixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tb_ends_with(text, suffixes[i]))
            return true;
    return false;
}
