/* The unreal target: a Landscape's heightmap, a weight map for each layer, and visibility. */
#include "export/common/fitted.h"
#include "export/common/pictures.h"
#include "export/common/place.h"
#include "export/common/side_maps.h"
#include "export/common/starters.h"
#include "export/mesh/mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ADVISED_ACROSS = 32, MOST_ACROSS = 256, MOST_TYPED_QUADS = 8191, CENTIMETRES = 100 };

struct component {
    int quads, sections; /* of a section; along a component's side */
};

/* Every legal component, the ones that Epic recommends first. */
static const struct component components[] = {{63, 2},  {127, 2}, {63, 1}, {255, 2},
                                              {127, 1}, {255, 1}, {31, 2}, {31, 1},
                                              {15, 2},  {15, 1},  {7, 2},  {7, 1}};

struct landscape {
    struct component component;
    struct tb_fit fit;
    struct tb_pictures pictures;
    double corner[2];
};

static int quads_of(struct component component)
{
    return component.quads * component.sections;
}

static bool is_legal(int side, struct component component)
{
    int quads = quads_of(component);
    return side > 1 && (side - 1) % quads == 0 && (side - 1) / quads <= ADVISED_ACROSS;
}

static bool find_exact(struct tb_size size, struct component *found)
{
    for (size_t i = 0; i < TB_COUNT(components); i++)
        if (is_legal(size.width, components[i]) && is_legal(size.height, components[i])) {
            *found = components[i];
            return true;
        }
    return false;
}

static bool try_component(struct tb_fit *fit, struct component component, struct tb_fit_rule rule,
                          const struct tb_folder *folder, const struct tb_export_options *options)
{
    struct tb_error ignored;
    rule.unit = quads_of(component);
    return tb_fit_plan(fit, folder, &rule, options, &ignored);
}

static bool is_advised(const struct tb_fit *fit)
{
    return TB_MAX(fit->x.pieces, fit->y.pieces) <= ADVISED_ACROSS;
}

/* 63 quads in 2 x 2 sections, unless that makes too many components, or not even one. */
static struct component usual_component(struct tb_size size, const struct tb_fit_rule *rule,
                                        const struct tb_folder *folder,
                                        const struct tb_export_options *options)
{
    static const struct component ladder[] = {{7, 1},  {15, 1},  {31, 1}, {63, 1},
                                              {63, 2}, {127, 2}, {255, 2}};
    int longer = TB_MAX(size.width, size.height) - 1, shorter = TB_MIN(size.width, size.height) - 1;
    size_t rung = 4;
    while (rung > 0 && quads_of(ladder[rung]) > shorter)
        rung--;
    for (struct tb_fit fit; rung + 1 < TB_COUNT(ladder); rung++)
        if (longer / quads_of(ladder[rung]) <= ADVISED_ACROSS &&
            (options->fit_size.width ||
             !try_component(&fit, ladder[rung], *rule, folder, options) || is_advised(&fit)))
            break;
    return ladder[rung];
}

/* How far a fit is from the terrain, where 1 is worth another component than the usual one. Few
 * legal sizes divide into equal tiles, and few have the terrain's proportions. */
static double misfit(const struct tb_fit *fit, const struct tb_terrain *terrain, bool abut)
{
    const double size_worth_changing = log(1.25), padding_worth_changing = 0.03;
    double area = (double)fit->x.size * fit->y.size, cost = 0;
    if (abut)
        cost += fabs(log(area / terrain->width / terrain->height)) / size_worth_changing;
    if (fit->mode == TB_FIT_RESAMPLE)
        cost += (1 - (double)fit->x.ground * fit->y.ground / area) / padding_worth_changing;
    return cost;
}

static struct component best_component(struct component usual, const struct tb_fit_rule *rule,
                                       const struct tb_folder *folder,
                                       const struct tb_export_options *options)
{
    double least = INFINITY;
    struct component best = usual;
    for (size_t i = 0; i <= TB_COUNT(components); i++) {
        struct component candidate = i == 0 ? usual : components[i - 1];
        struct tb_fit fit;
        /* A small terrain is not blown up to fill a large component. */
        bool too_large = !options->abut && quads_of(candidate) > quads_of(usual);
        if (too_large || !try_component(&fit, candidate, *rule, folder, options) ||
            (i > 0 && !is_advised(&fit)))
            continue;
        double cost = misfit(&fit, &folder->terrain, options->abut);
        if (cost < least - 1) {
            least = cost;
            best = candidate;
        }
    }
    return best;
}

