/* patch.c: the colour, height and hole of each texel in a part of the lattice. */
#include "inspect/preview/subject.h"

#include <math.h>

static bool read_channel(const struct tb_input *input, struct tb_patch *patch, int channel,
                         struct tb_error *err)
{
    return tb_input_values(input, patch->part, channel, patch->values, &patch->scratch, err);
}

static bool read_layer(const struct tb_subject *subject, struct tb_patch *patch, int layer,
                       struct tb_error *err)
{
    const struct tb_input *inputs = subject->inputs + TB_IN_CHANNELS;
    return inputs->map ? read_channel(inputs, patch, layer, err)
                       : read_channel(inputs + layer / 4, patch, layer % 4, err);
}

static struct tb_color layer_color(const struct tb_subject *subject, int layer)
{
    if (subject->layer == TB_UNSET)
        return subject->palette->colors[layer];
    return tb_color(layer == subject->layer ? 0xffffff : 0);
}

static struct tb_color word_color(const struct tb_subject *subject, uint32_t word,
                                  struct tb_texel texel)
{
    const struct tb_field *field = &subject->layout.fields[subject->field];
    double lowest = subject->scales.min, span = subject->scales.max - lowest;
    switch (subject->show) {
    case TB_SHOW_BLEND:
        return tb_ramp_color(TB_RAMP_GREY, (float)texel.blend);
    case TB_SHOW_FLAGS:
        return tb_color(texel.hole        ? TB_HOLE_COLOR
                        : texel.navigable ? TB_OPEN_COLOR
                                          : TB_BLOCKED_COLOR);
    case TB_SHOW_ROTATION:
        return tb_ramp_color(TB_RAMP_WHEEL, (float)texel.turns);
    case TB_SHOW_SCALE:
        return tb_ramp_color(TB_RAMP_HEAT, span > 0 ? (float)((texel.scale - lowest) / span) : 0);
    case TB_SHOW_CUSTOM:
        return tb_ramp_color(TB_RAMP_HEAT, (float)tb_field_get(field, word) /
                                               (float)TB_MAX(tb_field_max(field), 1));
    default:
        return tb_color_mix(layer_color(subject, texel.base), layer_color(subject, texel.overlay),
                            (float)texel.blend);
    }
}

/* An index too large for any layer takes the palette's last colour, which no layer has. */
static struct tb_texel unpack(const struct tb_subject *subject, uint32_t word)
{
    struct tb_texel texel = tb_layout_unpack(&subject->layout, word);
    texel.base = (int)TB_MIN((unsigned)texel.base, TB_MAX_LAYERS);
    texel.overlay = (int)TB_MIN((unsigned)texel.overlay, TB_MAX_LAYERS);
    return texel;
}

static void color_words(const struct tb_subject *subject, struct tb_patch *patch,
                        struct tb_census *census)
{
    size_t count = tb_area(patch->part);
    for (size_t i = 0; i < count;) {
        size_t start = i;
        uint32_t word = patch->words[i];
        struct tb_texel texel = unpack(subject, word);
        struct tb_color color = word_color(subject, word, texel);
        for (; i < count && patch->words[i] == word; i++) {
            patch->cells[i].color = color;
            patch->cells[i].hole = texel.hole;
        }
        double run = (double)(i - start);
        census->shares[texel.base] += run * (1 - texel.blend);
        census->shares[texel.overlay] += run * texel.blend;
        census->quantity += subject->show == TB_SHOW_BLEND ? run * texel.blend : 0;
        census->holes += run * texel.hole;
        census->blocked += run * (!texel.hole && !texel.navigable);
    }
}

static bool color_weights(const struct tb_subject *subject, struct tb_patch *patch,
                          struct tb_census *census, struct tb_error *err)
{
    for (int layer = 0; layer < subject->lattice->folder->terrain.layer_count; layer++) {
        if (subject->layer != TB_UNSET && layer != subject->layer)
            continue;
        if (!read_layer(subject, patch, layer, err))
            return false;
        struct tb_color color = tb_color_scale(layer_color(subject, layer), 1 / 255.0F);
        double sum = 0;
        for (size_t i = 0; i < tb_area(patch->part); i++) {
            patch->cells[i].color = tb_color_add(patch->cells[i].color, color, patch->values[i]);
            sum += patch->values[i];
        }
        census->shares[layer] += sum / 255;
    }
    return true;
}

