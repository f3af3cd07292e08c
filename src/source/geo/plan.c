#include "source/geo/plan.h"

#include "base/degrees.h"
#include "source/mosaic/mosaic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WEST, SOUTH, EAST, NORTH };
static const double slack = 1e-3; /* of a sample */

struct planner {
    struct tb_dem *dem;
    const struct tb_plan_options *options;
    const struct tb_sheet *sheet; /* the finest, which sets the CRS and the spacing */
    const char *path;
    double corners[4]; /* the wanted part of the sheet, by sample positions */
    char *local_crs;   /* where the sheet's own will not do */
    double unit;       /* metres in a unit of the result's CRS; the rest are in those units */
    double box[4];     /* through the outermost samples */
    double step;
    bool on_lattice; /* the result's samples are the sheet's own, unless the step changes */
};

static bool take_window(struct planner *planner, struct tb_error *err)
{
    const double *window = planner->options->window;
    const struct tb_grid *grid = &planner->sheet->grid;
    for (int i = 0; i < 4; i++)
        if (window[i] != floor(window[i]) || window[i] < i / 2 % 2)
            return tb_fail(err, TB_USAGE, "--window takes whole numbers, and a size of at least 1");
    if (window[0] + window[2] > grid->width || window[1] + window[3] > grid->height)
        return tb_fail(err, TB_USAGE, "%s: --window reaches past its %d x %d samples",
                       planner->path, grid->width, grid->height);
    memcpy(planner->corners,
           (double[]){window[0], window[1], window[0] + window[2] - 1, window[1] + window[3] - 1},
           sizeof planner->corners);
    return true;
}

static bool enclose_sheet(struct planner *planner, const struct tb_sheet *other,
                          struct tb_error *err)
{
    enum { SIDE = 9 };
    struct tb_regrid onto;
    bool ok = tb_regrid_open(&onto, &planner->sheet->grid, &other->grid, TB_NEAREST, err);
    double x[SIDE * SIDE], y[SIDE * SIDE], *corners = planner->corners;
    for (int row = 0, i = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++, i++) {
            x[i] = (other->grid.width - 1.0) * column / (SIDE - 1);
            y[i] = (other->grid.height - 1.0) * row / (SIDE - 1);
        }
    if (ok)
        tb_regrid_locate(&onto, SIDE * SIDE, x, y);
    tb_regrid_close(&onto);
    for (int i = 0; ok && i < SIDE * SIDE; i++) {
        corners[0] = fmin(corners[0], ceil(x[i] - slack));
        corners[1] = fmin(corners[1], ceil(y[i] - slack));
        corners[2] = fmax(corners[2], floor(x[i] + slack));
        corners[3] = fmax(corners[3], floor(y[i] + slack));
    }
    return ok || tb_fail(err, err->status, "%s: %s", other->members[0].piece->raster->path.text,
                         err->message);
}

static bool take_everything(struct planner *planner, struct tb_error *err)
{
    planner->corners[0] = planner->corners[1] = 0;
    planner->corners[2] = planner->sheet->grid.width - 1;
    planner->corners[3] = planner->sheet->grid.height - 1;
    for (int i = 0; i + 1 < planner->dem->sheet_count; i++)
        if (!enclose_sheet(planner, &planner->dem->sheets[i], err))
            return false;
    return true;
}

