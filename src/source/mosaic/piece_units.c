/* What a source's numbers mean: where its samples lie, and how high they are. */
#include "source/mosaic/piece.h"

#include "source/gdal/gdal.h"
#include "source/geo/coordinates.h"

#include <math.h>
#include <string.h>

const char *const tb_height_unit_names[] = {"m", "ft", "us-ft", "dm", "cm", "mm", "km", NULL};
const char *const tb_ground_unit_names[] = {"m", "ft", "us-ft", "km", NULL};

static const struct tb_range default_range = {true, 0, 512};

static void leave_unplaced(struct tb_piece *piece, double across, double down)
{
    piece->placed = false;
    piece->grid = (struct tb_grid){piece->raster->width, piece->raster->height,
                                   .transform = {0, across, 0, 0, 0, down}};
}

static bool choose_crs(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                       struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    const char *crs = options->crs;
    if (!crs && !raster->crs && tb_looks_like_degrees(&piece->grid)) {
        crs = "EPSG:4326";
        if (!quiet)
            tb_warn(raster->run, "assumed-degrees",
                    "%s: has no CRS, and its coordinates look like degrees, so WGS 84 is assumed; "
                    "--source-crs or --ground-units says otherwise",
                    raster->path.text);
    } else if (!crs && !raster->crs && !quiet) {
        tb_note(raster->run, "no-crs",
                "%s: has no CRS, so its coordinates are taken for metres; --source-crs or "
                "--ground-units says otherwise",
                raster->path.text);
    }
    if (crs) {
        if (!tb_gdal_start(raster->run, "--source-crs", false, err))
            return false;
        if (!(piece->own_crs = tb_crs_parse(crs, err)))
            return tb_fail(err, err->status == TB_SYSTEM ? TB_SYSTEM : TB_USAGE, "--source-crs: %s",
                           err->message);
        struct tb_vertical stated = tb_crs_vertical(crs);
        piece->vertical = stated.unit > 0 ? stated : piece->vertical;
    }
    piece->grid.crs = crs ? piece->own_crs : raster->crs;
    return tb_mend_coordinates(&piece->grid, raster, quiet, err) &&
           tb_check_cells(&piece->grid, raster, quiet, err);
}

bool tb_piece_place(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                    struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    const char *path = raster->path.text;
    double spacing = isnan(options->spacing) ? options->ground_width / TB_MAX(raster->width - 1, 1)
                                             : options->spacing;
    piece->vertical = (struct tb_vertical){raster->height_unit, raster->holds_depths};
    if (!raster->placed) {
        if (options->crs)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: has no coordinates for --source-crs to explain; "
                           "give it a world file, or use --spacing",
                           path);
        if (isnan(spacing) && tb_ends_with(tb_raster_plain_name(raster).text, ".hgt"))
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: an SRTM tile's place and spacing are in its name; name it as it "
                           "was downloaded, like N45E006.hgt, or give --spacing",
                           path);
        if (isnan(spacing) && !quiet)
            tb_note(raster->run, "assumed-spacing",
                    "%s: does not say how far apart its samples are, so 1 m is assumed; give "
                    "--spacing or --ground-width",
                    path);
        spacing = isnan(spacing) ? 1 : spacing;
        leave_unplaced(piece, spacing, -spacing);
        return true;
    }
    const double *t = raster->transform;
    if (!isnan(spacing) && (spacing != t[1] || spacing != fabs(t[5]))) {
        tb_note(
            raster->run, "place-dropped",
            "%s: a spacing was given, so the file's own and its place on the map are set aside; "
            "--resolution resamples instead",
            path);
        leave_unplaced(piece, copysign(spacing, t[1]), copysign(spacing, t[5]));
        return true;
    }
    piece->placed = true;
    piece->grid = (struct tb_grid){.width = raster->width, .height = raster->height};
    memcpy(piece->grid.transform, t, sizeof piece->grid.transform);
    double unit = options->ground_units != TB_UNSET
                      ? tb_unit_metres(tb_ground_unit_names[options->ground_units])
                  : options->crs || raster->crs ? 0
                                                : raster->ground_unit;
    if (unit == 0)
        return choose_crs(piece, options, quiet, err);
    for (int i = 0; i < 6; i++)
        piece->grid.transform[i] *= unit;
    return true;
}

/* Erosion and sculpting leave a 0..1 file a little outside its range. */
static bool leaves_unit_range(const struct tb_source_census *census)
{
    return census->lowest < -0.5F || census->highest > 1.5F;
}

static bool decide_unitless(struct tb_piece *piece, const struct tb_dem_options *options,
                            struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    bool has_range = options->source_range.given || options->height_range.given;
    if (!raster->is_picture || options->units != TB_UNSET ||
        (piece->vertical.unit > 0 && !has_range))
        return true;
    piece->unitless = options->source_range.given || raster->cell <= TB_CELL_U16;
    if (piece->unitless || raster->cell != TB_CELL_F32)
        return true;
    if (!tb_piece_scan(piece, leaves_unit_range, err))
        return false;
    piece->unitless = !leaves_unit_range(tb_piece_census(piece));
    return true;
}

