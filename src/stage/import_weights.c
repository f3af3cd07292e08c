/* weights.tif: from masks or a control map, with rules painted over them or in their place. */
#include "stage/import_parts.h"

#include "base/json.h"
#include "source/rules/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct painter_worker {
    struct tb_buffer heights, scratch;
};

struct tb_painter {
    struct tb_importer *importer;
    struct tb_masks *masks; /* or NULL */
    json_t *document;       /* the rules, or NULL */
    struct tb_rules *rules;
    struct tb_map *heights;
    struct painter_worker *workers;
    const struct tb_variation *variation; /* the one being written */
};

static void add_layer(struct tb_importer *importer, const char *name, const char *origin)
{
    struct tb_terrain *terrain = &importer->folder->terrain;
    snprintf(terrain->layer_names[terrain->layer_count++], TB_NAME_LENGTH, "%.*s",
             TB_NAME_LENGTH - 1, name);
    json_array_append_new(importer->origins, tb_json_string(origin));
}

static bool list_layers(struct tb_painter *painter, struct tb_error *err)
{
    struct tb_importer *importer = painter->importer;
    struct tb_terrain *terrain = &importer->folder->terrain;
    terrain->layer_count = 0;
    json_array_clear(importer->origins);
    for (int i = 0; painter->masks && i < painter->masks->layer_count; i++)
        add_layer(importer, painter->masks->layers[i].name,
                  tb_masks_origin(painter->masks, i).text);
    const char *names = importer->options->masks.layer_names;
    for (int i = 0; importer->unpacker && i < tb_unpacker_layer_count(importer->unpacker); i++) {
        int length = names ? (int)strcspn(names, ",") : 0;
        add_layer(importer,
                  length ? tb_phrase("%.*s", length, names).text : tb_phrase("layer_%d", i).text,
                  tb_phrase("texture %d of the control map", i).text);
        names = names && names[length] ? names + length + 1 : NULL;
    }
    if (!painter->document)
        return true;
    const char *given[TB_MAX_LAYERS], *source = importer->options->rules;
    for (int i = 0; i < terrain->layer_count; i++)
        given[i] = terrain->layer_names[i];
    free(painter->rules);
    painter->rules =
        tb_rules_parse(painter->document, (struct tb_list){given, terrain->layer_count},
                       source && source[0] != '{' ? source : "--rules", err);
    for (int i = terrain->layer_count; painter->rules && i < painter->rules->layer_count; i++)
        add_layer(importer, painter->rules->layer_names[i], "rules");
    return painter->rules != NULL;
}

struct tb_painter *tb_painter_open(struct tb_importer *importer, struct tb_error *err)
{
    const struct tb_import_options *options = importer->options;
    struct tb_painter *painter = tb_alloc(1, sizeof *painter, err);
    if (!painter)
        return NULL;
    painter->importer = importer;
    bool has_masks = options->masks.weights.count > 0 || options->masks.classes;
    bool has_rules = options->rules || !(has_masks || importer->unpacker);
    if (options->rules && tb_path_stamp(options->rules).kind == TB_PATH_FILE)
        tb_run_read(importer->run, options->rules);
    if ((painter->workers = tb_alloc(importer->run->jobs, sizeof *painter->workers, err)) &&
        (!has_masks ||
         (painter->masks = tb_masks_open(importer->run, &importer->frame, &options->masks, err))) &&
        (!has_rules || (painter->document = tb_rules_document(options->rules, err))) &&
        (!painter->masks || !has_rules || tb_masks_settle(painter->masks, err)) &&
        list_layers(painter, err))
        return painter;
    tb_painter_close(painter);
    return NULL;
}

void tb_painter_close(struct tb_painter *painter)
{
    if (!painter)
        return;
    for (int i = 0; painter->workers && i < painter->importer->run->jobs; i++) {
        free(painter->workers[i].heights.data);
        free(painter->workers[i].scratch.data);
    }
    tb_masks_close(painter->masks);
    tb_map_close(painter->heights);
    json_decref(painter->document);
    free(painter->rules);
    free(painter->workers);
    free(painter);
}

