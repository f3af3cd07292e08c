#include "base/json.h"

#include "base/hash.h"
#include "base/os/files.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Parsed JSON can take a hundred times the memory of its text. Only a list of outputs is long. */
enum { LARGEST_FILE = 64 << 20, LARGEST_DOCUMENT = 1 << 20 };

static json_t *parse(const char *text, size_t size, const char *name, struct tb_error *err)
{
    json_error_t failure;
    json_t *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &failure);
    if (value)
        return value;
    enum json_error_code cause = json_error_code(&failure);
    if (failure.line < 0 || cause == json_error_out_of_memory) {
        tb_error_set(err, TB_SYSTEM, "%s: out of memory reading it", name);
        return NULL;
    }
    const char *remedy = cause == json_error_stack_overflow ? "JSON may nest 2048 deep"
                         : cause == json_error_invalid_utf8
                             ? "save it as UTF-8, not as UTF-16 (\"Unicode\") or ANSI"
                             : "JSON takes no comments or trailing commas, and a backslash in a "
                               "path is written \\\\ or /";
    tb_error_set(err, TB_BAD_INPUT, "%s: line %d, column %d: %s; %s", name, failure.line,
                 failure.column, failure.text, remedy);
    return NULL;
}

static json_t *load(const char *path, size_t limit, struct tb_error *err)
{
    size_t size;
    char *text = tb_load_file(path, limit, &size, err);
    if (!text)
        return NULL;
    size_t mark = tb_byte_order_mark(text); /* RFC 8259, 8.1 */
    json_t *value = NULL;
    if (size == mark)
        tb_error_set(err, TB_BAD_INPUT, "%s: the file is empty; it should hold JSON", path);
    else
        value = parse(text + mark, size - mark, path, err);
    free(text);
    return value;
}

json_t *tb_json_load(const char *path, struct tb_error *err)
{
    return load(path, LARGEST_FILE, err);
}

json_t *tb_json_load_document(const char *source, struct tb_error *err)
{
    if (source[0] == '{' || source[0] == '[')
        return parse(source, strlen(source), "the JSON given in place", err);
    return load(source, LARGEST_DOCUMENT, err);
}

/* jansson has one precision for a whole document, so 0.1 would be 0.10000000000000001. This
 * writes each number again with the fewest digits that read back the same. */
static void add_with_short_numbers(struct tb_text *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\"-0123456789");
        if (*text == '"') {
            for (length = 1; text[length] != '"'; length++)
                length += text[length] == '\\';
            length++;
        } else if (length == 0) {
            length = strspn(text, "+-.0123456789eE");
            double value = strtod(text, NULL);
            struct tb_phrase shorter = tb_phrase("%.15g", value);
            if (length > 16 && memchr(text, '.', length) && strtod(shorter.text, NULL) == value) {
                tb_text_add(out, "%s", shorter.text);
                text += length;
                continue;
            }
        }
        tb_text_add(out, "%.*s", (int)length, text);
        text += length;
    }
}

char *tb_json_text(const json_t *value, struct tb_error *err)
{
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_ENCODE_ANY);
    struct tb_text text = {.failed = !dumped};
    add_with_short_numbers(&text, dumped ? dumped : "");
    tb_text_add(&text, "\n");
    free(dumped);
    if (text.failed) {
        tb_text_free(&text);
        tb_error_set(err, TB_SYSTEM, "out of memory writing JSON");
    }
    return text.data;
}

bool tb_json_save(const char *path, const json_t *value, struct tb_error *err)
{
    char *text = tb_json_text(value, err);
    bool ok = text && tb_save_file(path, text, strlen(text), err);
    free(text);
    return ok;
}

void tb_json_save_hint(const char *path, const json_t *value, size_t flags)
{
    struct tb_error ignored;
    char *text = json_dumps(value, flags);
    if (text && tb_make_folders(tb_path_folder(path).text, &ignored))
        tb_replace_file(path, text, strlen(text), &ignored);
    free(text);
}

json_t *tb_json_string(const char *text)
{
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    if (plain) {
        for (char *c = plain; *c; c++)
            *c = *c & 0x80 ? '?' : *c;
        string = json_string(plain);
        free(plain);
    }
    return string;
}

bool tb_json_check_keys(const json_t *object, const char *const *known, const char *where,
                        struct tb_error *err)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        int index = tb_name_index(known, key);
        if (index >= 0 && strcmp(known[index], key) == 0)
            continue;
        struct tb_phrase hint = tb_suggestion(known, key, "");
        if (!hint.text[0])
            hint = tb_phrase("; use %s", tb_names_phrase(known).text);
        return tb_fail(err, TB_BAD_INPUT, "%s: unknown key \"%s\"%s", where, key, hint.text);
    }
    return true;
}

uint64_t tb_hash_json(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    uint64_t hash = text ? tb_hash(text, strlen(text), 0) : 0;
    free(text);
    return hash;
}
