#include "stage/import/rules.h"

#include "source/trace.h"
#include "stage/import/surroundings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool open_mask_file(struct tb_ruling *ruling, const char *argument, struct tb_error *err)
{
    const struct tb_rules *rules = ruling->rules;
    struct tb_importer *importer = ruling->importer;
    int length = (int)strcspn(argument, "=/");
    const char *path = argument + length + 1;
    if (length == 0 || argument[length] != '=' || !*path)
        return tb_fail(err, TB_USAGE, "--mask: \"%s\" is not NAME=FILE", argument);
    struct tb_phrase name = tb_phrase("%.*s", length, argument);
    int index = 0;
    while (index < rules->mask_count && strcasecmp(rules->mask_names[index], name.text) != 0)
        index++;
    if (index == rules->mask_count)
        return tb_fail(err, TB_USAGE,
                       "--mask %s: no rule uses it; add one, such as --paint LAYER,mask=%s",
                       name.text, name.text);
    struct tb_overlay *overlay = &ruling->masks[index].overlay;
    if (overlay->raster)
        return tb_fail(err, TB_USAGE, "--mask: %s is given twice", name.text);
    if (!tb_overlay_open(overlay, &importer->frame, path, TB_ROLE_MASK, TB_LINEAR, err))
        return false;
    if (overlay->raster->bands > 1)
        tb_note(importer->run, "first-band",
                "%s: took the first of its %d channels for the mask %s", path,
                overlay->raster->bands, name.text);
    return true;
}

static bool open_masks(struct tb_ruling *ruling, struct tb_list files, struct tb_error *err)
{
    const struct tb_rules *rules = ruling->rules;
    for (int i = 0; i < files.count; i++)
        if (!open_mask_file(ruling, files.items[i], err))
            return false;
    for (int i = 0; i < rules->mask_count; i++) {
        struct tb_rule_mask *mask = &ruling->masks[i];
        const char *name = rules->mask_names[i];
        mask->layer = mask->overlay.raster ? -1 : rules->given_count - 1;
        while (mask->layer >= 0 && strcasecmp(rules->layer_names[mask->layer], name) != 0)
            mask->layer--;
        if (mask->layer < 0 && !mask->overlay.raster)
            return tb_fail(err, TB_USAGE,
                           "a rule needs the mask \"%s\", and no given layer has that name; add "
                           "--mask %s=FILE",
                           name, name);
    }
    return true;
}

struct tb_ruling *tb_ruling_open(struct tb_importer *importer, struct tb_error *err)
{
    const struct tb_import_options *options = importer->options;
    const struct tb_terrain *terrain = &importer->folder->terrain;
    const char *names[TB_MAX_LAYERS];
    for (int i = 0; i < terrain->layer_count; i++)
        names[i] = terrain->layer_names[i];
    struct tb_ruling *ruling = tb_alloc(1, sizeof *ruling, err);
    if (!ruling)
        return NULL;
    ruling->importer = importer;
    struct tb_rules_options own = options->rules;
    if (terrain->layer_count == 0) {
        own.layer_names = options->masks.layer_names;
        own.base_layer = options->masks.base_layer;
    }
    ruling->rules = tb_rules_open(importer->run, &own, options->masks.seed,
                                  (struct tb_list){names, terrain->layer_count}, err);
    if (!ruling->rules) {
        free(ruling);
        return NULL;
    }
    bool shore =
        options->landscape && terrain->layer_count == 0 &&
        (!options->rules.source || tb_name_index(tb_rules_presets, options->rules.source) >= 0);
    if (!shore || tb_landscape_add_shore(options->landscape, ruling->rules, err))
        ruling->workers = tb_alloc(importer->run->jobs, sizeof *ruling->workers, err);
    importer->margin_width = TB_WEIGHT_MARGIN + tb_rules_halo(ruling->rules, terrain->spacing);
    if (ruling->workers)
        ruling->masks = tb_alloc(ruling->rules->mask_count + 1, sizeof *ruling->masks, err);
    if (ruling->masks && open_masks(ruling, options->rules.masks, err))
        return ruling;
    tb_ruling_close(ruling);
    return NULL;
}

