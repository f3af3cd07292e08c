/* weights.tif: from masks or a control map, with rules painted over them or in their place. */
#include "stage/import/rules.h"

#include "base/json.h"
#include "source/geo/reach.h"
#include "source/paint/classes.h"
#include "stage/import/regions.h"
#include "stage/import/shapes.h"
#include "stage/import/surroundings.h"

#include <stdlib.h>
#include <string.h>

struct tb_painter {
    struct tb_importer *importer;
    struct tb_masks *masks;   /* or NULL */
    struct tb_ruling *ruling; /* or NULL */
};

static void add_layer(struct tb_importer *importer, const char *name, const char *origin)
{
    struct tb_terrain *terrain = &importer->folder->terrain;
    snprintf(terrain->layer_names[terrain->layer_count++], TB_NAME_LENGTH, "%.*s",
             TB_NAME_LENGTH - 1, name);
    json_array_append_new(importer->origins, tb_json_string(origin));
}

static void list_given_layers(struct tb_painter *painter)
{
    struct tb_importer *importer = painter->importer;
    struct tb_terrain *terrain = &importer->folder->terrain;
    terrain->layer_count = 0;
    json_array_clear(importer->origins);
    for (int i = 0; painter->masks && i < painter->masks->layer_count; i++)
        add_layer(importer, painter->masks->layers[i].name,
                  tb_masks_origin(painter->masks, i).text);
    const char *names = importer->options->masks.layer_names;
    const struct tb_unpacker *unpacker = painter->masks ? NULL : importer->unpacker;
    for (int i = 0; unpacker && i < tb_unpacker_layer_count(unpacker); i++) {
        int length = names ? (int)strcspn(names, ",") : 0;
        add_layer(importer,
                  length ? tb_phrase("%.*s", length, names).text
                         : tb_unpacker_layer_name(unpacker, i).text,
                  tb_phrase("texture %d of the control map", i).text);
        names = names && names[length] ? names + length + 1 : NULL;
    }
}

static bool is_only_for_shapes(const struct tb_rules *rules, int layer)
{
    int first = 0;
    while (first < rules->rule_count && rules->rules[first].layer != layer)
        first++;
    return first < rules->rule_count && first >= rules->rule_count - rules->topmost_count;
}

static bool open_rules(struct tb_painter *painter, struct tb_error *err)
{
    if (painter->masks && !tb_masks_settle(painter->masks, err))
        return false;
    list_given_layers(painter);
    if (!(painter->ruling = tb_ruling_open(painter->importer, err)))
        return false;
    const struct tb_rules *rules = painter->ruling->rules;
    for (int i = rules->given_count; i < rules->layer_count; i++)
        add_layer(painter->importer, rules->layer_names[i],
                  is_only_for_shapes(rules, i) ? "shapes" : "rules");
    return true;
}

struct tb_painter *tb_painter_open(struct tb_importer *importer, struct tb_error *err)
{
    const struct tb_import_options *options = importer->options;
    struct tb_painter *painter = tb_alloc(1, sizeof *painter, err);
    if (!painter)
        return NULL;
    painter->importer = importer;
    bool has_masks = options->masks.weights.count > 0 || options->masks.classes;
    json_t *shapes = tb_shape_rules(importer->shaping);
    bool has_rules =
        shapes || tb_rules_given(&options->rules) || !(has_masks || importer->unpacker);
    json_decref(shapes);
    if (has_masks)
        painter->masks = tb_masks_open(importer->run, &importer->frame, &options->masks, err);
    list_given_layers(painter);
    if ((!has_masks || painter->masks) && (!has_rules || open_rules(painter, err)))
        return painter;
    tb_painter_close(painter);
    return NULL;
}

void tb_painter_close(struct tb_painter *painter)
{
    if (!painter)
        return;
    tb_ruling_close(painter->ruling);
    tb_masks_close(painter->masks);
    free(painter);
}

/* `masked` is the masks' node, if there are masks. */
static struct tb_node *weights_of(const struct tb_painter *painter, struct tb_node *masked,
                                  struct tb_error *err)
{
    const struct tb_unpacker *unpacker = painter->importer->unpacker;
    struct tb_node *given = painter->masks ? masked
                            : unpacker     ? tb_unpacker_weights(unpacker, err)
                                           : NULL;
    return painter->ruling ? tb_ruling_paint(painter->ruling, given, err) : given;
}

static bool write_weights(const struct tb_painter *painter, struct tb_error *err)
{
    struct tb_masks *masks = painter->masks;
    struct tb_node *masked = masks ? tb_masks_weights(masks, err) : NULL;
    bool ok = tb_folder_write_map(painter->importer->folder, "weights.tif",
                                  weights_of(painter, tb_share(masked), err), err) &&
              (!masks || tb_masks_report(masks, masked, err));
    tb_node_close(masked);
    return ok;
}

static void say_what_masks_used(const struct tb_masks *masks)
{
    if (masks->layer_count > 1)
        tb_run_used(masks->run, "combine");
    for (int i = 0; i < masks->file_count; i++)
        if (masks->files[i].alpha_band >= 0)
            tb_run_used(masks->run, "alpha");
}

bool tb_painter_write(struct tb_painter *painter, struct tb_error *err)
{
    struct tb_masks *masks = painter->masks;
    bool ok = write_weights(painter, err);
    if (!ok && masks && masks->guess_wrong && tb_masks_settle(masks, err)) {
        list_given_layers(painter);
        ok = write_weights(painter, err);
    }
    if (masks)
        say_what_masks_used(masks);
    return ok && (!painter->ruling || tb_ruling_finish(painter->ruling, err));
}

/* The weights go on as far as everything that they are made from does. */
static struct tb_rect reach_of_weights(const struct tb_painter *painter)
{
    struct tb_rect reach = tb_terrain_and_margin(painter->importer, TB_WEIGHT_MARGIN);
    const struct tb_masks *masks = painter->masks;
    for (int i = 0; masks && i < masks->file_count; i++)
        reach = tb_regrid_reach(&masks->files[i].overlay.regrid, reach);
    for (int i = 0; painter->ruling && i < painter->ruling->rules->mask_count; i++)
        if (painter->ruling->masks[i].overlay.raster)
            reach = tb_regrid_reach(&painter->ruling->masks[i].overlay.regrid, reach);
    return masks && masks->classes ? tb_rect_meet(reach, tb_classes_reach(masks->classes)) : reach;
}

/* This follows the reports, so that nothing past the terrain's edge is warned of. */
bool tb_painter_write_margin(struct tb_painter *painter, struct tb_error *err)
{
    struct tb_importer *importer = painter->importer;
    /* Of two layers or a control map's, no neighbour changes which are chosen. */
    if (importer->folder->terrain.layer_count <= 2 || (importer->unpacker && !painter->masks))
        return true;
    for (int i = 0; painter->masks && i < painter->masks->file_count; i++)
        painter->masks->files[i].guessed = false; /* the terrain itself has settled its layers */
    struct tb_node *masked = painter->masks ? tb_masks_weights(painter->masks, err) : NULL;
    return tb_stage_margin(importer, "weights.tif", weights_of(painter, masked, err),
                           reach_of_weights(painter), err);
}
