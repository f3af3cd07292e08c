#include "source/paint/classes.h"

#include "graph/work.h"
#include "kernels/noise.h"
#include "source/geo/reach.h"
#include "source/paint/class_table.h"
#include "store/cache/cached_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REACH = 256, OCTAVES = 3, MOST_LISTED = 12 };

struct tb_classes {
    struct tb_run *run;
    struct tb_overlay overlay;
    int band;
    struct tb_class_table table;
    struct tb_rect reach;
    int64_t origin[2]; /* of the noise */
    int radius;        /* of each of two box blurs, in samples */
    float shift;       /* the most that noise moves an edge, in samples */
    struct tb_noise noise[2][OCTAVES];
    int seed;
    double cell; /* the raster's, in samples */
    struct tb_node *numbers, *layers;
};

/* The fact of both nodes: the classes that were met, or those of them that the table lacks. */
struct class_set {
    uint8_t has_fraction;
    uint8_t bits[TB_CLASS_COUNT / 8];
};

static void add_class(struct class_set *set, int number)
{
    set->bits[number / 8] |= 1 << number % 8;
}

static bool has_class(const struct class_set *set, int number)
{
    return set->bits[number / 8] >> number % 8 & 1;
}

static void merge_sets(void *fact, const void *part)
{
    for (size_t i = 0; i < sizeof(struct class_set); i++)
        ((uint8_t *)fact)[i] |= ((const uint8_t *)part)[i];
}

static bool note_classes(struct tb_work *work)
{
    const float *numbers = work->out;
    struct class_set met = {0};
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    for (size_t i = 0; i < work->count; i++)
        if (numbers[i] >= 0 && numbers[i] < TB_CLASS_COUNT)
            add_class(&met, (int)numbers[i]);
    tb_report(work, &met);
    return true;
}

/* With no table, each class that the terrain has is a layer. */
static bool list_classes(struct tb_classes *classes, struct tb_error *err)
{
    static const struct tb_op op = {"the list of classes", .fill = note_classes,
                                    .fact_size = sizeof(struct class_set), .merge = merge_sets};
    struct tb_node *met = tb_node_new(&op, classes->numbers->shape,
                                      TB_INPUTS(tb_share(classes->numbers)), TB_NO_PARAMS, err);
    bool ok = tb_cached_sweep(classes->run, met, err) && tb_end_round(classes->run, err);
    const char *path = classes->overlay.raster->path.text;
    for (int number = 0; ok && number < TB_CLASS_COUNT; number++)
        ok = !has_class(met->fact, number) ||
             tb_class_table_add(&classes->table, number, tb_phrase("class_%d", number).text, path,
                                err);
    tb_node_close(met);
    if (ok && classes->table.layer_count == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: has no class anywhere on the terrain", path);
    if (ok)
        tb_note(classes->run, "no-class-table",
                "%s: each of its classes is a layer; --class-table nlcd, worldcover or FILE groups "
                "them",
                path);
    return ok;
}

/* How many of the terrain's samples one of the raster's cells spans. */
static double cell_span(const struct tb_regrid *regrid, struct tb_rect reach)
{
    double column = reach.x + reach.width / 2.0, row = reach.y + reach.height / 2.0;
    double x[] = {column, column + 1, column}, y[] = {row, row, row + 1};
    tb_regrid_locate(regrid, 3, x, y);
    double span = 1 / sqrt(fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])));
    return isfinite(span) ? span : 1;
}

static bool plan_edges(struct tb_classes *classes, const struct tb_mask_options *options,
                       double spacing, struct tb_error *err)
{
    double cell = cell_span(&classes->overlay.regrid, classes->reach);
    double feather =
        isnan(options->feather) ? TB_MIN(cell, MOST_REACH) : options->feather / spacing;
    double shift = !isnan(options->edge_noise) ? options->edge_noise / spacing
                   : cell < 2                  ? 0
                                               : TB_MIN(cell, MOST_REACH);
    if (feather > 2 * MOST_REACH || shift > MOST_REACH)
        return tb_fail(err, TB_USAGE,
                       "at this spacing --feather can be at most %g m and --edge-noise %g m",
                       2 * MOST_REACH * spacing, MOST_REACH * spacing);
    classes->radius = (int)lrint(feather / 4);
    classes->radius += classes->radius == 0 && feather > 1.5;
    classes->shift = (float)shift;
    classes->cell = cell;
    classes->seed = TB_MAX(options->seed, 0);
    if (feather > 1.5 || cell > 1.5 || options->feather == 0)
        tb_run_used(classes->run, "feather");
    if (shift > 0.5 || cell >= 2 || options->edge_noise == 0)
        tb_run_used(classes->run, "edge-noise");
    if (shift > 0)
        tb_run_used(classes->run, "seed");
    for (int axis = 0; axis < 2; axis++)
        for (int octave = 0; octave < OCTAVES; octave++)
            classes->noise[axis][octave] =
                tb_noise(tb_noise_hash(axis, octave, classes->seed),
                         TB_MAX(1.3 * TB_MAX(cell, shift) / (1 << octave), 1));
    return true;
}

