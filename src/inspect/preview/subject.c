/* subject.c: opening what a picture needs, and saying afterwards what it shows. */
#include "inspect/preview/subject.h"

#include "stage/control/control.h"

#include <math.h>

const char *const tb_show_names[] = {"shaded", "relief", "height", "layers",   "weights",
                                     "blend",  "error",  "flags",  "rotation", "scale",
                                     "custom", "holes",  "normal", "color",    NULL};

static bool choose_show(struct tb_subject *subject, const struct tb_preview_options *options,
                        struct tb_error *err)
{
    const struct tb_folder *folder = subject->lattice->folder;
    enum tb_show of_layers = folder->stages[TB_PACK] ? TB_SHOW_LAYERS : TB_SHOW_WEIGHTS;
    subject->show = options->show != TB_UNSET ? (enum tb_show)options->show
                    : options->layer          ? of_layers
                    : options->field          ? TB_SHOW_CUSTOM
                                              : TB_SHOW_SHADED;
    subject->layer = TB_UNSET;
    if (options->field && subject->show != TB_SHOW_CUSTOM)
        return tb_fail(err, TB_USAGE, "--field goes with --show custom");
    if (options->layer && subject->show != TB_SHOW_LAYERS && subject->show != TB_SHOW_WEIGHTS)
        return tb_fail(err, TB_USAGE, "--layer goes with --show layers or --show weights");
    return !options->layer ||
           tb_find_layer(&folder->terrain, options->layer, "--layer", &subject->layer, err);
}

static bool choose_field(struct tb_subject *subject, const char *name, struct tb_error *err)
{
    const char *names[TB_MAX_FIELDS + 1] = {0};
    for (int i = TB_FIRST_CUSTOM; i < subject->layout.field_count; i++)
        names[i - TB_FIRST_CUSTOM] = subject->layout.fields[i].name;
    if (!names[0])
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: its layout has no custom field; pack it with a --layout that has",
                       subject->lattice->folder->files.folder.text);
    subject->field = TB_FIRST_CUSTOM + (name ? tb_name_index(names, name) : 0);
    return subject->field >= TB_FIRST_CUSTOM ||
           tb_fail(err, TB_USAGE, "--field: there is no field \"%s\"; use %s", name,
                   tb_names_phrase(names).text);
}

static struct tb_range scales_of(const struct tb_layout *layout)
{
    const struct tb_field *field = &layout->fields[TB_SCALE];
    struct tb_range range = {true, INFINITY, -INFINITY};
    for (uint32_t i = 0; i <= 256; i++) { /* the whole of any table, then the far end of any ramp */
        uint32_t value = i < 256 ? TB_MIN(i, tb_field_max(field)) : tb_field_max(field);
        double scale = tb_layout_unpack(layout, tb_field_put(field, value)).scale;
        range = (struct tb_range){true, TB_MIN(range.min, scale), TB_MAX(range.max, scale)};
    }
    return range;
}

static bool require(const struct tb_input *input, const char *map, const char *remedy,
                    struct tb_error *err)
{
    return input->open || tb_fail(err, TB_BAD_INPUT, "%s: has no %s map to show; %s",
                                  input->lattice->folder->files.folder.text, map, remedy);
}

static bool open_words(struct tb_subject *subject, bool required, struct tb_error *err)
{
    const struct tb_lattice *lattice = subject->lattice;
    struct tb_input *words = &subject->inputs[TB_IN_WORDS];
    struct tb_packing packing;
    if (!lattice->folder->stages[TB_PACK] && !required)
        return true;
    if (!tb_folder_require(lattice->folder, TB_PACK, err) ||
        !tb_packing_of(&packing, lattice->folder, err) ||
        !tb_input_open(words, lattice, "control", lattice->atlas ? NULL : "control.tif", err))
        return false;
    subject->layout = packing.layout;
    subject->scales = scales_of(&subject->layout);
    return !required || require(words, "control", "add control to the atlas's --maps", err);
}

