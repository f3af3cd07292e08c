#include "compute/shader/shader.h"

#include "base/hash.h"
#include "compute/shader/dialect.h"
#include "compute/shader/values.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *const tb_language_names[] = {"glsl", "hlsl", "wgsl", "godot", "c", NULL};

/* Besides code, it has lines "@if PART" ... "@end", and "@custom" where those fields go. */
static const char decoder[] = {
#include "compute/shader/decoder.glsl.h"
    0};
static const char c_prelude[] = {
#include "compute/shader/prelude.h.h"
    0};

struct shader_writer {
    struct tb_dialect dialect;
    struct tb_shader_values values;
    bool has[TB_PART_CUSTOM + 1];
    const char *names[32 + TB_MAX_FIELDS];
};

static struct tb_phrase literal(const struct tb_shader_value *value, int index)
{
    if (value->whole)
        return tb_phrase("%d", (int)value->numbers[index]);
    struct tb_phrase digits = tb_phrase("%.9g", (float)value->numbers[index]);
    int mantissa = (int)strcspn(digits.text, "e");
    return strchr(digits.text, '.')
               ? digits
               : tb_phrase("%.*s.0%s", mantissa, digits.text, digits.text + mantissa);
}

static void add_constants(struct shader_writer *writer)
{
    for (int i = 0; i < writer->values.count; i++) {
        const struct tb_shader_value *value = &writer->values.items[i];
        const char *type = tb_shader_value_type(value);
        struct tb_phrase numbers = literal(value, 0);
        for (int n = 1; n < value->count; n++)
            numbers = tb_phrase("%s, %s", numbers.text, literal(value, n).text);
        if (value->count > 1)
            numbers = writer->dialect.language == TB_C ? tb_phrase("{%s}", numbers.text)
                                                       : tb_phrase("%s(%s)", type, numbers.text);
        if (writer->has[value->part])
            tb_dialect_line(&writer->dialect, "const %s %s = %s;", type, value->name, numbers.text);
    }
}

static void declare_all(struct shader_writer *writer, const char *before)
{
    for (int i = 0; i < writer->values.count; i++) {
        const struct tb_shader_value *value = &writer->values.items[i];
        if (!writer->has[value->part])
            continue;
        tb_dialect_line(&writer->dialect, "%s%s %s;", before, tb_shader_value_type(value),
                        value->name);
        writer->names[i] = value->name;
    }
}

static void add_uniforms(struct shader_writer *writer)
{
    struct tb_text *out = writer->dialect.out;
    switch (writer->dialect.language) {
    case TB_GLSL:
        tb_text_add(out, "#ifdef VULKAN\n#ifndef TB_BINDING\n#define TB_BINDING binding = 0\n"
                         "#endif\nlayout(std140, TB_BINDING) uniform TbUniforms {\n");
        declare_all(writer, "    ");
        tb_text_add(out, "};\n#else\n");
        declare_all(writer, "uniform ");
        tb_text_add(out, "#endif\n");
        break;
    case TB_GODOT:
        declare_all(writer, "uniform ");
        break;
    case TB_HLSL:
        tb_text_add(out, "cbuffer TbUniforms {\n");
        declare_all(writer, "    ");
        tb_text_add(out, "};\n");
        break;
    case TB_WGSL:
    case TB_C:
        tb_dialect_line(&writer->dialect, "struct TbUniforms {");
        declare_all(writer, "    ");
        tb_dialect_line(&writer->dialect, "};");
        tb_text_add(out, writer->dialect.language == TB_C
                             ? "extern TbUniforms tb_uniforms; // define it in one file\n"
                             : "@group(0) @binding(0) var<uniform> tb_uniforms: TbUniforms;\n");
        writer->dialect.members = writer->names;
        break;
    }
}