static bool choose_local_crs(struct planner *planner, bool *wide, struct tb_error *err)
{
    const struct tb_sheet *sheet = planner->sheet;
    const double *corners = planner->corners, *center = planner->options->center;
    double x = (corners[0] + corners[2]) / 2, y = (corners[1] + corners[3]) / 2;
    tb_grid_to_world(&sheet->grid, &x, &y);
    if (!tb_convert_degrees(sheet->grid.crs, true, 1, &x, &y, err))
        return false;
    if (isnan(x))
        return tb_fail(err, TB_BAD_INPUT, "%s: lies off the globe; give --source-crs",
                       planner->path);
    double span = (corners[2] - corners[0]) * fabs(sheet->grid.transform[1]) * sheet->crs.unit;
    *wide = (sheet->crs.geographic ? span : span / sheet->crs.radius) > 60 * TB_DEGREE;
    if (*wide && !planner->options->extent)
        tb_warn(
            planner->dem->run, "wide-source",
            "%s: spans too much of the globe for one grid in true metres, and is stretched away "
            "from latitude %.1f; crop it with --center and --extent",
            planner->path, y);
    /* Rounded, so that the CRS reads well and does not hang on the last bits of a sine. */
    x = isnan(center[0]) ? rint(remainder(x, 360) * 1e6) / 1e6 : center[1];
    y = isnan(center[0]) ? rint(y * 1e6) / 1e6 : center[0];
    planner->local_crs =
        tb_crs_local(sheet->grid.crs, x, y, *wide && !planner->options->extent, err);
    return planner->local_crs != NULL;
}

static struct tb_phrase swap_hint(const double center[2])
{
    return tb_phrase("; the two look swapped, so write %s",
                     tb_place_text(center[1], center[0]).text);
}

static bool source_holds(const struct planner *planner, double latitude, double longitude)
{
    const struct tb_grid *grid = &planner->sheet->grid;
    struct tb_error ignored;
    struct tb_regrid onto = {0};
    char *degrees = tb_crs_geographic(grid->crs, &ignored);
    struct tb_grid point = {
        1, 1, {longitude - 5e-7, 1e-6, 0, latitude + 5e-7, 0, -1e-6}, .crs = degrees};
    double x = 0, y = 0;
    bool known = degrees && fabs(latitude) <= 90 &&
                 tb_regrid_open(&onto, grid, &point, TB_NEAREST, &ignored);
    if (known)
        tb_regrid_locate(&onto, 1, &x, &y);
    tb_regrid_close(&onto);
    free(degrees);
    const double *corners = planner->corners;
    return known && x > corners[0] - 1 && x < corners[2] + 1 && y > corners[1] - 1 &&
           y < corners[3] + 1;
}

static bool refuse_center(const struct planner *planner, struct tb_error *err)
{
    const double *center = planner->options->center;
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: does not reach latitude %.9g, longitude %.9g; --center takes LAT,LON%s", planner->path,
        center[0], center[1],
        source_holds(planner, center[1], center[0])
            ? swap_hint(center).text
            : tb_grid_middle_text(&planner->sheet->grid, ", and the source's middle is ").text);
}

static double box_area(const double box[4])
{
    return fmax(box[EAST] - box[WEST], 0) * fmax(box[NORTH] - box[SOUTH], 0);
}

/* The finer of a cell's sides keeps all detail; near a pole that would be mostly invention. */
static double square_step(const double spacing[2])
{
    return fmax(fmin(spacing[0], spacing[1]), fmax(spacing[0], spacing[1]) / 4);
}