/* Error is measured against the source, never against an atlas's own weights. */
static bool open_weights(struct tb_subject *subject, struct tb_error *err)
{
    const struct tb_lattice *lattice = subject->lattice;
    struct tb_input *inputs = subject->inputs + TB_IN_CHANNELS;
    if (subject->show == TB_SHOW_ERROR || !lattice->atlas ||
        !tb_atlas_find(lattice->atlas, "weights0"))
        return tb_input_open(inputs, lattice, NULL, "weights.tif", err) &&
               require(inputs, "weights", "import it again", err);
    for (int i = 0; 4 * i < lattice->folder->terrain.layer_count; i++)
        if (!tb_input_open(&inputs[i], lattice, tb_phrase("weights%d", i).text, NULL, err) ||
            !require(&inputs[i], "weights", "build it again", err))
            return false;
    return true;
}

bool tb_subject_open(struct tb_subject *subject, const struct tb_preview_options *options,
                     bool needs_heights, struct tb_error *err)
{
    const struct tb_lattice *lattice = subject->lattice;
    struct tb_input *inputs = subject->inputs, *channels = inputs + TB_IN_CHANNELS;
    if (!choose_show(subject, options, err))
        return false;
    enum tb_show show = subject->show;
    bool of_words = show == TB_SHOW_LAYERS || (show >= TB_SHOW_BLEND && show <= TB_SHOW_CUSTOM);
    if ((needs_heights || show <= TB_SHOW_HEIGHT) &&
        !tb_input_open(&inputs[TB_IN_HEIGHTS], lattice, "height", "height.tif", err))
        return false;
    if ((of_words || show == TB_SHOW_SHADED) && !open_words(subject, of_words, err))
        return false;
    if (!inputs[TB_IN_WORDS].open &&
        !tb_input_open(&inputs[TB_IN_HOLES], lattice, "holes", "holes.tif", err))
        return false;
    switch (show) {
    case TB_SHOW_SHADED:
        return inputs[TB_IN_WORDS].open || open_weights(subject, err);
    case TB_SHOW_WEIGHTS:
    case TB_SHOW_ERROR:
        return open_weights(subject, err);
    case TB_SHOW_CUSTOM:
        return choose_field(subject, options->field, err);
    case TB_SHOW_NORMAL:
        return tb_input_open(channels, lattice, "normal", NULL, err) &&
               require(channels, "normal", "add normal to the atlas's --maps", err);
    case TB_SHOW_COLOR:
        return tb_input_open(channels, lattice, "color", "color.tif", err) &&
               require(channels, "color", "import one with --color", err);
    default:
        return true;
    }
}

void tb_subject_close(struct tb_subject *subject)
{
    for (int i = 0; i < TB_INPUT_COUNT; i++)
        tb_input_close(&subject->inputs[i]);
}

static void add_share(struct tb_legend *legend, struct tb_color color, const char *name,
                      double share)
{
    struct tb_phrase percent = share > 0 && share < 0.0005
                                   ? tb_phrase("<0.1")
                                   : tb_phrase("%.*f", share > 0 && share < 0.095, 100 * share);
    tb_legend_add_key(legend, color, tb_phrase("%s %s%%", name, percent.text).text);
}

static void set_ramp(struct tb_legend *legend, enum tb_ramp ramp, double low, double high,
                     const char *unit)
{
    legend->has_ramp = true;
    legend->ramp = ramp;
    legend->low = tb_phrase("%g%s", low, unit);
    legend->high = tb_phrase("%g%s", high, unit);
}

