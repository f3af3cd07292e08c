#include "cli/command.h"
#include "stage/atlas/shader_terrain.h"
#include "stage/control/control.h"
#include "store/lone_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct shader_options {
    int language;
    bool uniforms, overwrite;
    const char *output, *prefix;
};

#define AT(field) offsetof(struct shader_options, field)
static const struct tb_option shader_options[] = {
    {.name = "lang",
     .kind = TB_OPT_CHOICE,
     .at = AT(language),
     .choices = tb_language_names,
     .help = "The language to write (default: the one that -o's ending names, or glsl)"},
    {.name = "uniforms",
     .kind = TB_OPT_FLAG,
     .at = AT(uniforms),
     .help = "Write a decoder that suits any terrain, and print the values to set for this one"},
    {.name = "prefix",
     .kind = TB_OPT_TEXT,
     .at = AT(prefix),
     .value = "NAME",
     .fallback = "tb",
     .help = "Start every name with this, so that two terrains' decoders can be included together"},
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .at = AT(output),
     .path = TB_PATH,
     .value = "FILE",
     .help = "The file to write (default: standard output)"},
    {.name = "overwrite",
     .kind = TB_OPT_FLAG,
     .at = AT(overwrite),
     .idle = "there is no -o to replace",
     .help = "Replace a file that terrabake did not write"},
    {0},
};

static const struct tb_option_group shader_group = {.title = "Shader", .options = shader_options};

static enum tb_language language_of(const struct shader_options *options)
{
    static const struct {
        const char *ending;
        enum tb_language language;
    } endings[] = {{".hlsl", TB_HLSL}, {".hlsli", TB_HLSL},        {".cginc", TB_HLSL},
                   {".ush", TB_HLSL},  {".wgsl", TB_WGSL},         {".gdshader", TB_GODOT},
                   {".h", TB_C},       {".gdshaderinc", TB_GODOT}, {".c", TB_C}};
    if (options->language != TB_UNSET)
        return options->language;
    for (size_t i = 0; options->output && i < TB_COUNT(endings); i++)
        if (tb_ends_with(options->output, endings[i].ending))
            return endings[i].language;
    return TB_GLSL;
}

static bool save(struct tb_run *run, const struct shader_options *options,
                 const struct tb_text *source, struct tb_error *err)
{
    const char *path = options->output;
    run->overwrite = options->overwrite;
    tb_run_used(run, "overwrite");
    if (!tb_save_lone_file(run, path, TB_SHADER_BANNER, source->data, source->length, err))
        return false;
    tb_say(run, "Wrote %s", path);
    return true;
}

/* As comments, so that what is printed after a decoder still compiles. */
static void say_uniforms(struct tb_run *run, json_t *uniforms, const char *prefix)
{
    const char *name;
    const json_t *uniform;
    tb_say(run, "// Values for this terrain. A field is (offset, bits).");
    json_object_foreach (uniforms, name, uniform) {
        char *value =
            json_dumps(json_object_get(uniform, "value"), JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        tb_say(run, "//   %s = %s%s", name, value ? value : "",
               json_object_get(uniform, "byte_offset")
                   ? ""
                   : tb_phrase(", to pass to %s_bits", prefix).text);
        free(value);
    }
    tb_result(run, "uniforms", uniforms);
}

static json_t *renamed_uniforms(const struct tb_shader_terrain *terrain, const char *prefix)
{
    json_t *uniforms = tb_shader_uniforms(terrain), *renamed = json_object(), *uniform;
    const char *name;
    json_object_foreach (uniforms, name, uniform)
        json_object_set(renamed, tb_phrase("%s%s", prefix, name + strlen("tb")).text, uniform);
    json_decref(uniforms);
    return renamed;
}

/* Every language keeps some names for itself, such as those that start with gl_ or hold __. */
static bool check_prefix(const char *prefix, struct tb_error *err)
{
    enum { LONGEST = 32 };
    size_t length = strspn(prefix, "abcdefghijklmnopqrstuvwxyz0123456789");
    return (islower((unsigned char)prefix[0]) && !prefix[length] && length <= LONGEST &&
            strcmp(prefix, "gl") != 0 && strcmp(prefix, "webgl") != 0) ||
           tb_fail(err, TB_USAGE,
                   "--prefix: give a lower-case letter and then up to %d letters or digits, other "
                   "than gl or webgl; not \"%s\"",
                   LONGEST - 1, prefix);
}

static bool write_decoder(struct tb_run *run, const struct shader_options *options,
                          const struct tb_folder *folder, struct tb_error *err)
{
    struct tb_packing packing;
    struct tb_atlas atlas;
    if (!tb_folder_require(folder, TB_PACK, err) || !tb_packing_of(&packing, folder, err) ||
        (folder->atlas && !tb_atlas_of(&atlas, folder, err)))
        return false;
    struct tb_shader_terrain terrain =
        tb_shader_terrain(&folder->terrain, &packing.layout, folder->atlas ? &atlas : NULL);
    enum tb_language language = language_of(options);
    struct tb_text plain = {0}, source = {0};
    bool ok = tb_shader_write(&plain, &terrain, language, options->uniforms, err);
    if (ok)
        tb_shader_rename(&source, plain.data, options->prefix);
    tb_text_free(&plain);
    ok = ok && (!source.failed || tb_fail(err, TB_SYSTEM, "out of memory writing a shader")) &&
         (!options->output || save(run, options, &source, err));
    if (ok) {
        tb_result(run, "lang", json_string(tb_language_names[language]));
        tb_result(run, "source", json_string(source.data));
        if (!options->output)
            tb_say(run, "%s", source.data);
        if (options->uniforms)
            say_uniforms(run, renamed_uniforms(&terrain, options->prefix), options->prefix);
        if (!folder->atlas)
            tb_say(run, "// For atlas coordinates too, run `terrabake atlas` first.");
    }
    tb_text_free(&source);
    return ok;
}

static bool run_shader(struct tb_call *call, struct tb_error *err)
{
    struct shader_options options;
    if (!tb_call_options(call, &shader_group, &options, err) || !check_prefix(options.prefix, err))
        return false;
    struct tb_folder *folder = tb_folder_open(call->run, call->operands.items[0], TB_READ, err);
    bool ok = folder && write_decoder(call->run, &options, folder, err);
    tb_folder_close(folder);
    return ok;
}

const struct tb_command tb_command_shader = {
    .name = "shader",
    .operands = "TERRAIN",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Write the shader code that decodes a terrain's control map and atlas",
    .description =
        "The code is for including in your own shader. It decodes every field of a control word, "
        "turns a position into an atlas coordinate at any level, and blends four control texels "
        "by layer. It declares no textures.",
    .example = "shader alps --lang hlsl -o terrain.hlsl",
    .groups = {&shader_group},
    .run = run_shader,
};