static bool go_local(struct planner *planner, struct tb_error *err)
{
    const struct tb_sheet *sheet = planner->sheet;
    bool wide;
    if (!choose_local_crs(planner, &wide, err))
        return false;
    struct tb_transform *transform = tb_transform_open(sheet->grid.crs, planner->local_crs, err);
    if (!transform)
        return false;
    double inner[4], column = (planner->corners[0] + planner->corners[2]) / 2;
    double row = (planner->corners[1] + planner->corners[3]) / 2;
    tb_trace_outline(&sheet->grid, planner->corners, transform, planner->box, inner);
    /* Meridians converge. Trimming the slivers that this leaves is better than inventing them. */
    bool trims = box_area(inner) >= 0.8 * box_area(planner->box) && isfinite(box_area(inner));
    if (trims && !planner->options->extent)
        memcpy(planner->box, inner, sizeof inner);
    if (wide && planner->options->extent)
        memcpy(planner->box, (double[]){-INFINITY, -INFINITY, INFINITY, INFINITY}, sizeof inner);
    if (!isnan(planner->options->center[0])) {
        struct tb_regrid onto;
        struct tb_grid origin = {1, 1, {-0.5, 1, 0, 0.5, 0, -1}, .crs = planner->local_crs};
        column = row = 0;
        if (tb_regrid_open(&onto, &sheet->grid, &origin, TB_NEAREST, err))
            tb_regrid_locate(&onto, 1, &column, &row);
        tb_regrid_close(&onto);
    }
    double x[] = {column, column + 0.25, column}, y[] = {row, row, row + 0.25};
    for (int i = 0; i < 3; i++)
        tb_grid_to_world(&sheet->grid, &x[i], &y[i]);
    tb_transform_points(transform, 3, x, y);
    tb_transform_close(transform);
    planner->unit = 1;
    planner->step = square_step(
        (double[]){4 * hypot(x[1] - x[0], y[1] - y[0]), 4 * hypot(x[2] - x[0], y[2] - y[0])});
    double scale = pow(10, 3 - floor(log10(planner->step))); /* four figures */
    planner->step = rint(planner->step * scale) / scale;
    tb_note(
        planner->dem->run, "reprojected",
        "%s: is in %s, and was reprojected to a local grid in true metres%s", planner->path,
        sheet->crs.geographic ? "degrees" : "Mercator",
        isnan(planner->options->window[0])
            ? ""
            : "; each window gets its own, so for windows that meet, convert it to a .tif first");
    if (!isfinite(planner->step) && !isnan(planner->options->center[0]))
        return refuse_center(planner, err);
    return isfinite(planner->step) ||
           tb_fail(err, TB_BAD_INPUT, "%s: does not reach the place that was asked for",
                   planner->path);
}

static void stay_projected(struct planner *planner)
{
    const struct tb_sheet *sheet = planner->sheet;
    const double *t = sheet->grid.transform;
    double inner[4];
    tb_trace_outline(&sheet->grid, planner->corners, NULL, planner->box, inner);
    planner->unit = sheet->crs.unit;
    bool sideways = t[1] == 0 && t[5] == 0, rotated = !sideways && (t[2] != 0 || t[4] != 0);
    double across = fabs(sideways ? t[2] : t[1]), down = fabs(sideways ? t[4] : t[5]);
    planner->on_lattice = !rotated && fabs(down / across - 1) * sheet->grid.height < slack;
    planner->step = planner->on_lattice ? across : square_step(sheet->spacing) / planner->unit;
    if (!planner->on_lattice)
        tb_note(planner->dem->run, "resampled",
                "%s: its %s cells of %.6g x %.6g m were resampled to square ones", planner->path,
                rotated ? "rotated" : "oblong", sheet->spacing[0], sheet->spacing[1]);
}

static bool find_center(const struct planner *planner, double center[2], struct tb_error *err)
{
    const double *given = planner->options->center, *box = planner->box;
    bool is_given = !isnan(given[0]);
    center[0] = planner->local_crs ? 0 : is_given ? given[1] : (box[WEST] + box[EAST]) / 2;
    center[1] = planner->local_crs ? 0 : is_given ? given[0] : (box[SOUTH] + box[NORTH]) / 2;
    if (is_given && !planner->local_crs &&
        !tb_convert_degrees(planner->sheet->grid.crs, false, 1, &center[0], &center[1], err))
        return false;
    if (center[0] >= box[WEST] && center[0] <= box[EAST] && center[1] >= box[SOUTH] &&
        center[1] <= box[NORTH])
        return true;
    return refuse_center(planner, err);
}

static bool take_extent(struct planner *planner, struct tb_error *err)
{
    const struct tb_plan_options *options = planner->options;
    int count = strpbrk(options->extent, "xX") ? 2 : 1;
    double sides[2], center[2], *box = planner->box;
    if (!tb_parse_numbers(options->extent, "xX", count, sides) || sides[0] <= 0 ||
        sides[count - 1] <= 0)
        return tb_fail(err, TB_USAGE, "--extent: \"%s\" is not metres, as W or WxH",
                       options->extent);
    sides[1] = sides[count - 1];
    if (!find_center(planner, center, err))
        return false;
    bool keeps_samples =
        planner->on_lattice && options->size.width == 0 && isnan(options->resolution);
    bool cut = false;
    for (int axis = 0; axis < 2; axis++) {
        double side = sides[axis] / planner->unit, low = center[axis] - side / 2,
               step = planner->step;
        if (keeps_samples) {
            low = box[axis] + rint((low - box[axis]) / step) * step;
            side = rint(side / step) * step;
        }
        cut |= low < box[axis] - step || low + side > box[axis + 2] + step;
        box[axis] = fmax(box[axis], low);
        box[axis + 2] = fmin(box[axis + 2], low + side);
    }
    if (cut)
        tb_warn(planner->dem->run, "extent-cut", "%s: covers only %.6g x %.6g m of the --extent",
                planner->path, (box[EAST] - box[WEST]) * planner->unit,
                (box[NORTH] - box[SOUTH]) * planner->unit);
    return true;
}

