#include "stage/import/parts.h"

#include "compute/device.h"
#include "ops/cached.h"
#include "ops/erode.h"
#include "source/mosaic/mosaic.h"
#include "stage/import/far_ground.h"
#include "stage/import/regions.h"
#include "stage/import/shapes.h"
#include "stage/import/surroundings.h"

#include <math.h>
#include <string.h>

static bool check_options(const struct tb_import_options *options, struct tb_error *err)
{
    const struct tb_mask_options *masks = &options->masks;
    const struct tb_extra_options *extras = &options->extras;
    bool has_masks = masks->weights.count > 0 || masks->classes;
    if (extras->control && !extras->from_layout)
        return tb_fail(err, TB_USAGE,
                       "--control needs --from-layout compact, terrain3d or FILE.json");
    if (extras->from_layout && !extras->control)
        return tb_fail(err, TB_USAGE, "--from-layout needs --control FILE");
    if (extras->control && has_masks && !extras->control_is_adopted)
        return tb_fail(err, TB_USAGE,
                       "--control holds the weights already; drop --weights and --classes");
    if (!masks->classes &&
        (masks->class_table || !isnan(masks->feather) || !isnan(masks->edge_noise)))
        return tb_fail(err, TB_USAGE,
                       "--class-table, --feather and --edge-noise need --classes FILE");
    if (!has_masks && masks->invert.count + masks->levels.count > 0)
        return tb_fail(err, TB_USAGE, "--invert and --mask-levels need --weights or --classes");
    if (!has_masks && masks->base_layer && extras->control)
        return tb_fail(err, TB_USAGE,
                       "a control map covers all the ground, and leaves none for --base-layer");
    return true;
}

/* `dem` is NULL when the heights come from elsewhere. */
static bool write_heights(struct tb_importer *importer, struct tb_dem *dem, struct tb_node *heights,
                          struct tb_error *err)
{
    if (!tb_void_policy(importer->options->dem.voids, &importer->voids, err) ||
        !tb_import_height_map(importer, dem, heights, err))
        return false;
    if (dem)
        tb_report_sources(importer->run, dem);
    tb_report_ground(importer->run, &importer->folder->terrain, importer->void_count,
                     tb_void_fate(importer->voids).text);
    tb_report_shapes(importer->shaping);
    return true;
}

static bool write_maps(struct tb_importer *importer, struct tb_dem *dem, struct tb_node *heights,
                       struct tb_error *err)
{
    struct tb_folder *folder = importer->folder;
    struct tb_painter *painter = NULL;
    struct tb_extra_sources *extras = NULL;
    tb_folder_outdate(folder, TB_IMPORT);
    tb_run_used(importer->run, "height-range");
    importer->origins = json_array();
    importer->margin_width = TB_HEIGHT_MARGIN;
    bool ok = (!importer->options->extras.control ||
               (importer->unpacker = tb_unpacker_open(importer, err))) &&
              (painter = tb_painter_open(importer, err)) &&
              (extras = tb_extra_sources_open(importer, err)) &&
              write_heights(importer, dem, heights, err) && tb_extra_sources_write(extras, err) &&
              (!importer->unpacker || tb_unpacker_write_fields(importer->unpacker, err)) &&
              tb_painter_write(painter, err);
    if (ok) {
        folder->stages[TB_IMPORT] = json_pack("{sI so*}", "voids", (json_int_t)importer->void_count,
                                              "regions", tb_unpacker_regions(importer->unpacker));
        tb_report_layers(importer);
        tb_note_unused_shape_masks(importer->shaping);
        ok = tb_painter_write_margin(painter, err) &&
             tb_stage_far_ground(importer, dem, importer->options->surround, err) &&
             (!tb_is_surrounded(importer) ||
              tb_stage_margin(importer, "height.tif", tb_surrounded_heights(importer, err),
                              tb_terrain_and_margin(importer, TB_HEIGHT_MARGIN), err));
    }
    tb_extra_sources_close(extras);
    tb_painter_close(painter);
    tb_unpacker_close(importer->unpacker);
    json_decref(importer->origins);
    return ok;
}

static void close_nodes(const struct tb_importer *importer)
{
    tb_node_close(importer->unfilled);
    tb_node_close(importer->beyond);
    tb_node_close(importer->surroundings);
    tb_node_close(importer->heights);
    tb_shaping_close(importer->shaping);
}

static int seed_of(const struct tb_import_options *options)
{
    return options->masks.seed == TB_UNSET ? 0 : options->masks.seed;
}

