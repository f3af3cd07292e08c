#include "export/common/starters.h"

#include "base/hash.h"
#include "base/json.h"
#include "format/png.h"
#include "inspect/preview/color.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *old_hash(const struct tb_export_job *job, const char *name)
{
    return json_string_value(
        json_object_get(json_object_get(job->files.old_manifest, "outputs"), name));
}

bool tb_export_is_edited(struct tb_export_job *job, const char *name)
{
    return tb_publisher_is_edited(&job->files, name);
}

bool tb_export_starter(struct tb_export_job *job, const char *name, const void *data, size_t size,
                       struct tb_error *err)
{
    struct tb_path path;
    if (!tb_export_is_edited(job, name))
        return tb_publisher_stage(&job->files, name, &path, err) &&
               tb_save_file(path.text, data, size, err);
    if (tb_hash_from_text(old_hash(job, name)) != tb_hash(data, size, 0))
        tb_warn(job->run, "edited-file-kept",
                "%s was edited, so it stays, though it is out of date; enter the new values in it, "
                "or delete it to get a fresh one",
                name);
    return tb_publisher_keep(&job->files, name);
}

bool tb_export_starter_text(struct tb_export_job *job, const char *name, struct tb_text *text,
                            struct tb_error *err)
{
    bool ok = text->failed ? tb_fail(err, TB_SYSTEM, "%s: out of memory", name)
                           : tb_export_starter(job, name, text->data, text->length, err);
    tb_text_free(text);
    return ok;
}

struct tb_phrase tb_layer_stem(const struct tb_terrain *terrain, int layer)
{
    enum { LONGEST = 48 };
    struct tb_phrase stem = tb_phrase("layer_%02d", layer);
    size_t length = strlen(stem.text);
    bool apart = true;
    for (const char *at = terrain->layer_names[layer]; *at && length < LONGEST; at++) {
        if (!isalnum((unsigned char)*at)) {
            apart = true;
            continue;
        }
        /* Unreal takes x, y, u or v before a digit for a tile's number. */
        if (apart || (isdigit((unsigned char)*at) && strchr("xyuvXYUV", stem.text[length - 1])))
            stem.text[length++] = '_';
        stem.text[length++] = *at;
        stem.text[length] = 0;
        apart = false;
    }
    return stem;
}

bool tb_export_plain_texture(struct tb_export_job *job, const char *name, const uint8_t *color,
                             int channels, struct tb_error *err)
{
    enum { SIDE = 64 };
    uint8_t texels[SIDE * SIDE * 4], *next = texels;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            /* A faint chequer shows the texture's scale and angle. */
            int shade = (x < SIDE / 2) == (y < SIDE / 2) ? 16 : 15;
            for (int channel = 0; channel < channels; channel++)
                *next++ = channel < 3 ? color[channel] * shade / 16 : color[channel];
        }
    struct tb_buffer png = {0};
    size_t size = tb_png_encode(&png, (struct tb_png_shape){SIDE, SIDE, channels, 8},
                                TB_COMPRESS_BEST, NULL, texels, err);
    bool ok = size && tb_export_starter(job, name, png.data, size, err);
    free(png.data);
    return ok;
}

bool tb_export_placeholder_with(struct tb_export_job *job, const char *folder, int layer,
                                uint8_t alpha, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct tb_palette palette;
    if (!tb_palette_choose(&palette, terrain, (struct tb_list){0}, err))
        return false;
    struct tb_color tint = palette.colors[layer];
    uint8_t color[] = {tb_color_byte(tint.r), tb_color_byte(tint.g), tb_color_byte(tint.b), alpha};
    struct tb_phrase name = tb_phrase("%s%s.png", folder, tb_layer_stem(terrain, layer).text);
    return tb_export_plain_texture(job, name.text, color, alpha ? 4 : 3, err);
}

bool tb_export_placeholder(struct tb_export_job *job, const char *folder, int layer,
                           struct tb_error *err)
{
    enum { MIDDLING_HEIGHT = 128 };
    return tb_export_placeholder_with(job, folder, layer, MIDDLING_HEIGHT, err);
}

void tb_text_add_literal(struct tb_text *text, const char *string)
{
    /* Both take JSON's escapes, and in ASCII nothing can be taken for the end of a line. */
    json_t *value = tb_json_string(string);
    char *literal = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    text->failed |= !literal;
    tb_text_add(text, "%s", literal ? literal : "");
    free(literal);
    json_decref(value);
}

void tb_export_layer_names(struct tb_export_job *job)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    json_t *names = json_array();
    for (int layer = 0; layer < terrain->layer_count; layer++)
        json_array_append_new(names, tb_json_string(terrain->layer_names[layer]));
    json_object_set_new(job->settings, "layers", names);
}