static void fit_size(struct planner *planner, double counts[2])
{
    const struct tb_plan_options *options = planner->options;
    counts[0] = options->size.width;
    counts[1] = options->size.height ? options->size.height : options->size.width;
    double *box = planner->box, sides[] = {box[EAST] - box[WEST], box[NORTH] - box[SOUTH]};
    double step = fmin(sides[0] / (counts[0] - 1), sides[1] / (counts[1] - 1));
    if (isfinite(step) && step > 0 &&
        fabs(step - planner->step) * fmax(counts[0], counts[1]) > slack * step) {
        planner->step = step;
        planner->on_lattice = false;
    }
    double spare[2];
    for (int axis = 0; axis < 2; axis++) {
        spare[axis] = sides[axis] / planner->step - (counts[axis] - 1);
        double margin = planner->on_lattice ? floor(spare[axis] / 2 + slack) : spare[axis] / 2;
        box[axis == 0 ? WEST : NORTH] += (axis == 0 ? margin : -margin) * planner->step;
    }
    if (fmax(spare[0], spare[1]) > 0.5)
        tb_note(planner->dem->run, "cropped",
                "%s: %.6g x %.6g m is not the shape of --size %.0fx%.0f, and was cropped about its "
                "centre to keep cells square",
                planner->path, sides[0] * planner->unit, sides[1] * planner->unit, counts[0],
                counts[1]);
}

static bool finish(struct planner *planner, struct tb_plan *plan, struct tb_error *err)
{
    const double *box = planner->box;
    double counts[2];
    if (!isnan(planner->options->resolution))
        planner->step = planner->options->resolution / planner->unit;
    for (int axis = 0; axis < 2; axis++)
        counts[axis] = floor((box[axis + 2] - box[axis]) / planner->step + slack) + 1;
    if (planner->options->size.width > 0)
        fit_size(planner, counts);
    if (!(counts[0] >= 1 && counts[1] >= 1 && counts[0] <= TB_MAX_SIDE && counts[1] <= TB_MAX_SIDE))
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: would be %.0f x %.0f samples, past the limit of %d a side; give --size or "
            "--resolution, or crop it with --window or --extent",
            planner->path, counts[0], counts[1], TB_MAX_SIDE);
    const char *crs = planner->local_crs ? planner->local_crs : planner->sheet->grid.crs;
    if (crs && strlen(crs) >= TB_CRS_LENGTH)
        return tb_fail(err, TB_BAD_INPUT, "%s: its CRS is too long; give --source-crs",
                       planner->path);
    *plan = (struct tb_plan){
        .size = {(int)counts[0], (int)counts[1]},
        .spacing = planner->step * planner->unit,
        .place = {planner->dem->placed, box[WEST] - planner->step / 2,
                  box[NORTH] + planner->step / 2, .step = planner->step},
    };
    snprintf(plan->place.crs, sizeof plan->place.crs, "%s", crs ? crs : "");
    /* The source's own figures, rather than the same after two roundings. */
    const double *t = planner->sheet->grid.transform;
    if (fabs(plan->place.west - t[0]) < 1e-6 * planner->step)
        plan->place.west = t[0];
    if (fabs(plan->place.north - t[3]) < 1e-6 * planner->step)
        plan->place.north = t[3];
    return true;
}

