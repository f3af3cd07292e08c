#include "source/read/text.h"

#include "base/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char separator_of(const char *line)
{
    static const char separators[] = "\t;|, ";
    size_t best = sizeof separators - 2;
    bool quoted = false;
    for (; *line; line++) {
        quoted ^= *line == '"';
        const char *found =
            quoted || isdigit((unsigned char)*line) ? NULL : strchr(separators, *line);
        if (found && (size_t)(found - separators) < best)
            best = found - separators;
    }
    return separators[best];
}

/* Ends the cell at *line, with its quotes and outer spaces removed, and moves past it. */
static char *take_cell(char **line, char separator)
{
    char *from = *line + strspn(*line, " "), *cell = from, *to = from;
    bool quoted = false;
    for (; *from && (quoted || *from != separator); from++) {
        if (*from != '"')
            *to++ = *from;
        else if (quoted && from[1] == '"')
            *to++ = *from++;
        else
            quoted = !quoted;
    }
    *line = *from ? from + 1 : NULL;
    while (to > cell && to[-1] == ' ')
        to--;
    *to = 0;
    return cell;
}

bool tb_next_row(char **text, struct tb_text_row *row)
{
    char *line = *text, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return false;
    *text = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    while (end > line && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\x1a'))
        end--;
    *end = 0;
    line += strspn(line, " \t");
    char separator = separator_of(line);
    row->count = 0;
    row->spaced = separator == ' ';
    for (line = *line && *line != '#' ? line : NULL; line && row->count < TB_MOST_CELLS;)
        row->cells[row->count++] = take_cell(&line, separator);
    return true;
}

char *tb_load_text(const char *path, size_t limit, struct tb_error *err)
{
    size_t size;
    char *text = tb_load_file(path, limit, &size, err);
    if (text && strlen(text) < size) {
        tb_error_set(err, TB_BAD_INPUT, "%s: is not plain text, or is UTF-16; save it as UTF-8",
                     path);
        free(text);
        return NULL;
    }
    if (text && strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        memmove(text, text + 3, size - 2);
    return text;
}