static bool check_band(const struct tb_raster *raster, int chosen, struct tb_error *err)
{
    if (chosen != TB_UNSET)
        return chosen <= raster->bands ||
               tb_fail(err, TB_USAGE, "%s: has no band %d; --class-band can be 1 to %d",
                       raster->path.text, chosen, raster->bands);
    return raster->bands - raster->has_alpha == 1 ||
           tb_fail(
               err, TB_BAD_INPUT,
               "%s: has %d bands%s; choose the one that holds class numbers with --class-band N. "
               "`terrabake info` lists their ranges",
               raster->path.text, raster->bands,
               raster->is_rgb ? ", and colours are not classes" : "");
}

/* What lies past the terrain's edge is nothing to warn of. */
static uint8_t layer_of(const struct tb_classes *classes, float number, bool on_terrain,
                        struct class_set *unknown)
{
    if (isnan(number))
        return TB_NO_LAYER;
    if (!(number >= 0 && number < TB_CLASS_COUNT) || number != floorf(number)) {
        if (on_terrain)
            unknown->has_fraction = true;
        return TB_NO_LAYER;
    }
    uint8_t layer = tb_class_layer(&classes->table, (int)number);
    if (layer == TB_NO_LAYER && on_terrain)
        add_class(unknown, (int)number);
    return layer;
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)input;
    const struct tb_classes *classes = node->state;
    struct tb_rect reach = classes->reach;
    struct tb_rect nearest = {TB_CLAMP(area.x, reach.x, reach.x + reach.width - 1),
                              TB_CLAMP(area.y, reach.y, reach.y + reach.height - 1), 1, 1};
    return tb_rect_join(tb_rect_meet(tb_rect_grow(area, (int)ceilf(classes->shift)), reach),
                        nearest);
}

/* Each sample takes the layer of a point nearby, which noise chooses. Past the classes' reach the
 * last sample repeats. */
static bool fill_layers(struct tb_work *work)
{
    const struct tb_classes *classes = work->node->state;
    struct tb_rect window = work->area, reach = needs(work->node, 0, window);
    size_t count = work->count;
    uint8_t *layers = work->out;
    const float *numbers = tb_window(work, 0, 0);
    float *shifts = numbers ? tb_alloc(2 * count, sizeof *shifts, work->err) : NULL;
    struct class_set unknown = {0};
    bool ok = shifts;
    for (int axis = 0; ok && classes->shift > 0 && axis < 2; axis++)
        for (int octave = 0; octave < OCTAVES; octave++)
            tb_noise_add(&classes->noise[axis][octave],
                         classes->shift * 4 / 7 / (float)(1 << octave),
                         classes->origin[0] + window.x, classes->origin[1] + window.y, window.width,
                         window.height, shifts + axis * count);
    for (int y = 0, i = 0; ok && y < window.height; y++)
        for (int x = 0; x < window.width; x++, i++) {
            int column = window.x + x + (int)lrintf(shifts[i]) - reach.x;
            int row = window.y + y + (int)lrintf(shifts[count + i]) - reach.y;
            column = TB_CLAMP(column, 0, reach.width - 1);
            row = TB_CLAMP(row, 0, reach.height - 1);
            size_t at = (size_t)row * reach.width + column;
            bool on_terrain =
                tb_rect_holds(tb_bounds(work->node->shape),
                              (struct tb_rect){reach.x + column, reach.y + row, 1, 1});
            layers[i] = layer_of(classes, numbers[at], on_terrain, &unknown);
        }
    tb_report(work, &unknown);
    free(shifts);
    return ok;
}