static void add_custom_fields(struct shader_writer *writer, bool as_members)
{
    for (int i = 0; writer->has[TB_PART_CUSTOM] && i < writer->values.count; i++) {
        const char *name = writer->values.items[i].name;
        if (writer->values.items[i].part != TB_PART_CUSTOM)
            continue;
        struct tb_phrase member =
            tb_phrase("%.*s", (int)(strlen(name) - strlen("tb__field")), name + strlen("tb_"));
        if (as_members)
            tb_dialect_line(&writer->dialect, "    uint %s;", member.text);
        else
            tb_dialect_line(&writer->dialect, "    control.%s = tb_bits(word, %s);", member.text,
                            name);
    }
}

static void add_decoder(struct shader_writer *writer)
{
    bool wanted = true;
    for (const char *at = decoder; *at; at = strchr(at, '\n') + 1) {
        struct tb_phrase line = tb_phrase("%.*s", (int)strcspn(at, "\n"), at);
        if (strstr(line.text, "@if"))
            wanted = writer->has[strstr(line.text, "table") ? TB_PART_TABLE : TB_PART_ATLAS];
        else if (strstr(line.text, "@end"))
            wanted = true;
        else if (strstr(line.text, "@custom"))
            add_custom_fields(writer, strstr(line.text, "members"));
        else if (wanted)
            tb_dialect_line(&writer->dialect, "%s", line.text);
    }
}

static void add_body(struct shader_writer *writer, bool uniforms)
{
    struct tb_text *out = writer->dialect.out;
    if (writer->dialect.language == TB_GLSL)
        tb_text_add(out, "#ifdef GL_ES\nprecision highp float;\nprecision highp int;\n#endif\n\n");
    if (writer->dialect.language == TB_C)
        tb_text_add(out, "%s", c_prelude);
    if (uniforms)
        add_uniforms(writer);
    else
        add_constants(writer);
    tb_text_add(out, "\n");
    add_decoder(writer);
}

/* Only the same code is skipped as already included. Another terrain's would decode wrongly under
 * these names, so that is an error. Godot has had #error only since 4.4; the names clash there. */
static void add_guard(struct tb_text *out, enum tb_language language, const char *body)
{
    unsigned id = (unsigned)tb_hash(body, strlen(body), 0);
    tb_text_add(out, "#ifndef TB_DECODER_%08X\n#define TB_DECODER_%08X\n", id, id);
    if (language != TB_GODOT)
        tb_text_add(out, "#ifdef TB_DECODER\n#error Another decoder has these names: write one of "
                         "them with terrabake shader --prefix NAME\n#endif\n");
    tb_text_add(out, "#define TB_DECODER\n\n");
}

bool tb_shader_write(struct tb_text *out, const struct tb_shader_terrain *terrain,
                     enum tb_language language, bool uniforms, struct tb_error *err)
{
    struct tb_text body = {0};
    struct shader_writer writer = {
        .dialect = {.out = &body, .language = language},
        .has = {[TB_PART_ALWAYS] = true,
                [TB_PART_TABLE] = uniforms || terrain->layout->scale_table,
                [TB_PART_ATLAS] = uniforms || terrain->block > 0,
                [TB_PART_CUSTOM] = !uniforms}};
    tb_shader_values(&writer.values, terrain);
    add_body(&writer, uniforms);
    tb_text_add(out, TB_SHADER_BANNER " It decodes %s.\n\n",
                uniforms ? "any terrain, given its uniforms" : "one terrain's layout and atlas");
    out->failed |= body.failed;
    if (!body.failed && language != TB_WGSL)
        add_guard(out, language, body.data);
    if (!body.failed)
        tb_text_add(out, "%s%s", body.data, language != TB_WGSL ? "\n#endif\n" : "");
    tb_text_free(&body);
    return !out->failed || tb_fail(err, TB_SYSTEM, "out of memory writing a shader");
}

void tb_shader_rename(struct tb_text *out, const char *text, const char *prefix)
{
    for (const char *at = text; *at; at++) {
        bool starts = at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        if (!starts || strncasecmp(at, "tb", 2) != 0) {
            tb_text_add(out, "%c", *at);
            continue;
        }
        for (int i = 0; prefix[i]; i++)
            tb_text_add(out, "%c",
                        isupper((unsigned char)at[i > 0]) ? toupper(prefix[i]) : prefix[i]);
        at++;
    }
}
