#include "source/gdal/gdal.h"
#include "source/mosaic/mosaic.h"
#include "source/voids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REMARKED = 3 }; /* sources whose guesses are spelled out; the rest are much the same */

/* Thumbnails lie among downloads, and other files with no place cannot be arranged. */
static bool choose_files(struct tb_dem *dem, struct tb_error *err)
{
    struct tb_gathering *files = &dem->files;
    bool any_placed = false;
    for (int i = 0; i < files->count; i++)
        any_placed |= files->items[i].raster->placed;
    for (int i = 0; i < files->count && files->count > 1; i++) {
        struct tb_gathered *item = &files->items[i];
        if (item->raster->placed)
            continue;
        if (!any_placed || !item->from_folder)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: has no place on the map, so it cannot be joined to %s; name one "
                           "source, or the tiles of one name_x0_y0 set. Masks go after --weights",
                           item->raster->path.text, files->items[i == 0].raster->path.text);
        tb_note(dem->run, "source-skipped", "%s: has no place on the map, and was left out",
                item->raster->path.text);
        tb_raster_close(item->raster);
        memmove(item, item + 1, (--files->count - i--) * sizeof *item);
    }
    if (files->count > 1 && !(isnan(dem->options.spacing) && isnan(dem->options.ground_width)))
        return tb_fail(err, TB_USAGE, "a mosaic has its own spacing; --resolution resamples it");
    return true;
}

/* Whether the same would be said of both. */
static bool are_labelled_alike(const struct tb_raster *a, const struct tb_raster *b)
{
    return a->height_unit == b->height_unit && a->holds_depths == b->holds_depths &&
           strcmp(a->unknown_unit, b->unknown_unit) == 0 && a->scale == b->scale &&
           a->is_picture == b->is_picture && fabs(b->transform[1] / a->transform[1] - 1) < 0.5 &&
           (a->crs && b->crs ? strcmp(a->crs, b->crs) == 0 : a->crs == b->crs);
}

/* No --z-scale can turn a survey of the sea bed over and leave the land beside it. */
static void turn_depths_among_heights(struct tb_dem *dem)
{
    int depths = 0;
    for (int i = 0; i < dem->files.count; i++)
        depths += dem->files.items[i].raster->holds_depths;
    for (int i = 0; i < dem->files.count; i++) {
        struct tb_raster *raster = dem->files.items[i].raster;
        if (raster->holds_depths && depths < dem->files.count && !(dem->options.z_scale < 0)) {
            raster->scale = -raster->scale;
            raster->offset = 0 - raster->offset;
            raster->holds_depths = false;
        }
    }
}

/* A folder may hold a DSM, a hillshade or an older survey for each tile of the DEM. */
static void warn_of_hidden_files(const struct tb_dem *dem)
{
    json_t *latest = json_object(); /* {place and size: the index of the last file there} */
    for (int i = 0, warned = 0; i < dem->piece_count && warned < MOST_REMARKED; i++) {
        const struct tb_piece *piece = &dem->pieces[i];
        const double *t = piece->grid.transform;
        struct tb_phrase place = tb_phrase("%d %d %.17g %.17g %.9g", piece->grid.width,
                                           piece->grid.height, t[0], t[3], t[1]);
        const json_t *index = json_object_get(latest, place.text);
        const struct tb_piece *under = &dem->pieces[json_integer_value(index)];
        if (index && dem->files.items[i].from_folder &&
            tb_crs_same(under->grid.crs, piece->grid.crs)) {
            tb_warn(dem->run, "same-ground",
                    "%s: covers the same ground as %s, and hides it; if one is not a DEM, name the "
                    "files instead of their folder",
                    piece->raster->path.text, under->raster->path.text);
            warned++;
        }
        json_object_set_new(latest, place.text, json_integer(i));
    }
    json_decref(latest);
}

static bool open_pieces(struct tb_dem *dem, struct tb_error *err)
{
    if (!(dem->pieces = tb_alloc(dem->files.count, sizeof *dem->pieces, err)))
        return false;
    turn_depths_among_heights(dem);
    for (int i = 0; i < dem->files.count; i++) {
        struct tb_raster *raster = dem->files.items[i].raster;
        if (raster->crs && !tb_gdal_start(dem->run, raster->path.text, false, err))
            return false;
        const struct tb_raster *before = dem->files.items[TB_MAX(i - 1, 0)].raster;
        bool quiet = i >= MOST_REMARKED && are_labelled_alike(before, raster);
        if (!tb_piece_open(&dem->pieces[dem->piece_count++], raster, &dem->options, quiet, err))
            return false;
    }
    dem->placed = dem->pieces[0].placed;
    warn_of_hidden_files(dem);
    return true;
}

