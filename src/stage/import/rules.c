#include "stage/import/rules.h"

#include "graph/work.h"
#include "ops/cached.h"
#include "stage/import/cached_flow.h"
#include "stage/import/shapes.h"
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
    if (overlay->raster || tb_is_shape_mask(importer->shaping, name.text))
        return tb_fail(err, TB_USAGE, "--mask: %s is given twice", name.text);
    if (!tb_overlay_open(overlay, &importer->frame, path, TB_ROLE_MASK, TB_LINEAR, err))
        return false;
    if (overlay->raster->bands > 1)
        tb_note(importer->run, "first-band",
                "%s: took the first of its %d channels for the mask %s", path,
                overlay->raster->bands, name.text);
    struct tb_node *values = tb_band(tb_overlay_values(overlay, err), 0, err);
    return (ruling->masks[index].bytes =
                tb_to_bytes(tb_mask_watch_range(overlay->raster, values, true, err),
                            (float)(UINT8_MAX / overlay->raster->full_scale), 0, err));
}

static bool open_masks(struct tb_ruling *ruling, struct tb_list files, struct tb_error *err)
{
    struct tb_rules *rules = ruling->rules;
    for (int i = 0; i < files.count; i++)
        if (!open_mask_file(ruling, files.items[i], err))
            return false;
    for (int i = 0; i < rules->mask_count; i++) {
        struct tb_rule_mask *mask = &ruling->masks[i];
        const char *name = rules->mask_names[i];
        int *layer = &rules->mask_layers[i];
        struct tb_shaping *shaping = ruling->importer->shaping;
        if (tb_is_shape_mask(shaping, name) && !(mask->bytes = tb_shape_mask(shaping, name, err)))
            return false;
        *layer = mask->bytes ? -1 : rules->given_count - 1;
        while (*layer >= 0 && strcasecmp(rules->layer_names[*layer], name) != 0)
            --*layer;
        if (*layer < 0 && !mask->bytes)
            return tb_fail(err, TB_USAGE,
                           "a rule needs the mask \"%s\", and no given layer has that name; add "
                           "--mask %s=FILE",
                           name, name);
    }
    return true;
}

/* Between an enlarged source's samples the curvature is the interpolation's, which lies in squares,
 * and with --detail the slope is the noise's. So both are measured from farther away. */
static void fit_to_source(const struct tb_ruling *ruling)
{
    const struct tb_importer *importer = ruling->importer;
    struct tb_rules *rules = ruling->rules;
    double least = 2 * importer->source_cell;
    if (rules->curvature_radius < least && tb_rules_use_curvature(rules)) {
        tb_note(importer->run, "curvature-radius",
                "rules measure curvature %.4g m away and not %g m, since the source's samples are "
                "%.4g m apart",
                least, rules->curvature_radius, importer->source_cell);
        rules->curvature_radius = least;
    }
    if (rules->slope_radius == 0 && importer->options->detail > 0)
        rules->paint_slope_radius = importer->source_cell;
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
    own.topmost = tb_shape_rules(importer->shaping);
    if (terrain->layer_count == 0) {
        own.layer_names = options->masks.layer_names;
        own.base_layer = options->masks.base_layer;
    }
    ruling->rules = tb_rules_open(importer->run, &own, options->masks.seed,
                                  (struct tb_list){names, terrain->layer_count}, err);
    json_decref(own.topmost);
    if (!ruling->rules) {
        free(ruling);
        return NULL;
    }
    bool shore =
        options->landscape && terrain->layer_count == 0 &&
        (!options->rules.source || tb_name_index(tb_rules_presets, options->rules.source) >= 0);
    if (!shore || tb_landscape_add_shore(options->landscape, ruling->rules, err))
        ruling->masks = tb_alloc(ruling->rules->mask_count + 1, sizeof *ruling->masks, err);
    fit_to_source(ruling);
    int sediment =
        tb_rules_use(ruling->rules, TB_SEDIMENT) ? tb_sediment_reach(terrain->spacing) : 0;
    importer->margin_width =
        TB_WEIGHT_MARGIN + TB_MAX(tb_rules_halo(ruling->rules, terrain->spacing), sediment);
    if (ruling->masks && open_masks(ruling, options->rules.masks, err))
        return importer->ruling = ruling;
    tb_ruling_close(ruling);
    return NULL;
}

void tb_ruling_close(struct tb_ruling *ruling)
{
    if (!ruling)
        return;
    for (int i = 0; ruling->masks && i < ruling->rules->mask_count; i++) {
        tb_node_close(ruling->masks[i].bytes);
        tb_overlay_close(&ruling->masks[i].overlay);
    }
    tb_node_close(ruling->flow);
    free(ruling->masks);
    free(ruling->rules);
    free(ruling);
}

static void note_limits(const struct tb_ruling *ruling)
{
    struct tb_folder *folder = ruling->importer->folder;
    double radius = tb_rules_radius(ruling->rules),
           farthest = TB_RULES_MAX_HALO * folder->terrain.spacing;
    if (radius > farthest)
        tb_note(ruling->importer->run, "rule-radius",
                "rules look at most %d samples away, which is %g m here and not the %g m that they "
                "ask for",
                TB_RULES_MAX_HALO, farthest, radius);
    if (tb_is_surrounded(ruling->importer) && tb_rules_use_flow(ruling->rules))
        tb_note(
            ruling->importer->run, "own-drainage",
            "flow and wetness count only the water that falls on this window, so a neighbouring "
            "window may be painted differently along their edge");
    const struct tb_import_options *options = ruling->importer->options;
    if (!isnan(options->plan.window[0]) && tb_rules_have_shares(ruling->rules) &&
        !options->dem.height_range.given && !options->rules.range.given)
        tb_note(ruling->importer->run, "own-range",
                "the rules place their bands in this window's own range of heights; give "
                "neighbouring windows one --height-range, so that they are painted alike");
}