static void scale_by_range(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet)
{
    const struct tb_raster *raster = piece->raster;
    struct tb_range range =
        options->source_range.given ? options->source_range : options->height_range;
    if (!range.given && !quiet)
        tb_warn(raster->run, "unitless-heights",
                "%s: its values have no unit, so 0 to %.0f is taken for %g to %g m; give "
                "--height-range MIN:MAX, or --units m if they are metres already",
                raster->path.text, raster->full_scale, default_range.min, default_range.max);
    if (!options->source_range.given)
        tb_run_used(raster->run, "height-range");
    piece->range = range = range.given ? range : default_range;
    piece->scale = (range.max - range.min) / raster->full_scale;
    piece->offset = range.min;
}

static bool scale_by_unit(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                          struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    const char *path = raster->path.text;
    double unit = options->units == TB_UNSET ? piece->vertical.unit
                                             : tb_unit_metres(tb_height_unit_names[options->units]);
    struct tb_crs_facts ground = {.unit = 1};
    if (unit == 0 && piece->grid.crs && !tb_crs_describe(piece->grid.crs, &ground, err))
        return false;
    if (unit == 0 && !ground.geographic && tb_is_foot(ground.unit)) {
        unit = ground.unit;
        if (!quiet)
            tb_warn(raster->run, "assumed-feet",
                    "%s: its grid is in feet and its heights have no unit, so they are taken for "
                    "feet too; say which with --units",
                    path);
    } else if (unit != 0 && unit != 1 && options->units == TB_UNSET && !quiet) {
        tb_note(
            raster->run, "height-units",
            "%s: its heights are in units of %.9g m, and were converted; --units overrides this",
            path, unit);
    } else if (unit == 0 && raster->is_picture && !quiet) {
        tb_note(raster->run, "assumed-metres",
                "%s: its values are taken for metres; --units or --source-range says otherwise",
                path);
    }
    if (unit == 0 && raster->unknown_unit[0] && !quiet)
        tb_warn(raster->run, "unknown-unit",
                "%s: gives its unit as \"%s\", which was taken for metres; say which with --units",
                path, raster->unknown_unit);
    if (piece->vertical.downward && isnan(options->z_scale) && !quiet)
        tb_warn(raster->run, "depths",
                "%s: says that its values are depths, and they were taken for heights; --z-scale "
                "-1 turns them over",
                path);
    piece->findings.expects_relief = unit == 0 && isnan(options->z_scale) &&
                                     options->height_range.given &&
                                     options->height_range.max - options->height_range.min > 10;
    if ((raster->scale != 1 || raster->offset != 0) && !quiet)
        tb_note(raster->run, "scale-and-offset",
                "%s: applied its tags: height = %.9g x value + %.9g", path, raster->scale,
                raster->offset);
    if (options->source_range.given && !quiet)
        tb_warn(raster->run, "source-range-unused",
                "%s: has units, so --source-range does not apply; drop it, and use --z-scale and "
                "--z-offset",
                path);
    unit = unit == 0 ? 1 : unit;
    piece->scale = raster->scale * unit;
    piece->offset = raster->offset * unit;
    return true;
}

bool tb_piece_scale(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                    struct tb_error *err)
{
    if (piece->encoding != TB_UNSET) {
        piece->scale = piece->encoding == TB_TERRARIUM ? 1 / 256.0 : 0.1;
        piece->offset = piece->encoding == TB_TERRARIUM ? -32768 : -10000;
    } else {
        if (!decide_unitless(piece, options, err))
            return false;
        if (piece->unitless)
            scale_by_range(piece, options, quiet);
        else if (!scale_by_unit(piece, options, quiet, err))
            return false;
    }
    if (!isfinite(piece->scale + piece->offset))
        return tb_fail(err, TB_BAD_INPUT, "%s: its scale or offset is not a finite number",
                       piece->raster->path.text);
    if (!piece->unitless)
        tb_findings_set_metres(&piece->findings, piece->scale, piece->offset,
                               piece->raster->is_picture || piece->raster->cell == TB_CELL_F32
                                   ? NAN
                                   : (float)piece->raster->full_scale);
    double stretch = isnan(options->z_scale) ? 1 : options->z_scale;
    double lift = isnan(options->z_offset) ? 0 : options->z_offset;
    piece->scale *= stretch;
    piece->offset = piece->offset * stretch + lift;
    struct tb_crs_facts crs;
    if (!tb_crs_describe(piece->grid.crs, &crs, err))
        return false;
    bool other_world = crs.on_globe && fabs(crs.radius / 6378137 - 1) > 0.01;
    tb_findings_excuse(&piece->findings, stretch, lift, options->height_range, other_world);
    return true;
}