static bool plan(struct landscape *landscape, const struct tb_folder *folder,
                 const struct tb_export_options *options, struct tb_error *err)
{
    struct tb_size size = {folder->terrain.width, folder->terrain.height},
                   asked = options->fit_size;
    if (asked.width)
        size = (struct tb_size){asked.width, asked.height ? asked.height : asked.width};
    bool tiled = options->tile != TB_UNSET, separate = tiled && !options->abut;
    struct tb_size tile = {options->tile, options->tile};
    if (options->abut && !tiled)
        return tb_fail(err, TB_USAGE, "--abut needs --tile N");
    if (separate && !find_exact(tile, &landscape->component))
        return tb_fail(err, TB_USAGE,
                       "--tile: %d is no landscape size; try 127, 253, 505, 1009, 2017, 4033 or "
                       "8129, or add --abut for Unreal 5's tiled import",
                       options->tile);
    struct tb_fit_rule rule = {
        .target = "unreal",
        .usual = TB_FIT_RESAMPLE,
        .shared = 1,
        .most_pieces = MOST_ACROSS,
        .square_cells = true, /* the import panel sets X and Y scale together */
        .abutting_tile = options->abut ? options->tile : 0,
    };
    if (!separate && !find_exact(size, &landscape->component))
        landscape->component = usual_component(size, &rule, folder, options);
    if (!separate && !asked.width)
        landscape->component = best_component(landscape->component, &rule, folder, options);
    rule.unit = separate ? options->tile - 1 : quads_of(landscape->component);
    struct tb_fit *fit = &landscape->fit;
    if (!tb_fit_plan(fit, folder, &rule, options, err))
        return false;
    if (options->abut)
        tile = (struct tb_size){tb_abutting_tile(fit->x.size, options->tile),
                                tb_abutting_tile(fit->y.size, options->tile)};
    landscape->pictures = (struct tb_pictures){.size = {fit->x.size, fit->y.size},
                                               .numbering = tiled ? TB_WITH_LETTERS : TB_UNNUMBERED,
                                               .tile = tile,
                                               .shared = separate};
    return tb_check_tile_count(tb_pictures_tiles(&landscape->pictures), err) &&
           tb_place_corner(fit, folder, options, landscape->corner, err);
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct landscape landscape;
    return plan(&landscape, folder, options, err);
}

/* The heights, each layer, then visibility. */
static bool fill(void *context, struct tb_rect rect, void *const *pictures, int worker,
                 struct tb_error *err)
{
    (void)worker;
    const struct tb_fitted *fitted = context;
    const struct tb_terrain *terrain = fitted->terrain;
    uint8_t *planes = tb_fitted_weights(fitted, rect, err);
    if (!planes)
        return false;
    for (int layer = 0; layer < terrain->layer_count; layer++)
        memcpy(pictures[1 + layer], planes + layer * tb_area(rect), tb_area(rect));
    free(planes);
    return tb_fitted_steps(fitted, terrain->height_min, terrain->height_max, rect, pictures[0],
                           err) &&
           (!tb_fitted_has_holes(fitted) ||
            tb_fitted_holes(fitted, rect, pictures[1 + terrain->layer_count], err));
}

static void report_tiles(struct tb_export_job *job, const struct landscape *landscape)
{
    const struct tb_pictures *pictures = &landscape->pictures;
    struct tb_size tiles = tb_pictures_tiles(pictures);
    json_object_update_new(job->settings,
                           json_pack("{s[ii] s[ii] sb}", "tiles", tiles.width, tiles.height,
                                     "tile_size", pictures->tile.width, pictures->tile.height,
                                     "shared_edges", pictures->shared));
    tb_say(job->run, "  Tiles: %d x %d, each %d x %d, from x0_y0 in the north-west", tiles.width,
           tiles.height, pictures->tile.width, pictures->tile.height);
    if (!pictures->shared)
        return;
    tb_say(job->run,
           "  Each tile is a landscape; the locations are x0_y0's. Add %.10g to X for each x, and "
           "%.10g to Y for each y.",
           (pictures->tile.width - 1) * landscape->fit.x.spacing * CENTIMETRES,
           (pictures->tile.height - 1) * landscape->fit.y.spacing * CENTIMETRES);
    tb_say(job->run, "  Unreal 5's tiled import needs tiles that share no edges: add --abut.");
}

static void report_limits(struct tb_run *run, struct tb_size size, int component_count)
{
    static const char remedy[] =
        "--tile 8129 makes several landscapes, and --fit-size 8129 a smaller one";
    if (TB_MAX(size.width, size.height) - 1 > MOST_TYPED_QUADS)
        tb_note(
            run, "large-landscape",
            "unreal: the panel cuts a typed size to %d quads a side, so leave the sections and "
            "components as it fills them in from the file, in a World Partition level of Unreal "
            "5; otherwise %s",
            MOST_TYPED_QUADS, remedy);
    if (component_count > ADVISED_ACROSS * ADVISED_ACROSS)
        tb_warn(run, "many-components",
                "unreal: %d components is more than the 1024 that Epic advises; %s",
                component_count, remedy);
}