static bool check_options(const struct tb_dem_options *options, struct tb_error *err)
{
    struct tb_void_policy policy;
    if (!isnan(options->spacing) && !isnan(options->ground_width))
        return tb_fail(err, TB_USAGE, "--spacing and --ground-width say the same thing; give one");
    if (options->tile_overlap != TB_UNSET && options->tile_edges > TB_EDGES_AUTO)
        return tb_fail(err, TB_USAGE,
                       "--tile-edges and --tile-overlap say the same thing; give one");
    if (options->crs && options->ground_units != TB_UNSET)
        return tb_fail(err, TB_USAGE, "--source-crs has its own units; drop --ground-units");
    if (options->units != TB_UNSET && options->source_range.given)
        return tb_fail(err, TB_USAGE,
                       "--source-range is for values with no unit; drop it or --units");
    if (options->encoding != TB_UNSET && (options->band != TB_UNSET || options->units != TB_UNSET))
        return tb_fail(err, TB_USAGE,
                       "--encoding gives metres from three bands; drop --band and --units");
    return tb_void_policy(options->voids, &policy, err);
}

struct tb_dem *tb_dem_open(struct tb_run *run, struct tb_list paths,
                           const struct tb_dem_options *options, const char *scratch,
                           struct tb_error *err)
{
    struct tb_dem *dem = tb_alloc(1, sizeof *dem, err);
    if (!dem)
        return NULL;
    dem->run = run;
    dem->options = *options;
    bool has_overlap = options->tile_overlap != TB_UNSET;
    int overlap = has_overlap ? options->tile_overlap : options->tile_edges == TB_EDGES_SHARED;
    dem->arrangement.edges = has_overlap ? TB_EDGES_SHARED : TB_MAX(options->tile_edges, 0);
    dem->arrangement.overlap = (struct tb_size){overlap, overlap};
    dem->arrangement.origin = TB_MAX(options->tile_origin, 0);
    struct tb_raster_request request = {
        .role = TB_ROLE_HEIGHTS,
        .band = TB_MAX(options->band, 1) - 1,
        .raw = options->raw,
        .stated_crs = options->crs,
        .ground_units_stated = options->ground_units != TB_UNSET,
        .units_stated = options->units != TB_UNSET,
    };
    if (check_options(options, err) && (dem->sources = tb_sources_open(run, scratch, err)) &&
        tb_gather(&dem->files, dem->sources, paths, &request, &dem->arrangement, err) &&
        choose_files(dem, err) && open_pieces(dem, err) && tb_make_sheets(dem, err))
        return dem;
    tb_dem_close(dem);
    return NULL;
}

void tb_dem_close(struct tb_dem *dem)
{
    if (!dem)
        return;
    tb_dem_close_views(dem);
    for (int i = 0; i < dem->sheet_count; i++) {
        free(dem->sheets[i].members);
        free(dem->sheets[i].turn ? dem->sheets[i].turn->crs : NULL);
        free(dem->sheets[i].turn);
    }
    for (int i = 0; i < dem->piece_count; i++)
        tb_piece_close(&dem->pieces[i]);
    tb_gathering_close(&dem->files);
    tb_sources_close(dem->sources);
    free(dem->sheets);
    free(dem->pieces);
    free(dem);
}

int tb_dem_source_count(const struct tb_dem *dem)
{
    return dem->piece_count;
}

static void mark_options_used(const struct tb_dem *dem)
{
    for (const struct tb_piece *piece = dem->pieces; piece < dem->pieces + dem->piece_count;
         piece++) {
        if (tb_piece_census(piece)->met_void || piece->findings.trusts_all)
            tb_run_used(dem->run, "nodata");
        if (tb_piece_census(piece)->met_void)
            tb_run_used(dem->run, "voids");
    }
    for (int i = 0; i < dem->sheet_count; i++)
        if (dem->sheets[i].step > 0)
            tb_run_used(dem->run, "smooth-steps");
}

void tb_dem_report(struct tb_dem *dem)
{
    mark_options_used(dem);
    /* One flat tile of a mosaic says nothing of its precision. */
    bool terraced = !dem->options.smooth_steps;
    int most = 0;
    for (int i = 0; i < dem->piece_count; i++) {
        int levels = tb_piece_census(&dem->pieces[i])->level_count;
        terraced &= levels <= TB_FEW_LEVELS;
        most = levels > tb_piece_census(&dem->pieces[most])->level_count ? i : most;
    }
    for (int i = 0; i < dem->piece_count; i++)
        tb_findings_warn(&dem->pieces[i].findings, tb_piece_census(&dem->pieces[i]),
                         dem->pieces[i].raster, terraced && i == most);
}