static bool find_reach(struct planner planner, struct tb_plan *plan, struct tb_error *err)
{
    if (!take_everything(&planner, err))
        return false;
    double whole[4], inner[4], step = plan->place.step;
    tb_trace_outline(&planner.sheet->grid, planner.corners, NULL, whole, inner);
    double west = plan->place.west + step / 2, north = plan->place.north - step / 2;
    const double beyond[] = {[WEST] = (west - whole[WEST]) / step,
                             [SOUTH] = (north - whole[SOUTH]) / step - (plan->size.height - 1),
                             [EAST] = (whole[EAST] - west) / step - (plan->size.width - 1),
                             [NORTH] = (whole[NORTH] - north) / step};
    int samples[4];
    for (int side = 0; side < 4; side++)
        samples[side] = (int)fmin(fmax(beyond[side] + slack, 0), TB_MAX_REACH);
    if (samples[WEST] + samples[SOUTH] + samples[EAST] + samples[NORTH] > 0)
        plan->reach = (struct tb_rect){-samples[WEST], -samples[NORTH],
                                       samples[WEST] + plan->size.width + samples[EAST],
                                       samples[NORTH] + plan->size.height + samples[SOUTH]};
    return true;
}

static bool check_options(const struct planner *planner, struct tb_error *err)
{
    const struct tb_plan_options *options = planner->options;
    bool centred = !isnan(options->center[0]);
    if (options->size.width > 0 && !isnan(options->resolution))
        return tb_fail(
            err, TB_USAGE,
            "--size and --resolution both set the spacing; give one, and crop with --extent");
    if (options->extent && !isnan(options->window[0]))
        return tb_fail(err, TB_USAGE, "--window and --extent both crop; give one");
    if (centred && !options->extent)
        return tb_fail(err, TB_USAGE, "--center needs --extent METRES");
    if (centred && fabs(options->center[0]) > 90)
        return tb_fail(err, TB_USAGE, "--center takes LAT,LON, and %g is no latitude%s",
                       options->center[0],
                       fabs(options->center[1]) > 90 ? "" : swap_hint(options->center).text);
    if (centred && !planner->sheet->crs.on_globe)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has no CRS for --center to go by; give --source-crs, or use --window",
                       planner->path);
    return true;
}

/* Some projections of the whole world are far from true in most of it. */
static void warn_of_distortion(const struct planner *planner)
{
    const struct tb_sheet *sheet = planner->sheet;
    const double *box = planner->box;
    double x = (box[WEST] + box[EAST]) / 2, y = (box[SOUTH] + box[NORTH]) / 2;
    double stretch = tb_crs_stretch(sheet->grid.crs, &sheet->crs, x, y);
    if (fabs(log(stretch)) > log(1.1))
        tb_warn(
            planner->dem->run, "map-distorted",
            "%s: its projection, %s, makes some lengths here %.2f times what they are, and its "
            "samples were kept; for true metres, give it in degrees or UTM, as gdalwarp -t_srs can",
            planner->path, sheet->crs.name.text, stretch);
}

bool tb_plan_grid(struct tb_dem *dem, const struct tb_plan_options *options, struct tb_plan *plan,
                  struct tb_error *err)
{
    const struct tb_sheet *sheet = tb_finest_sheet(dem);
    struct planner planner = {dem, options, sheet,
                              .path = sheet->members[0].piece->raster->path.text};
    bool windowed = !isnan(options->window[0]);
    bool resampled = options->size.width > 0 || !isnan(options->resolution);
    bool ok = check_options(&planner, err) &&
              (windowed || !isnan(options->center[0]) || tb_check_strays(dem, resampled, err)) &&
              (windowed ? take_window : take_everything)(&planner, err);
    if (ok && (sheet->crs.geographic || sheet->crs.mercator))
        ok = go_local(&planner, err);
    else if (ok)
        stay_projected(&planner);
    ok = ok && (!options->extent || take_extent(&planner, err));
    if (ok && !planner.local_crs)
        warn_of_distortion(&planner);
    ok = ok && finish(&planner, plan, err);
    if (ok && !planner.local_crs && (windowed || options->extent))
        ok = find_reach(planner, plan, err);
    free(planner.local_crs);
    return ok;
}
