#include "source/ascii_grid.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16, LONGEST_WORD = 63, HEADER_SIZE = 1024 };

struct scan {
    const struct tb_raster *raster;
    char word[LONGEST_WORD + 1];
    size_t length, line;
    size_t header_line; /* the last that began with a keyword */
    uint64_t values;
};

static bool is_number(const char *word)
{
    return !word[strspn(word, "0123456789.,+-eE")] && strpbrk(word, "0123456789");
}

/* The first word may follow a byte-order mark. */
static bool is_keyword(const char *word)
{
    static const char *const parts[] = {"cols", "rows", "llc",    "cellsize",
                                        "dx",   "dy",   "nodata", ":"};
    bool found = false;
    for (size_t i = 0; i < TB_COUNT(parts); i++)
        found |= strcasestr(word, parts[i]) != NULL;
    return found;
}

static bool take_word(struct scan *scan, struct tb_error *err)
{
    static const char *const voids[] = {"nan", "-nan", "inf", "-inf", "null", NULL};
    const char *word = scan->word, *path = scan->raster->path.text;
    scan->word[scan->length] = 0;
    scan->length = 0;
    bool number = is_number(word), is_void = !number && tb_name_index(voids, word) >= 0;
    if (scan->values == 0 && !number && is_keyword(word))
        scan->header_line = scan->line;
    if (scan->line == scan->header_line)
        return true;
    scan->values++;
    if (number && strchr(word, ',') == strrchr(word, ','))
        return true;
    if (is_void && scan->raster->cell == TB_CELL_F32)
        return true;
    return tb_fail(
        err, TB_BAD_INPUT, "%s: line %zu: \"%s\" is not a number; %s", path, scan->line, word,
        strpbrk(word, ",;") ? "put spaces between the values"
                            : "write a void as a number, which the header or --nodata declares");
}

static bool check_values(const struct tb_raster *raster, const struct tb_file *file,
                         struct tb_error *err)
{
    struct scan scan = {raster, .line = 1};
    unsigned char *text = tb_alloc(CHUNK, 1, err), previous = 0;
    bool ok = text != NULL;
    for (uint64_t at = 0; ok && at < file->size; at += CHUNK) {
        size_t size = TB_MIN(file->size - at, CHUNK);
        ok = tb_file_read(file, at, text, size, err);
        for (size_t i = 0; ok && i < size; previous = text[i++]) {
            if (text[i] > ' ' && scan.length < LONGEST_WORD)
                scan.word[scan.length++] = (char)text[i];
            else if (text[i] <= ' ' && scan.length > 0)
                ok = take_word(&scan, err);
            scan.line += text[i] == '\r' || (text[i] == '\n' && previous != '\r');
        }
    }
    ok = ok && (scan.length == 0 || take_word(&scan, err));
    free(text);
    uint64_t promised = (uint64_t)raster->width * raster->height;
    return ok &&
           (scan.values == promised ||
            tb_fail(err, TB_BAD_INPUT, "%s: has %ju values, and its header promises %d x %d; %s",
                    raster->path.text, (uintmax_t)scan.values, raster->width, raster->height,
                    scan.values < promised ? "it is truncated, or ncols or nrows is wrong"
                                           : "mend ncols or nrows"));
}

bool tb_ascii_grid_check(const struct tb_raster *raster, struct tb_error *err)
{
    static const char *const formats[] = {"AAIGrid", "GRASSASCIIGrid", NULL};
    if (tb_name_index(formats, raster->format) < 0)
        return true;
    struct tb_file file = {0};
    char head[HEADER_SIZE + 1] = {0};
    bool ok = tb_file_open(&file, raster->path.text, err) &&
              tb_file_read(&file, 0, head, TB_MIN(file.size, HEADER_SIZE), err);
    bool is_archive = !strcasestr(head, "cols");
    ok = ok && (is_archive || check_values(raster, &file, err));
    tb_file_close(&file);
    return ok;
}