static void report(struct tb_export_job *job, const struct landscape *landscape)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    const struct tb_fit *fit = &landscape->fit;
    struct tb_run *run = job->run;
    struct component component = landscape->component;
    struct tb_size size =
        landscape->pictures.shared ? landscape->pictures.tile : landscape->pictures.size;
    int across = (size.width - 1) / quads_of(component);
    int down = (size.height - 1) / quads_of(component);
    /* A height is location Z + (value - 32768) / 128 * scale Z, in centimetres. */
    double scale[] = {fit->x.spacing * CENTIMETRES, fit->y.spacing * CENTIMETRES,
                      tb_height_span(terrain) * CENTIMETRES * 128 / 65535};
    double at[] = {landscape->corner[0] * CENTIMETRES, landscape->corner[1] * CENTIMETRES,
                   terrain->height_min * CENTIMETRES + 256 * scale[2]};
    /* The import panel asks for the middle, and puts the actor at the corner. It halves the quads
     * as whole numbers, except in late releases of Unreal 5. */
    struct tb_size half = {(size.width - 1) / 2, (size.height - 1) / 2};
    double middle[] = {at[0] + half.width * scale[0], at[1] + half.height * scale[1]};
    tb_fit_report(job, fit, "unreal");
    tb_export_layer_names(job);
    json_object_update_new(
        job->settings,
        json_pack("{si si s[ii] s[fff] s[fff] s[fff]}", "section_quads", component.quads,
                  "sections_per_component", component.sections, "components", across, down, //
                  "scale", scale[0], scale[1], scale[2], "location", at[0], at[1], at[2],   //
                  "import_location", middle[0], middle[1], at[2]));
    tb_say(run, "  In Landscape mode, under Import from File, enter:");
    tb_say(run, "    Heightmap File          height%s.png",
           landscape->pictures.numbering == TB_UNNUMBERED ? "" : "_x0_y0");
    tb_say(run, "    Location                %.10g, %.10g, %.10g", middle[0], middle[1], at[2]);
    tb_say(run, "    Scale                   %.10g, %.10g, %.10g", scale[0], scale[1], scale[2]);
    tb_say(run, "    Section Size            %dx%d Quads", component.quads, component.quads);
    tb_say(run, "    Sections Per Component  %dx%d", component.sections, component.sections);
    tb_say(run, "    Number of Components    %d x %d", across, down);
    tb_say(run, "    Overall Resolution      %d x %d", size.width, size.height);
    tb_say(run, "  The actor then stands at %.10g, %.10g, %.10g. +X is east and +Y south.", at[0],
           at[1], at[2]);
    if (size.width % 2 == 0 || size.height % 2 == 0)
        tb_say(run,
               "  Late releases of Unreal 5 put it half a sample north or west of that; if so, "
               "move it there.");
    if (landscape->pictures.numbering != TB_UNNUMBERED)
        report_tiles(job, landscape);
    tb_place_report(job, fit, landscape->corner);
    report_limits(run, size, across * down);
}

static bool write_unreal(struct tb_export_job *job, struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct landscape landscape;
    struct tb_fitted fitted = {0};
    struct tb_picture items[TB_MAX_LAYERS + 2] = {
        tb_picture("height", TB_IMAGE_PNG, TB_DEPTH_U16, 1)};
    for (int layer = 0; layer < terrain->layer_count; layer++)
        items[1 + layer] =
            tb_picture(tb_layer_stem(terrain, layer).text, TB_IMAGE_PNG, TB_DEPTH_U8, 1);
    items[1 + terrain->layer_count] = tb_picture("visibility", TB_IMAGE_PNG, TB_DEPTH_U8, 1);
    bool ok = plan(&landscape, job->folder, job->options, err) &&
              tb_fitted_open(&fitted, job->folder, &landscape.fit, err);
    if (ok) {
        landscape.pictures.items = items;
        landscape.pictures.count = 1 + terrain->layer_count + tb_fitted_has_holes(&fitted);
        landscape.pictures.fill = fill;
        landscape.pictures.context = &fitted;
        report(job, &landscape);
        if (tb_fitted_has_holes(&fitted))
            tb_say(job->run, "  Import visibility.png into the Visibility layer; the material "
                             "needs a Landscape Visibility Mask node.");
        ok = tb_warn_of_clamping(job->run, fitted.terrain, tb_share(fitted.height), err) &&
             tb_pictures_write(job, &landscape.pictures, err) &&
             tb_write_side_maps(job, "unreal", &landscape.fit, landscape.pictures,
                                (const char *const[]){"holes", NULL}, err) &&
             tb_export_surround(job, &landscape.fit, landscape.corner, err);
    }
    tb_fitted_close(&fitted);
    return ok;
}

const struct tb_target tb_target_unreal = {
    .name = "unreal",
    .options = (const char *const[]){"fit", "fit-size", "tile", "abut", "place", "anchor",
                                     "anchor-degrees", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_unreal,
};