static void describe_layers(const struct tb_subject *subject, const struct tb_census *means,
                            struct tb_preview_picture *picture)
{
    const struct tb_terrain *terrain = &subject->lattice->folder->terrain;
    struct tb_legend *legend = &picture->legend;
    const char *source =
        subject->inputs[TB_IN_WORDS].open ? "decoded from the control words" : "by weight";
    for (size_t i = 0; i < TB_COUNT(picture->shares); i++)
        picture->shares[i] = means->shares[i];
    if (subject->layer != TB_UNSET) {
        picture->mean = means->shares[subject->layer];
        legend->title =
            tb_phrase("Layer %d (%s) %s, mean %.1f%%", subject->layer,
                      terrain->layer_names[subject->layer], source, 100 * picture->mean);
        set_ramp(legend, TB_RAMP_GREY, 0, 100, "%");
        return;
    }
    legend->title =
        tb_phrase("%s %s", subject->show == TB_SHOW_SHADED ? "Shaded layers" : "Layers", source);
    for (int i = 0; i < terrain->layer_count; i++)
        if (means->shares[i] > 0)
            add_share(legend, subject->palette->colors[i], terrain->layer_names[i],
                      means->shares[i]);
}

void tb_subject_describe(const struct tb_subject *subject, const struct tb_census *means,
                         struct tb_preview_picture *picture)
{
    const struct tb_terrain *terrain = &subject->lattice->folder->terrain;
    const struct tb_field *field = &subject->layout.fields[subject->field];
    struct tb_legend *legend = &picture->legend;
    enum tb_show show = subject->show;
    picture->mean = show == TB_SHOW_BLEND || show == TB_SHOW_ERROR ? means->quantity : NAN;
    picture->worst = means->worst;
    switch (show) {
    case TB_SHOW_RELIEF:
        legend->title = tb_phrase("Relief, from %.0f to %.0f m", terrain->lowest, terrain->highest);
        break;
    case TB_SHOW_HEIGHT:
        legend->title = tb_phrase("Height");
        set_ramp(legend, TB_RAMP_LAND, terrain->lowest, terrain->highest, " m");
        break;
    case TB_SHOW_BLEND:
        legend->title = tb_phrase("Blend: the overlay's share, mean %.1f%%", 100 * picture->mean);
        set_ramp(legend, TB_RAMP_GREY, 0, 100, "%");
        break;
    case TB_SHOW_ERROR:
        legend->title =
            tb_phrase("Error against the source weights, mean %.2f%%", 100 * picture->mean);
        set_ramp(legend, TB_RAMP_HEAT, 0, 50, "%");
        break;
    case TB_SHOW_FLAGS:
        legend->title = tb_phrase("Flags");
        add_share(legend, tb_color(TB_OPEN_COLOR), "navigable", 1 - means->blocked - means->holes);
        add_share(legend, tb_color(TB_BLOCKED_COLOR), "not navigable", means->blocked);
        break;
    case TB_SHOW_ROTATION:
        legend->title = tb_phrase("Rotation");
        set_ramp(legend, TB_RAMP_WHEEL, 0, 360, " degrees");
        break;
    case TB_SHOW_SCALE:
        legend->title = tb_phrase("Scale");
        set_ramp(legend, TB_RAMP_HEAT, subject->scales.min, subject->scales.max, "x");
        break;
    case TB_SHOW_CUSTOM:
        legend->title = tb_phrase("Field %s", field->name);
        set_ramp(legend, TB_RAMP_HEAT, 0, tb_field_max(field), "");
        break;
    case TB_SHOW_HOLES:
        legend->title = tb_phrase("Holes");
        add_share(legend, tb_color(TB_OPEN_COLOR), "ground", 1 - means->holes);
        break;
    case TB_SHOW_NORMAL:
        legend->title = tb_phrase("Normals: red is east, green north and blue up");
        break;
    case TB_SHOW_COLOR:
        legend->title = tb_phrase("Color map, without its alpha");
        break;
    default:
        describe_layers(subject, means, picture);
    }
    if (show == TB_SHOW_FLAGS || show == TB_SHOW_HOLES)
        add_share(legend, tb_color(TB_HOLE_COLOR), "hole", means->holes);
    else if (means->holes > 0 && show <= TB_SHOW_RELIEF)
        add_share(legend, tb_color(TB_BACKDROP), "(holes)", means->holes);
}
