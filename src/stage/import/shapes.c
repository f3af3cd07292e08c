#include "stage/import/shapes.h"

#include "base/json.h"
#include "source/vector/features.h"
#include "stage/import/kept_reads.h"
#include "stage/import/surroundings.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* One --shape. */
struct shaping_step {
    struct tb_shape_request request;
    /* Roads that follow one another share the first one's drawing, so that they meet; as do rivers.
     */
    struct tb_drawing own, *drawing;
    struct tb_node *shaped; /* the terrain's heights, once its own drawing is on them; or NULL */
    int features;
    bool mask_is_used;
};

struct tb_shaping {
    struct tb_importer *importer;
    float void_height;
    int count;
    struct shaping_step steps[];
};

static bool moves_ground(const struct shaping_step *step)
{
    return step->drawing == &step->own && step->request.kind <= TB_LAKE;
}

static bool read_files(struct tb_shaping *shaping, struct tb_error *err)
{
    struct tb_importer *importer = shaping->importer;
    for (int i = 0; i < shaping->count; i++)
        if (!tb_parse_shape(importer->options->shapes.items[i], &shaping->steps[i].request, err))
            return false;
    for (int i = 0; i < shaping->count; i++) {
        struct shaping_step *step = &shaping->steps[i];
        enum tb_figure_kind kind = step->request.kind;
        step->own =
            (struct tb_drawing){kind, importer->frame.spacing, tb_terrain_and_margin(importer, 0),
                                .context = tb_terrain_and_margin(importer, TB_SHAPE_CONTEXT)};
        bool joins = i > 0 && kind <= TB_RIVER && step[-1].request.kind == kind;
        step->drawing = joins ? step[-1].drawing : &step->own;
        if (!tb_draw_features(importer->run, &importer->frame, &step->request, step->drawing, i,
                              &step->features, err))
            return false;
    }
    return true;
}

bool tb_shaping_open(struct tb_importer *importer, struct tb_node *ground, struct tb_error *err)
{
    double started = tb_seconds();
    int count = importer->options->shapes.count;
    struct tb_void_policy voids;
    struct tb_shaping *shaping = importer->shaping =
        tb_alloc(1, sizeof *shaping + count * sizeof *shaping->steps, err);
    bool ok = shaping && ground && tb_void_policy(importer->options->dem.voids, &voids, err);
    if (ok) {
        *shaping = (struct tb_shaping){importer, voids.height, count};
        if (importer->options->erode > 0 || importer->options->enlarge == TB_ENLARGE_ERODED)
            ground = tb_kept_reads(importer->run, ground, err);
        ok = (ground = tb_rescale(ground, 1, 0, voids.height, err)) && read_files(shaping, err);
    }
    tb_run_timed(importer->run, "reading the shapes", started);
    started = tb_seconds();
    for (int i = 0; ok && i < count; i++) {
        struct shaping_step *step = &shaping->steps[i];
        if (step->drawing == &step->own)
            ok = tb_drawing_settle(step->drawing, importer->run->jobs, ground, err);
        if (ok && moves_ground(step))
            ok = (ground = tb_cut_and_fill(ground, step->drawing, voids.height, err));
    }
    tb_run_timed(importer->run, "finding the shapes' heights", started);
    tb_node_close(ground);
    return ok;
}

void tb_shaping_close(struct tb_shaping *shaping)
{
    for (int i = 0; shaping && i < shaping->count; i++) {
        tb_node_close(shaping->steps[i].shaped);
        tb_drawing_free(&shaping->steps[i].own);
    }
    free(shaping);
}

struct tb_node *tb_shaped(struct tb_shaping *shaping, struct tb_node *heights, struct tb_error *err)
{
    for (int i = 0; shaping && i < shaping->count; i++) {
        struct shaping_step *step = &shaping->steps[i];
        if (!moves_ground(step))
            continue;
        heights = tb_cut_and_fill(heights, step->drawing, shaping->void_height, err);
        if (!step->shaped)
            step->shaped = tb_share(heights);
    }
    return heights;
}

static void report_largest(const struct tb_shaping *shaping, bool of_cuts)
{
    struct tb_run *run = shaping->importer->run;
    struct tb_earthwork largest = {0};
    const char *kind = NULL;
    for (int i = 0; i < shaping->count; i++) {
        const struct shaping_step *step = &shaping->steps[i];
        const struct tb_earthworks *works = step->shaped ? step->shaped->fact : NULL;
        if (works && (of_cuts ? works->cut : works->fill).metres > largest.metres) {
            largest = of_cuts ? works->cut : works->fill;
            kind = tb_figure_kind_names[step->request.kind];
        }
    }
    if (kind)
        tb_say(run, "         the largest %s is %.2f m, for a %s at sample %d,%d",
               of_cuts ? "cut" : "fill", largest.metres, kind, largest.x, largest.y);
    tb_result(run, of_cuts ? "largest_cut" : "largest_fill",
              kind ? json_pack("{sf ss s[ii]}", "metres", (double)largest.metres, "kind", kind,
                               "at", largest.x, largest.y)
                   : json_null());
}