void tb_ruling_close(struct tb_ruling *ruling)
{
    if (!ruling)
        return;
    for (int i = 0; ruling->workers && i < ruling->importer->run->jobs; i++) {
        free(ruling->workers[i].heights.data);
        free(ruling->workers[i].masks.data);
        free(ruling->workers[i].scratch.data);
    }
    for (int i = 0; ruling->masks && i < ruling->rules->mask_count; i++)
        tb_overlay_close(&ruling->masks[i].overlay);
    tb_map_close(ruling->given_navigable);
    free(ruling->masks);
    free(ruling->workers);
    free(ruling->rules);
    free(ruling);
}

bool tb_ruling_start(struct tb_ruling *ruling, struct tb_error *err)
{
    struct tb_folder *folder = ruling->importer->folder;
    double radius = tb_rules_radius(ruling->rules),
           farthest = TB_RULES_MAX_HALO * folder->terrain.spacing;
    if (radius > farthest)
        tb_note(ruling->importer->run, "rule-radius",
                "rules look at most %d samples away, which is %g m here and not the %g m that they "
                "ask for",
                TB_RULES_MAX_HALO, farthest, radius);
    const struct tb_import_options *options = ruling->importer->options;
    if (!isnan(options->plan.window[0]) && tb_rules_have_shares(ruling->rules) &&
        !options->dem.height_range.given && !options->rules.range.given)
        tb_note(ruling->importer->run, "own-range",
                "the rules place their bands in this window's own range of heights; give "
                "neighbouring windows one --height-range, so that they are painted alike");
    return tb_open_surrounded_heights(ruling->importer, err);
}

struct tb_range tb_ruling_range(const struct tb_ruling *ruling)
{
    const struct tb_terrain *terrain = &ruling->importer->folder->terrain;
    struct tb_range given = ruling->importer->options->rules.range;
    return given.given ? given : (struct tb_range){true, terrain->height_min, terrain->height_max};
}

/* Noise is fixed to the map, so that terrains imported side by side continue one another. */
static struct tb_rules_window window_at(const struct tb_ruling *ruling, struct tb_rect rect)
{
    const struct tb_terrain *terrain = &ruling->importer->folder->terrain;
    const struct tb_landscape *landscape = ruling->importer->options->landscape;
    int64_t origin[2] = {0};
    if (landscape)
        memcpy(origin, landscape->origin, sizeof origin);
    else if (terrain->georef.step > 0)
        tb_georef_origin(&terrain->georef, origin);
    return (struct tb_rules_window){rect.width,
                                    rect.height,
                                    origin[0] + rect.x,
                                    origin[1] + rect.y,
                                    .spacing = terrain->spacing,
                                    .height_min = tb_ruling_range(ruling).min,
                                    .height_max = tb_ruling_range(ruling).max};
}

static bool read_heights(struct tb_ruling *ruling, struct tb_rect rect, int worker,
                         struct tb_rules_window *window, struct tb_error *err)
{
    return tb_rules_read_heights(ruling->importer->heights, rect,
                                 tb_rules_halo(ruling->rules, window->spacing),
                                 &ruling->workers[worker].heights, window, err);
}

static bool read_mask(struct tb_rule_mask *mask, struct tb_rect rect, const uint8_t *planes,
                      uint8_t *bytes, struct tb_buffer *scratch, struct tb_error *err)
{
    size_t count = tb_area(rect);
    if (mask->layer >= 0) {
        memcpy(bytes, planes + mask->layer * count, count);
        return true;
    }
    float *values = tb_reserve(scratch, count * sizeof *values, err);
    if (!values || !tb_overlay_read(&mask->overlay, rect, 0, values, err))
        return false;
    float to_byte = (float)(UINT8_MAX / mask->overlay.raster->full_scale);
    bool clamped = false;
    for (size_t i = 0; i < count; i++) {
        float value = isnan(values[i]) ? 0 : values[i] * to_byte + 0.5F;
        bytes[i] = (uint8_t)TB_CLAMP(value, 0, UINT8_MAX);
        clamped |= value < -1 || value > UINT8_MAX + 2;
    }
    if (clamped) {
        mask->clamped = true;
        tb_trace_spoil();
    }
    return true;
}