/* Noise is fixed to the map, so that terrains imported side by side continue one another. */
static struct tb_rules_place place_of(const struct tb_importer *importer)
{
    const struct tb_terrain *terrain = &importer->folder->terrain;
    struct tb_range given = importer->options->rules.range;
    struct tb_rules_place place = {.spacing = terrain->spacing,
                                   .height_min = given.given ? given.min : terrain->height_min,
                                   .height_max = given.given ? given.max : terrain->height_max};
    if (importer->options->landscape)
        memcpy(place.origin, importer->options->landscape->origin, sizeof place.origin);
    else if (terrain->georef.step > 0)
        tb_georef_origin(&terrain->georef, place.origin);
    return place;
}

static struct tb_node *flow_of(struct tb_ruling *ruling, struct tb_error *err)
{
    struct tb_importer *importer = ruling->importer;
    double started = tb_seconds();
    if (!ruling->flow) {
        ruling->flow = tb_cached_flow(importer->run,
                                      tb_folder_open_map(importer->folder, "height.tif", err), err);
        tb_run_timed(importer->run, "drainage", started);
    }
    return tb_share(ruling->flow);
}

static struct tb_node *streams_of(struct tb_ruling *ruling, struct tb_error *err)
{
    double radius = ruling->rules->stream_radius,
           spacing = ruling->importer->folder->terrain.spacing;
    struct tb_node *flow = flow_of(ruling, err);
    if (radius <= spacing / 2)
        return flow;
    /* Any part of a tile's flow costs as much as all of it, and each is read for eight more. */
    return tb_widen_streams(tb_cached(ruling->importer->run, flow, TB_TILE, err),
                            tb_rules_reach(radius, spacing), err);
}

static struct tb_node *stacked(struct tb_node **nodes, int count, struct tb_error *err)
{
    return count > 0 ? tb_stack((struct tb_inputs){nodes, count}, (const int[TB_MAX_RULES]){0}, err)
                     : NULL;
}

struct tb_node *tb_ruling_paint(struct tb_ruling *ruling, struct tb_node *under,
                                struct tb_error *err)
{
    struct tb_importer *importer = ruling->importer;
    const struct tb_rules *rules = ruling->rules;
    struct tb_node *masks[TB_MAX_RULES], *fields[2];
    int mask_count = 0, field_count = 0;
    for (int i = 0; i < rules->mask_count; i++)
        if (ruling->masks[i].bytes)
            masks[mask_count++] = tb_share(ruling->masks[i].bytes);
    if (tb_rules_use_flow(rules))
        fields[field_count++] = streams_of(ruling, err);
    if (tb_rules_use(rules, TB_SEDIMENT))
        fields[field_count++] = tb_sediment(tb_surrounded_heights(importer, err),
                                            importer->folder->terrain.spacing, err);
    struct tb_rule_inputs inputs = {tb_surrounded_heights(importer, err), under,
                                    stacked(masks, mask_count, err),
                                    stacked(fields, field_count, err)};
    return tb_on_device(tb_paint_by_rules(rules, place_of(importer), inputs, err),
                        importer->options->device);
}

struct tb_node *tb_ruling_narrow(struct tb_ruling *ruling, struct tb_node *given,
                                 struct tb_error *err)
{
    if (isnan(ruling->rules->navigable_slope))
        return given;
    return tb_navigable_by_rules(ruling->rules, ruling->importer->folder->terrain.spacing,
                                 tb_surrounded_heights(ruling->importer, err), given, err);
}

static bool write_variation(const struct tb_ruling *ruling, const char *field,
                            const struct tb_variation *variation, struct tb_error *err)
{
    struct tb_folder *folder = ruling->importer->folder;
    struct tb_size size = {folder->terrain.width, folder->terrain.height};
    struct tb_phrase name = tb_phrase("%s.tif", field);
    if (!variation->given)
        return true;
    if (tb_folder_has(folder, name.text))
        return tb_fail(err, TB_USAGE,
                       "%s is both given as a map and varied by rule; drop one of the two", field);
    return tb_folder_write_map(
        folder, name.text,
        tb_vary_by_rules(ruling->rules, place_of(ruling->importer), variation, size, err), err);
}

static bool warn_of_range(const struct tb_rule_mask *mask, struct tb_error *err)
{
    struct tb_raster *raster = mask->overlay.raster;
    if (!tb_fact_number(mask->bytes))
        return tb_mask_warn_of_range(raster, 1, tb_fact_number(mask->bytes->inputs[0]), false, err);
    tb_warn(raster->run, "rule-mask-clamped",
            "%s: a mask of floats runs from 0 to 1, and values beyond were clamped; rescale it",
            raster->path.text);
    return true;
}

bool tb_ruling_finish(struct tb_ruling *ruling, struct tb_error *err)
{
    const struct tb_rules *rules = ruling->rules;
    struct tb_folder *folder = ruling->importer->folder;
    note_limits(ruling);
    for (int i = 0; i < rules->mask_count; i++)
        if (ruling->masks[i].overlay.raster && !warn_of_range(&ruling->masks[i], err))
            return false;
    return (isnan(rules->navigable_slope) || tb_folder_has(folder, "navigable.tif") ||
            tb_folder_write_map(folder, "navigable.tif", tb_ruling_narrow(ruling, NULL, err),
                                err)) &&
           write_variation(ruling, "rotation", &rules->rotation, err) &&
           write_variation(ruling, "scale", &rules->scale, err);
}