static bool open_layers(struct tb_classes *classes, struct tb_error *err)
{
    static const struct tb_op op = {"the table or the edges of the classes", needs, fill_layers,
                                    .fact_size = sizeof(struct class_set), .merge = merge_sets};
    const double edges[] = {classes->radius, classes->shift, classes->cell, classes->seed};
    struct tb_node *node =
        tb_node_new(&op, tb_shape_like(classes->numbers, 1, TB_CELL_U8),
                    TB_INPUTS(tb_share(classes->numbers)), TB_PARAMS(edges), err);
    tb_depend_on(tb_with_state(node, classes), classes->origin, sizeof classes->origin);
    tb_depend_on(node, classes->table.layer_after, sizeof classes->table.layer_after);
    return (classes->layers = tb_depend_on(node, &classes->reach, sizeof classes->reach));
}

struct tb_classes *tb_classes_open(struct tb_run *run, const struct tb_frame *frame,
                                   const struct tb_mask_options *options, struct tb_error *err)
{
    struct tb_classes *classes = tb_alloc(1, sizeof *classes, err);
    if (!classes)
        return NULL;
    classes->run = run;
    tb_run_used(run, "class-band");
    classes->band = TB_MAX(options->class_band, 1) - 1;
    bool ok =
        tb_overlay_open_numbers(&classes->overlay, frame, options->classes, classes->band, err) &&
        check_band(classes->overlay.raster, options->class_band, err) &&
        (classes->numbers = tb_band(tb_overlay_values(&classes->overlay, err), classes->band, err));
    if (ok)
        classes->reach = tb_regrid_reach(&classes->overlay.regrid, frame->reach);
    memcpy(classes->origin, frame->origin, sizeof classes->origin);
    if (ok && plan_edges(classes, options, frame->spacing, err) &&
        (options->class_table ? tb_class_table_load(&classes->table, run, options->class_table, err)
                              : list_classes(classes, err)) &&
        open_layers(classes, err))
        return classes;
    tb_classes_close(classes);
    return NULL;
}

void tb_classes_close(struct tb_classes *classes)
{
    if (!classes)
        return;
    tb_node_close(classes->layers);
    tb_node_close(classes->numbers);
    tb_overlay_close(&classes->overlay);
    free(classes);
}

struct tb_rect tb_classes_reach(const struct tb_classes *classes)
{
    return classes->reach;
}

int tb_classes_span(const struct tb_classes *classes)
{
    return 2 * classes->radius + 1;
}

struct tb_node *tb_classes_layers(const struct tb_classes *classes)
{
    return classes->layers;
}

int tb_classes_layer_count(const struct tb_classes *classes)
{
    return classes->table.layer_count;
}

const char *tb_classes_layer_name(const struct tb_classes *classes, int layer)
{
    return classes->table.names[layer];
}

struct tb_phrase tb_classes_origin(const struct tb_classes *classes, int layer)
{
    struct tb_phrase origin =
        tb_phrase("%s class", tb_path_name(classes->overlay.raster->path.text));
    for (int number = 0, listed = 0; number < TB_CLASS_COUNT; number++)
        if (tb_class_layer(&classes->table, number) == layer)
            origin = tb_phrase("%s%s %d", origin.text, listed++ ? "," : "", number);
    return origin;
}

void tb_classes_report(const struct tb_classes *classes)
{
    const char *path = classes->overlay.raster->path.text;
    const struct class_set *unknown = classes->layers->fact;
    struct tb_phrase list = {""};
    int count = 0;
    for (int number = 0; number < TB_CLASS_COUNT; number++)
        if (has_class(unknown, number) && count++ < MOST_LISTED)
            list = tb_phrase("%s%s%d", list.text, count > 1 ? ", " : "", number);
    if (count > 0)
        tb_warn(classes->run, "unknown-classes",
                "%s: has classes that --class-table lacks, which got no weight: %s%s; add them to "
                "it, with - for a layer to leave one out",
                path, list.text, count > MOST_LISTED ? " and more" : "");
    if (unknown->has_fraction)
        tb_warn(
            classes->run, "unknown-classes",
            "%s: has values that are not whole numbers from 0 to %d, which got no weight; resample "
            "land cover by nearest neighbour only",
            path, TB_CLASS_COUNT - 1);
}