static struct tb_node *generated_ground(const struct tb_importer *importer, struct tb_error *err)
{
    const struct tb_import_options *options = importer->options;
    const struct tb_landscape *landscape = options->landscape;
    const struct tb_terrain *terrain = &importer->folder->terrain;
    struct tb_node *noise = tb_landscape_heights(
        landscape, (struct tb_size){terrain->width, terrain->height}, options->device, err);
    if (!(options->erode > 0))
        return noise;
    struct tb_erosion_site site = {
        {landscape->origin[0], landscape->origin[1]}, landscape->spacing, landscape->seed};
    struct tb_erosion_limits limits = {landscape->feature_size / landscape->spacing, 0,
                                       landscape->relief};
    return tb_erode(tb_cached(importer->run, noise, TB_EROSION_REACH + TB_TILE, err), site,
                    options->erode, limits, options->device, err);
}

bool tb_generate(struct tb_folder *folder, const struct tb_import_options *options,
                 struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_grid grid = {terrain->width, terrain->height,
                           .transform = {0, terrain->spacing, 0, 0, 0, -terrain->spacing}};
    if (terrain->georef.known)
        grid = tb_grid_of(&terrain->georef, (struct tb_size){terrain->width, terrain->height});
    struct tb_importer importer = {
        .run = folder->files.run,
        .folder = folder,
        .options = options,
        .name = folder->files.folder.text,
        .frame = {tb_sources_open(folder->files.run, folder->files.staging.text, err), grid, grid,
                  terrain->spacing, terrain->georef.known, .raw = options->dem.raw},
    };
    importer.frame.reach = tb_rect_grow(tb_terrain_and_margin(&importer, 0), TB_MAX_REACH);
    memcpy(importer.frame.origin, options->landscape->origin, sizeof importer.frame.origin);
    tb_device_expect(options->device,
                     (struct tb_workload){(double)grid.width * grid.height,
                                          .erosions = options->erode > 0, .generated = true});
    struct tb_node *ground = generated_ground(&importer, err);
    bool ok = importer.frame.sources && ground && check_options(options, err) &&
              (options->shapes.count == 0 || tb_shaping_open(&importer, tb_share(ground), err)) &&
              (importer.beyond = tb_shaped(importer.shaping, tb_share(ground), err)) &&
              write_maps(&importer, NULL, importer.beyond, err);
    tb_node_close(ground);
    close_nodes(&importer);
    tb_sources_close(importer.frame.sources);
    return ok;
}

/* How many samples one of the source's cells spans. */
static double enlargement(const struct tb_sheet *sheet, const struct tb_plan *plan)
{
    return fmax(sheet->spacing[0], sheet->spacing[1]) / plan->spacing;
}

/* The heights on the terrain's grid. They are right as far as `margin` samples past it. */
static struct tb_node *heights_within(const struct tb_importer *importer, struct tb_dem *dem,
                                      const struct tb_plan *plan, int margin, struct tb_error *err)
{
    const struct tb_import_options *options = importer->options;
    struct tb_rect rect = tb_terrain_and_margin(importer, margin);
    struct tb_georef place = plan->place;
    place.west += rect.x * place.step;
    place.north -= rect.y * place.step;
    bool eroded = options->enlarge == TB_ENLARGE_ERODED;
    struct tb_enlarging how = {plan->spacing,    eroded || options->enlarge == TB_ENLARGE_SMOOTH,
                               eroded,           options->detail,
                               seed_of(options), options->device};
    struct tb_node *heights =
        tb_dem_enlarged(dem, &place, (struct tb_size){rect.width, rect.height}, how, err);
    struct tb_erosion_site site = {.spacing = plan->spacing, .seed = how.seed};
    tb_georef_origin(&place, site.origin);
    heights = tb_erode(heights, site, options->erode,
                       (struct tb_erosion_limits){INFINITY, -INFINITY, INFINITY}, how.device, err);
    return tb_crop(heights, (struct tb_rect){-rect.x, -rect.y, plan->size.width, plan->size.height},
                   err);
}

/* The finest source that is large enough to be half of the terrain, or else the coarsest. */
static const struct tb_sheet *main_sheet(const struct tb_dem *dem, const struct tb_plan *plan)
{
    const struct tb_sheet *sheet = tb_finest_sheet(dem);
    double half = plan->spacing * plan->size.width * plan->spacing * plan->size.height / 2;
    while (sheet > dem->sheets &&
           sheet->spacing[0] * sheet->grid.width * sheet->spacing[1] * sheet->grid.height < half)
        sheet--;
    return sheet;
}

