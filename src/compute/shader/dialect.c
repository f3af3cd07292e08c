#include "compute/shader/dialect.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct word {
    const char *glsl, *hlsl, *wgsl, *c, *c_called;
    bool is_type;
} words[] = {
    {"bool", "bool", "bool", "bool", NULL, true},
    {"int", "int", "i32", "int", "(int)", true},
    {"uint", "uint", "u32", "uint32_t", "(uint32_t)", true},
    {"float", "float", "f32", "float", "(float)", true},
    {"vec2", "float2", "vec2<f32>", "TbVec2", "tb_vec2", true},
    {"vec4", "float4", "vec4<f32>", "TbVec4", "tb_vec4", true},
    {"ivec2", "int2", "vec2<i32>", "TbIvec2", "tb_ivec2", true},
    {"floatBitsToUint", "asuint", "bitcast<u32>", NULL, "tb_float_bits", false},
    {"min", "min", "min", NULL, "tb_min", false},
    {"max", "max", "max", NULL, "tb_max", false},
    {"clamp", "clamp", "clamp", NULL, "tb_clamp", false},
};

/* Of a name or a number. */
static int word_length(const char *text)
{
    int length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
           (isdigit((unsigned char)text[0]) &&
            (text[length] == '.' || (text[length - 1] == 'e' && text[length]))))
        length++;
    return length;
}

static const struct word *known_word(const char *text)
{
    size_t length = word_length(text);
    for (size_t i = 0; i < TB_COUNT(words); i++)
        if (strlen(words[i].glsl) == length && memcmp(words[i].glsl, text, length) == 0)
            return &words[i];
    return NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool starts_declaration(const char *text)
{
    const struct word *word = known_word(text);
    const char *after = text + word_length(text);
    return (word ? word->is_type : starts_with(text, "Tb")) && after[0] == ' ' &&
           word_length(after + 1) > 0;
}

/* Adds the name or number that `text` starts with, and gives what follows it. */
static const char *add_word(const struct tb_dialect *dialect, const char *text)
{
    const struct word *word = known_word(text);
    int length = word_length(text);
    struct tb_phrase plain = tb_phrase("%.*s", length, text);
    const char *spelling = plain.text;
    if (word && dialect->language == TB_C)
        spelling = text[length] == '(' ? word->c_called : word->c;
    else if (word && dialect->language != TB_GLSL && dialect->language != TB_GODOT)
        spelling = dialect->language == TB_HLSL ? word->hlsl : word->wgsl;
    bool member = dialect->members && tb_name_index(dialect->members, plain.text) >= 0;
    bool c_float = dialect->language == TB_C && strchr(plain.text, '.');
    tb_text_add(dialect->out, "%s%s%s", member ? "tb_uniforms." : "", spelling, c_float ? "f" : "");
    return text + length;
}

/* "float weight[8]" is "weight: array<f32, 8>". Gives what follows. */
static const char *add_wgsl_declaration(const struct tb_dialect *dialect, const char *type)
{
    const char *name = type + word_length(type) + 1, *rest = name + word_length(name);
    tb_text_add(dialect->out, "%.*s: %s", word_length(name), name, *rest == '[' ? "array<" : "");
    add_word(dialect, type);
    if (*rest != '[')
        return rest;
    tb_text_add(dialect->out, ", %.*s>", word_length(rest + 1), rest + 1);
    return strchr(rest, ']') + 1;
}

/* Adds text up to `end`. In WGSL, `keyword` goes before each declaration. */
static void add_code(const struct tb_dialect *dialect, const char *text, const char *end,
                     const char *keyword)
{
    bool wgsl = dialect->language == TB_WGSL;
    while (text < end && !starts_with(text, "//")) {
        if (wgsl && starts_declaration(text)) {
            tb_text_add(dialect->out, "%s", keyword);
            text = add_wgsl_declaration(dialect, text);
        } else if (word_length(text) > 0) {
            text = add_word(dialect, text);
        } else {
            tb_text_add(dialect->out, "%c",
                        wgsl && dialect->in_struct && *text == ';' ? ',' : *text);
            text++;
        }
    }
    tb_text_add(dialect->out, "%.*s", (int)(end - text), text);
}

static void add_wgsl_function(const struct tb_dialect *dialect, const char *line)
{
    tb_text_add(dialect->out, "fn ");
    add_code(dialect, line + word_length(line) + 1, strrchr(line, '{'), "");
    tb_text_add(dialect->out, "-> ");
    add_word(dialect, line);
    tb_text_add(dialect->out, " {");
}

void tb_dialect_line(struct tb_dialect *dialect, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    enum tb_language language = dialect->language;
    bool opens_function = starts_declaration(line), opens_struct = starts_with(line, "struct ");
    bool is_constant = starts_with(line, "const ");
    dialect->in_struct = opens_struct || (dialect->in_struct && line[0] != '}');
    if (opens_struct && language == TB_C) {
        const char *name = strchr(line, ' ') + 1;
        int length = word_length(name);
        tb_text_add(dialect->out, "typedef struct %.*s %.*s;\n", length, name, length, name);
    }
    if (opens_function && language == TB_C)
        tb_text_add(dialect->out, "static inline ");
    if (is_constant && (language == TB_C || language == TB_HLSL))
        tb_text_add(dialect->out, "static ");
    if (opens_function && language == TB_WGSL)
        add_wgsl_function(dialect, line);
    else
        add_code(dialect, line, line + strlen(line),
                 dialect->in_struct || is_constant ? "" : "var ");
    tb_text_add(dialect->out, "\n");
}