/* Both sets of weights sum to 1, so half their L1 distance is 1 less what they have in common. */
static bool color_error(const struct tb_subject *subject, struct tb_patch *patch,
                        struct tb_census *census, struct tb_error *err)
{
    size_t count = tb_area(patch->part);
    struct tb_pair *pairs = patch->pairs;
    bool used[256] = {0};
    for (size_t i = 0; i < count; i++) {
        struct tb_texel texel = unpack(subject, patch->words[i]);
        float blend = texel.base == texel.overlay ? 0 : (float)texel.blend;
        pairs[i] = (struct tb_pair){texel.base, texel.overlay, blend, 1};
        used[texel.base] = used[texel.overlay] = true;
        patch->cells[i].hole = texel.hole;
    }
    for (int layer = 0; layer < subject->lattice->folder->terrain.layer_count; layer++) {
        if (used[layer] && !read_layer(subject, patch, layer, err))
            return false;
        for (size_t i = 0; used[layer] && i < count; i++) {
            float decoded = pairs[i].base == layer      ? 1 - pairs[i].blend
                            : pairs[i].overlay == layer ? pairs[i].blend
                                                        : 0;
            pairs[i].error -= TB_MIN(decoded, patch->values[i] * (1 / 255.0F));
        }
    }
    for (size_t i = 0; i < count; i++) {
        patch->cells[i].color = tb_ramp_color(TB_RAMP_HEAT, 2 * pairs[i].error);
        census->quantity += TB_MAX(pairs[i].error, 0);
        if (pairs[i].error >= census->worst.value && patch->cells[i].hole == 0)
            tb_raise_peak(&census->worst,
                          (struct tb_peak){pairs[i].error,
                                           patch->part.x + (int)i % patch->part.width,
                                           patch->part.y + (int)i / patch->part.width});
    }
    return true;
}

static bool color_channels(const struct tb_subject *subject, struct tb_patch *patch,
                           struct tb_error *err)
{
    static const struct tb_color primaries[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    bool normals = subject->show == TB_SHOW_NORMAL;
    for (int channel = 0; channel < (normals ? 2 : 3); channel++) {
        if (!read_channel(&subject->inputs[TB_IN_CHANNELS], patch, channel, err))
            return false;
        for (size_t i = 0; i < tb_area(patch->part); i++)
            patch->cells[i].color =
                tb_color_add(patch->cells[i].color, primaries[channel], patch->values[i]);
    }
    for (size_t i = 0; normals && i < tb_area(patch->part); i++) {
        struct tb_color *color = &patch->cells[i].color;
        float east = color->r / 127.5F - 1, north = color->g / 127.5F - 1;
        color->b = 127.5F * (1 + sqrtf(TB_MAX(1 - east * east - north * north, 0)));
    }
    return true;
}

static void color_ground(const struct tb_subject *subject, struct tb_patch *patch)
{
    const struct tb_terrain *terrain = &subject->lattice->folder->terrain;
    double span = terrain->highest - terrain->lowest;
    for (size_t i = 0; i < tb_area(patch->part); i++) {
        struct tb_scene_cell *cell = &patch->cells[i];
        if (subject->show == TB_SHOW_HEIGHT)
            cell->color = tb_ramp_color(
                TB_RAMP_LAND, span > 0 ? (float)((cell->height - terrain->lowest) / span) : 0);
        else if (subject->show == TB_SHOW_HOLES)
            cell->color = tb_color(cell->hole > 0 ? TB_HOLE_COLOR : TB_OPEN_COLOR);
        else
            cell->color = tb_color(0xd0ccc6);
    }
}

static bool read_shape(const struct tb_subject *subject, struct tb_patch *patch,
                       struct tb_census *census, struct tb_error *err)
{
    const struct tb_input *heights = &subject->inputs[TB_IN_HEIGHTS],
                          *holes = &subject->inputs[TB_IN_HOLES];
    size_t count = tb_area(patch->part);
    if (heights->open && !read_channel(heights, patch, 0, err))
        return false;
    for (size_t i = 0; i < count; i++)
        patch->cells[i] = (struct tb_scene_cell){.height = heights->open ? patch->values[i] : 0};
    if (holes->open && !read_channel(holes, patch, 0, err))
        return false;
    for (size_t i = 0; holes->open && i < count; i++)
        census->holes += patch->cells[i].hole = patch->values[i] > 0;
    return true;
}

bool tb_subject_read(const struct tb_subject *subject, struct tb_rect part, struct tb_patch *patch,
                     struct tb_census *census, struct tb_error *err)
{
    size_t count = tb_area(part);
    size_t each =
        sizeof *patch->cells + sizeof *patch->pairs + sizeof *patch->words + sizeof *patch->values;
    if (!(patch->cells = tb_reserve(&patch->memory, count * each, err)))
        return false;
    patch->part = part;
    patch->pairs = (struct tb_pair *)(patch->cells + count);
    patch->words = (uint32_t *)(patch->pairs + count);
    patch->values = (float *)(patch->words + count);
    const struct tb_input *words = &subject->inputs[TB_IN_WORDS];
    if (!read_shape(subject, patch, census, err) ||
        (words->open && !tb_input_words(words, part, patch->words, err)))
        return false;
    if (subject->show == TB_SHOW_ERROR)
        return color_error(subject, patch, census, err);
    if (subject->show == TB_SHOW_NORMAL || subject->show == TB_SHOW_COLOR)
        return color_channels(subject, patch, err);
    if (subject->inputs[TB_IN_CHANNELS].open)
        return color_weights(subject, patch, census, err);
    if (words->open)
        color_words(subject, patch, census);
    else
        color_ground(subject, patch);
    return true;
}