static void note_doubts(struct tb_run *run, const struct shaping_step *step)
{
    const struct tb_drawing *drawing = &step->own;
    int adrift = 0;
    for (int i = 0; moves_ground(step) && i < drawing->index.count; i++) {
        int polygon = i - drawing->strokes.count;
        double height = polygon < 0 ? drawing->heights[drawing->strokes.items[i].first_station]
                                    : drawing->polygons.items[polygon].figure.level;
        struct tb_rect box = drawing->index.boxes[i];
        adrift += isnan(height) && tb_rect_holds(tb_rect_grow(drawing->terrain, -1), box);
    }
    if (adrift > 0)
        tb_warn(run, "shape-on-voids",
                "%s: a %s lies wholly on voids, so it has no height and moved no ground; give "
                "--voids a height",
                step->request.path.text, tb_figure_kind_names[drawing->kind]);
    if (drawing->reversed > 0)
        tb_note(run, "river-reversed", "%s: turned %d of its lines round, since they ran uphill",
                step->request.path.text, drawing->reversed);
}

void tb_report_shapes(const struct tb_shaping *shaping)
{
    if (!shaping)
        return;
    struct tb_run *run = shaping->importer->run;
    json_t *shapes = json_array();
    for (int i = 0; i < shaping->count; i++) {
        const struct shaping_step *step = &shaping->steps[i];
        const char *kind = tb_figure_kind_names[step->request.kind];
        tb_say(run, "%-8s %s: %s, %d feature%s", i ? "" : "Shapes", step->request.path.text, kind,
               step->features, step->features == 1 ? "" : "s");
        json_array_append_new(shapes, json_pack("{ss so si}", "kind", kind, "path",
                                                tb_json_string(step->request.path.text), "features",
                                                step->features));
        note_doubts(run, step);
    }
    tb_result(run, "shapes", shapes);
    report_largest(shaping, true);
    report_largest(shaping, false);
}

/* The mask that a step's layer is painted through. No name of a user's can be the same. */
static struct tb_phrase own_mask(int step)
{
    return tb_phrase("--shape=%d", step + 1);
}

json_t *tb_shape_rules(const struct tb_shaping *shaping)
{
    json_t *rules = json_array();
    for (int i = 0; shaping && i < shaping->count; i++)
        if (shaping->steps[i].request.layer.text[0])
            json_array_append_new(rules,
                                  json_pack("{so ss}", "layer",
                                            tb_json_string(shaping->steps[i].request.layer.text),
                                            "mask", own_mask(i).text));
    json_t *document = json_array_size(rules) ? json_pack("{sO}", "paint", rules) : NULL;
    json_decref(rules);
    return document;
}

/* With no name, whether it makes holes. */
static bool is_in_mask(const struct tb_shaping *shaping, int step, const char *name)
{
    const struct tb_shape_request *request = &shaping->steps[step].request;
    return name ? strcasecmp(request->mask.text, name) == 0 ||
                      strcasecmp(own_mask(step).text, name) == 0
                : request->kind == TB_CUT_AWAY;
}

bool tb_is_shape_mask(const struct tb_shaping *shaping, const char *name)
{
    for (int i = 0; shaping && i < shaping->count; i++)
        if (is_in_mask(shaping, i, name))
            return true;
    return false;
}

static struct tb_node *coverage(const struct tb_shaping *shaping, const char *name,
                                struct tb_error *err)
{
    const struct tb_grid *grid = &shaping->importer->frame.terrain;
    struct tb_drawn_group *groups = tb_alloc(shaping->count, sizeof *groups, err);
    int count = 0;
    for (int i = 0; groups && i < shaping->count; i++)
        if (is_in_mask(shaping, i, name))
            groups[count++] = (struct tb_drawn_group){shaping->steps[i].drawing, i};
    struct tb_node *node =
        groups ? tb_coverage(groups, count, (struct tb_size){grid->width, grid->height}, !name, err)
               : NULL;
    free(groups);
    return node;
}

struct tb_node *tb_shape_mask(struct tb_shaping *shaping, const char *name, struct tb_error *err)
{
    for (int i = 0; i < shaping->count; i++)
        shaping->steps[i].mask_is_used |=
            strcasecmp(shaping->steps[i].request.mask.text, name) == 0;
    return coverage(shaping, name, err);
}

void tb_note_unused_shape_masks(const struct tb_shaping *shaping)
{
    for (int i = 0; shaping && i < shaping->count; i++) {
        const char *name = shaping->steps[i].request.mask.text;
        if (*name && !shaping->steps[i].mask_is_used)
            tb_note(shaping->importer->run, "shape-mask-unused",
                    "no rule uses the mask %s; add one, such as --paint LAYER,mask=%s", name, name);
    }
}

bool tb_shapes_make_holes(const struct tb_shaping *shaping)
{
    return tb_is_shape_mask(shaping, NULL);
}

struct tb_node *tb_shape_holes(const struct tb_shaping *shaping, struct tb_error *err)
{
    return coverage(shaping, NULL, err);
}