static void note_enlargement(struct tb_importer *importer, const struct tb_dem *dem,
                             const struct tb_plan *plan)
{
    double most = enlargement(&dem->sheets[0], plan),
           usual = enlargement(main_sheet(dem, plan), plan);
    importer->source_cell = usual >= TB_LEAST_ENLARGEMENT ? usual * plan->spacing : 0;
    if (most > 1 + 1e-6)
        tb_run_used(importer->run, "enlarge");
    if (usual > 3 - 1e-6 && importer->options->enlarge == TB_UNSET)
        tb_note(
            importer->run, "enlarged",
            "%s: is enlarged %.3g times, which may show creases along its grid; --enlarge "
            "smooth has none, --enlarge eroded adds gullies too, and --enlarge monotone keeps this "
            "surface, which never overshoots",
            importer->name, usual);
    if (importer->options->erode > 0 ||
        (importer->options->enlarge == TB_ENLARGE_ERODED && most >= TB_LEAST_ENLARGEMENT))
        tb_run_used(importer->run, "seed");
    if (!(importer->options->detail > 0))
        return;
    tb_run_used(importer->run, "detail");
    tb_run_used(importer->run, "seed");
    if (most < TB_LEAST_ENLARGEMENT)
        tb_warn(importer->run, "not-enlarged",
                "%s: is not enlarged, so --detail only disturbs what was measured; give a finer "
                "--resolution or a larger --size",
                importer->name);
}

/* Gives the terrain's heights, and sets those beyond it. */
static struct tb_node *shaped_heights(struct tb_importer *importer, struct tb_dem *dem,
                                      const struct tb_plan *plan, struct tb_error *err)
{
    if (importer->options->shapes.count > 0 &&
        !tb_shaping_open(importer, heights_within(importer, dem, plan, TB_SHAPE_CONTEXT, err), err))
        return NULL;
    struct tb_node *heights =
        tb_shaped(importer->shaping, heights_within(importer, dem, plan, 0, err), err);
    if (heights && !(importer->options->erode > 0)) /* erosion reads each sample many times */
        tb_dem_stream(dem);
    if (!heights || !tb_is_surrounded(importer))
        return heights;
    struct tb_node *beyond = heights_within(importer, dem, plan, TB_FARTHEST_SURROUNDINGS, err);
    if ((importer->beyond = tb_shaped(importer->shaping, beyond, err)))
        return heights;
    tb_node_close(heights);
    return NULL;
}

static bool import_planned(struct tb_folder *folder, struct tb_dem *dem, const struct tb_plan *plan,
                           const struct tb_import_options *options, bool heights_alone,
                           struct tb_error *err)
{
    tb_terrain_from_plan(&folder->terrain, plan);
    struct tb_importer importer = {
        .run = folder->files.run,
        .folder = folder,
        .options = options,
        .name = dem->pieces[0].raster->path.text,
        .frame = {dem->sources, tb_grid_of(&plan->place, plan->size), tb_finest_sheet(dem)->grid,
                  plan->spacing, dem->placed, .raw = options->dem.raw,
                  .arrangement = dem->arrangement},
    };
    if (tb_area(plan->reach) > 0) {
        importer.frame.reach = plan->reach;
        importer.frame.origin[0] = -plan->reach.x;
        importer.frame.origin[1] = -plan->reach.y;
    }
    int erosions = (options->enlarge == TB_ENLARGE_ERODED) + (options->erode > 0);
    tb_device_expect(
        options->device,
        (struct tb_workload){(double)plan->size.width * plan->size.height, .erosions = erosions});
    struct tb_node *heights = shaped_heights(&importer, dem, plan, err);
    note_enlargement(&importer, dem, plan);
    bool ok = heights && (heights_alone ? write_heights : write_maps)(&importer, dem, heights, err);
    tb_node_close(heights);
    close_nodes(&importer);
    return ok;
}

static bool import_sources(struct tb_folder *folder, struct tb_list sources,
                           const struct tb_import_options *options, bool heights_alone,
                           struct tb_error *err)
{
    double started = tb_seconds();
    struct tb_run *run = folder->files.run;
    struct tb_plan plan;
    struct tb_dem *dem = NULL;
    struct tb_adopted_regions regions;
    struct tb_import_options completed = *options;
    options = &completed;
    bool ok = tb_adopt_regions(run, &sources, &completed, &regions, err) &&
              check_options(options, err) &&
              (dem = tb_dem_open(run, sources, &options->dem, folder->files.staging.text, err)) &&
              tb_plan_grid(dem, &options->plan, &plan, err);
    tb_run_timed(run, "opening the heights", started);
    ok = ok && import_planned(folder, dem, &plan, options, heights_alone, err);
    tb_dem_close(dem);
    return ok;
}

bool tb_import(struct tb_folder *folder, struct tb_list sources,
               const struct tb_import_options *options, struct tb_error *err)
{
    return import_sources(folder, sources, options, false, err);
}

bool tb_import_heights_alone(struct tb_folder *folder, struct tb_list sources,
                             const struct tb_import_options *options, struct tb_error *err)
{
    return import_sources(folder, sources, options, true, err);
}