static struct tb_rules_window window_at(const struct tb_painter *painter, struct tb_rect rect)
{
    const struct tb_terrain *terrain = &painter->importer->folder->terrain;
    return (struct tb_rules_window){rect.width,
                                    rect.height,
                                    rect.x,
                                    rect.y,
                                    .spacing = terrain->spacing,
                                    .height_min = terrain->height_min,
                                    .height_max = terrain->height_max};
}

static bool read_window(struct tb_painter *painter, struct tb_rect rect, int worker,
                        struct tb_rules_window *window, struct tb_error *err)
{
    *window = window_at(painter, rect);
    return tb_rules_read_heights(painter->heights, rect,
                                 tb_rules_halo(painter->rules, window->spacing),
                                 &painter->workers[worker].heights, window, err);
}

static bool fill_weights(void *context, struct tb_rect rect, void *planes, int worker,
                         struct tb_error *err)
{
    struct tb_painter *painter = context;
    struct tb_unpacker *unpacker = painter->importer->unpacker;
    struct tb_rules_window window;
    return (!painter->masks || tb_masks_fill(painter->masks, rect, planes, worker, err)) &&
           (!unpacker || tb_unpack_weights(unpacker, rect, planes, worker, err)) &&
           (!painter->rules || (read_window(painter, rect, worker, &window, err) &&
                                tb_rules_paint(painter->rules, &window, planes,
                                               &painter->workers[worker].scratch, err)));
}

static bool fill_navigable(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    struct tb_painter *painter = context;
    struct tb_rules_window window;
    if (!read_window(painter, rect, worker, &window, err))
        return false;
    tb_rules_navigable(painter->rules, &window, planes);
    return true;
}

static bool fill_variation(void *context, struct tb_rect rect, void *planes, int worker,
                           struct tb_error *err)
{
    (void)worker, (void)err;
    const struct tb_painter *painter = context;
    struct tb_rules_window window = window_at(painter, rect);
    tb_rules_vary(painter->rules, painter->variation, &window, planes);
    return true;
}

/* A map that the user gave stands. */
static bool write_by_rule(struct tb_painter *painter, const char *name, bool wanted,
                          tb_tile_filler *fill, struct tb_error *err)
{
    struct tb_folder *folder = painter->importer->folder;
    return !wanted || tb_folder_has(folder, name) ||
           tb_folder_write_map(folder, name, fill, painter, err);
}

static bool write_rule_maps(struct tb_painter *painter, struct tb_error *err)
{
    const struct tb_rules *rules = painter->rules;
    painter->variation = &rules->rotation;
    if (!write_by_rule(painter, "navigable.tif", !isnan(rules->navigable_slope), fill_navigable,
                       err) ||
        !write_by_rule(painter, "rotation.tif", rules->rotation.given, fill_variation, err))
        return false;
    painter->variation = &rules->scale;
    return write_by_rule(painter, "scale.tif", rules->scale.given, fill_variation, err);
}

bool tb_painter_write(struct tb_painter *painter, struct tb_error *err)
{
    struct tb_importer *importer = painter->importer;
    struct tb_folder *folder = importer->folder;
    struct tb_masks *masks = painter->masks;
    if (painter->rules && painter->rules->mask_count > 0)
        return tb_fail(err, TB_USAGE, "--rules: a rule needs the mask \"%s\"",
                       painter->rules->mask_names[0]);
    if (painter->rules && !(painter->heights = tb_folder_open_map(folder, "height.tif", err)))
        return false;
    bool ok = tb_folder_write_map(folder, "weights.tif", fill_weights, painter, err);
    if (!ok && masks && masks->guess_wrong)
        ok = tb_masks_settle(masks, err) && list_layers(painter, err) &&
             tb_folder_write_map(folder, "weights.tif", fill_weights, painter, err);
    if (ok && masks)
        tb_masks_report(masks);
    if (ok && painter->rules && !importer->options->rules)
        tb_note(importer->run, "default-rules",
                "no weights were given, so the built-in %s rules painted the terrain by slope and "
                "height; --weights, --classes or --rules replaces them",
                tb_rules_presets[0]);
    return ok && (!painter->rules || write_rule_maps(painter, err));
}