bool tb_ruling_paint(struct tb_ruling *ruling, struct tb_rect rect, uint8_t *planes, int worker,
                     struct tb_error *err)
{
    const struct tb_rules *rules = ruling->rules;
    struct tb_ruling_worker *own = &ruling->workers[worker];
    struct tb_rules_window window = window_at(ruling, rect);
    if (rules->rule_count == 0)
        return true;
    uint8_t *masks = tb_reserve(&own->masks, rules->mask_count * tb_area(rect) + 1, err);
    for (int i = 0; masks && i < rules->mask_count; i++)
        if (!read_mask(&ruling->masks[i], rect, planes, masks + i * tb_area(rect), &own->scratch,
                       err))
            return false;
    window.masks = masks;
    return masks && read_heights(ruling, rect, worker, &window, err) &&
           tb_rules_paint(rules, &window, planes, &own->scratch, err);
}

static bool fill_navigable(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    struct tb_ruling *ruling = context;
    struct tb_rules_window window = window_at(ruling, rect);
    memset(planes, 1, tb_area(rect));
    if ((ruling->given_navigable && !tb_map_read(ruling->given_navigable, rect, 0, planes, err)) ||
        !read_heights(ruling, rect, worker, &window, err))
        return false;
    tb_rules_navigable(ruling->rules, &window, planes);
    return true;
}

/* A given map is narrowed. It stays readable while it is open, though a new file takes its name. */
static bool write_navigable(struct tb_ruling *ruling, struct tb_error *err)
{
    static const char name[] = "navigable.tif";
    struct tb_folder *folder = ruling->importer->folder;
    if (tb_folder_has(folder, name)) {
        ruling->given_navigable = tb_folder_open_map(folder, name, err);
        if (!ruling->given_navigable ||
            !tb_remove_file(tb_publisher_path(&folder->files, name).text, err))
            return false;
    }
    return tb_folder_write_map(folder, name, fill_navigable, ruling, err);
}

static bool fill_variation(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    (void)worker, (void)err;
    const struct tb_ruling *ruling = context;
    struct tb_rules_window window = window_at(ruling, rect);
    tb_rules_vary(ruling->rules, ruling->variation, &window, planes);
    return true;
}

static bool write_variation(struct tb_ruling *ruling, const char *field,
                            const struct tb_variation *variation, struct tb_error *err)
{
    struct tb_folder *folder = ruling->importer->folder;
    struct tb_phrase name = tb_phrase("%s.tif", field);
    if (!variation->given)
        return true;
    if (tb_folder_has(folder, name.text))
        return tb_fail(err, TB_USAGE,
                       "%s is both given as a map and varied by rule; drop one of the two", field);
    ruling->variation = variation;
    return tb_folder_write_map(folder, name.text, fill_variation, ruling, err);
}

bool tb_ruling_finish(struct tb_ruling *ruling, struct tb_error *err)
{
    const struct tb_rules *rules = ruling->rules;
    for (int i = 0; i < rules->mask_count; i++)
        if (ruling->masks[i].clamped)
            tb_warn(
                ruling->importer->run, "rule-mask-clamped",
                "%s: a mask of floats runs from 0 to 1, and values beyond were clamped; rescale it",
                ruling->masks[i].overlay.raster->path.text);
    return (isnan(rules->navigable_slope) || write_navigable(ruling, err)) &&
           write_variation(ruling, "rotation", &rules->rotation, err) &&
           write_variation(ruling, "scale", &rules->scale, err);
}
