/* The wrong columns often make a grid too, of another shape or size. So a choice that the file has
 * not spelled out is held against the coordinates themselves. */
#include "source/table/xyz.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <stdlib.h>
#include <string.h>

enum { SPARSEST = 100 }; /* cells for each point; any more, and the points are not a grid */

/* The share of a grid's cells that have a point, or 0 when two columns make no grid. */
static double fill_of(const struct tb_point_survey *survey, int x, int y)
{
    const struct tb_coordinate_lattice *across = &survey->lattices[x], *down = &survey->lattices[y];
    double fill = (double)survey->points / (across->side * down->side);
    bool is_diagonal = TB_MIN(across->count, down->count) > 1 &&
                       TB_MAX(across->count, down->count) == survey->points;
    return fill * SPARSEST >= 1 && fmax(across->side, down->side) <= TB_MAX_SIDE && !is_diagonal
               ? fill
               : 0;
}

/* Finds two columns that make a fuller grid; or one as full with z, as "i j x y z" does. */
static bool find_rival(const struct tb_point_survey *survey, int rival[2])
{
    double own = fill_of(survey, TB_X, TB_Y);
    own = own > 1 && survey->repeats[TB_X][TB_Y] ? 0 : fmin(own, 1);
    for (int a = 0; a < survey->count; a++)
        for (int b = TB_MAX(a + 1, 2); b < survey->count; b++) {
            double fill = fill_of(survey, a, b);
            bool is_as_full = a == TB_Z && survey->count > 4 && fill >= own;
            if (fill <= 1 && fill > 0.1 && (fill > 1.2 * own || is_as_full) &&
                !survey->repeats[a][b] &&
                TB_MIN(survey->lattices[a].count, survey->lattices[b].count) > 1) {
                rival[0] = TB_MIN(survey->at[a], survey->at[b]);
                rival[1] = TB_MAX(survey->at[a], survey->at[b]);
                return true;
            }
        }
    return false;
}

/* The next column of numbers after a pair, going round. */
static int column_after(const struct tb_point_table *table, const int pair[2])
{
    int z = pair[1];
    do
        z = (z + 1) % table->width;
    while (z == pair[0] || (!table->numeric[z] && z != pair[1]));
    return z;
}

static bool refuse_for_rival(const struct tb_raster *raster, const int rival[2], int z,
                             struct tb_error *err)
{
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: its columns %d and %d look like the true coordinates; give --columns %d,%d,%d "
        "if they are east and north, or --columns %d,%d,%d if north comes first",
        raster->path.text, rival[0] + 1, rival[1] + 1, rival[0] + 1, rival[1] + 1, z + 1,
        rival[1] + 1, rival[0] + 1, z + 1);
}

static bool check_grid(const struct tb_raster *raster, const struct tb_point_table *table,
                       const struct tb_point_columns *columns, const struct tb_point_survey *survey,
                       struct tb_error *err)
{
    int rival[2];
    if (columns->certainty <= TB_BY_LETTER && find_rival(survey, rival))
        return refuse_for_rival(raster, rival, column_after(table, rival), err);
    const struct tb_coordinate_lattice *x = &survey->lattices[TB_X], *y = &survey->lattices[TB_Y];
    bool are_indices = x->step == 1 && y->step == 1 && fmax(fabs(x->low), fabs(y->low)) <= 1;
    if (are_indices && columns->has_other_pair)
        return refuse_for_rival(raster, columns->other_pair, columns->at[TB_Z], err);
    if (!isnan(x->outlier) || !isnan(y->outlier))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: its points lie on no even grid: one has %c = %.12g, far from the rest; "
                       "remove that row, which may be a total or a header of numbers",
                       raster->path.text, isnan(x->outlier) ? 'y' : 'x',
                       isnan(x->outlier) ? y->outlier : x->outlier);
    double fill = fill_of(survey, TB_X, TB_Y);
    size_t lines = TB_MAX(x->count, y->count);
    bool may_be_matrix = columns->certainty == TB_BY_POSITION && table->width > 4;
    bool is_chance = fill > 2 || survey->points < 2 * lines || survey->repeats[TB_X][TB_Y];
    if (fill > 0 && !(may_be_matrix && is_chance))
        return true;
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: its %zu points, from columns %d and %d, do not lie on an even grid; %sgrid "
                   "them first, with gdal_grid or PDAL, or say which columns are x, y and z with "
                   "--columns",
                   raster->path.text, survey->points, columns->at[TB_X] + 1, columns->at[TB_Y] + 1,
                   may_be_matrix
                       ? "if each line is a row of samples, put the lines ncols and nrows "
                         "of an ASCII grid above them; otherwise "
                       : "");
}

/* A thousands mark that is also the separator, in a number with no quotes, makes two cells of it.
 */
static bool check_z_is_whole(const struct tb_raster *raster, const struct tb_point_table *table,
                             const struct tb_point_columns *columns,
                             const struct tb_point_survey *survey, struct tb_error *err)
{
    const struct tb_coordinate_lattice *z = &survey->lattices[TB_Z];
    int next = columns->at[TB_Z] + 1;
    bool is_headed = table->header.count > 0 && next < table->header.width;
    /* With no header, only the user can tell it from a column of its own that every row has. */
    bool in_all = survey->rows_split == survey->points && fmax(-z->low, z->high) <= 9 &&
                  (columns->certainty < TB_BY_OPTION || table->header.count > 0);
    bool in_some = survey->rows_split == survey->rows_past_z && survey->rows_split < survey->points;
    if (survey->rows_split == 0 || !(in_all || in_some) || is_headed ||
        !strchr(", ", table->separator) || raster->request.role != TB_ROLE_HEIGHTS)
        return true;
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: column %d and the next look like numbers such as 1%c900, which need quotes; "
        "save the file without thousands marks, or give each column a heading",
        raster->path.text, next, table->separator);
}

static bool check_guessed_z(const struct tb_raster *raster, const struct tb_point_columns *columns,
                            const struct tb_point_survey *survey, struct tb_error *err)
{
    const struct tb_coordinate_lattice *z = &survey->lattices[TB_Z];
    const int *at = columns->at;
    bool counts_rows = z->count == survey->points && z->step == 1 && (z->low == 0 || z->low == 1) &&
                       z->count > 3 && z->first == z->low && z->last == z->high;
    bool is_idle = z->count == 1 && survey->count > 3 && survey->lattices[3].count > 1 &&
                   raster->request.role == TB_ROLE_HEIGHTS;
    if (counts_rows || is_idle)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: column %d %s; say which is the value, as in --columns %d,%d,%d",
                       raster->path.text, at[TB_Z] + 1,
                       is_idle ? "is the same in every row" : "only numbers the rows", at[TB_X] + 1,
                       at[TB_Y] + 1, at[TB_Z] + 2);
    if (!raster->request.quiet)
        tb_note(raster->run, "assumed-columns",
                "%s: nothing names its columns, so %d, %d and %d were taken for x, y and z and the "
                "rest left out; --columns says otherwise",
                raster->path.text, at[TB_X] + 1, at[TB_Y] + 1, at[TB_Z] + 1);
    return true;
}

/* What is known of the coordinates apart from their values. */
struct system {
    bool known, geographic, utm;
};

static bool find_system(const struct tb_raster *raster, struct system *system, struct tb_error *err)
{
    const char *stated = raster->request.stated_crs;
    *system =
        (struct system){.known = stated || raster->crs || raster->request.ground_units_stated};
    if (!(stated || raster->crs) || raster->request.ground_units_stated)
        return true;
    if (!tb_gdal_start(raster->run, raster->path.text, false, err))
        return false;
    struct tb_error reported_later;
    char *parsed = stated ? tb_crs_parse(stated, &reported_later) : NULL;
    OGRSpatialReferenceH crs = OSRNewSpatialReference(stated ? parsed : raster->crs);
    system->geographic = crs && OSRIsGeographic(crs);
    system->utm = crs && OSRGetUTMZone(crs, NULL) != 0;
    OSRRelease(crs);
    free(parsed);
    return true;
}

static double reach_of(const struct tb_coordinate_lattice *lattice)
{
    return fmax(fabs(lattice->low), fabs(lattice->high));
}

static void exchange_axes(struct tb_point_columns *columns, struct tb_point_survey *survey)
{
    struct tb_coordinate_lattice lattice = survey->lattices[TB_X];
    struct tb_notation notation = survey->notations[TB_X];
    survey->lattices[TB_X] = survey->lattices[TB_Y];
    survey->lattices[TB_Y] = lattice;
    survey->notations[TB_X] = survey->notations[TB_Y];
    survey->notations[TB_Y] = notation;
    columns->at[TB_X] = survey->at[TB_Y];
    columns->at[TB_Y] = survey->at[TB_X];
}

static bool check_order(struct tb_raster *raster, struct tb_point_columns *columns,
                        struct tb_point_survey *survey, struct tb_error *err)
{
    const struct tb_coordinate_lattice *x = &survey->lattices[TB_X], *y = &survey->lattices[TB_Y];
    const char *path = raster->path.text;
    int first = columns->at[TB_X] + 1, second = columns->at[TB_Y] + 1, z = columns->at[TB_Z] + 1;
    struct system system;
    if (!find_system(raster, &system, err))
        return false;
    bool is_fine = fmax(x->step, y->step) < 0.02 && x->low * y->low != 0;
    bool in_degrees = reach_of(x) <= 360 && reach_of(y) <= 360 &&
                      (system.known ? system.geographic : columns->in_degrees || is_fine);
    bool is_sure = columns->certainty >= TB_BY_NAME;
    if (in_degrees && reach_of(y) > 90 && reach_of(x) <= 90) {
        if (is_sure)
            return tb_fail(
                err, TB_BAD_INPUT,
                "%s: column %d reaches %g, which is no latitude; give --columns %d,%d,%d "
                "if it is the longitude",
                path, second, reach_of(y), second, first, z);
        if (!raster->request.quiet)
            tb_note(raster->run, "latitude-first",
                    "%s: column %d reaches %g, which is no latitude, so it was taken for the "
                    "longitude; --columns says otherwise",
                    path, second, reach_of(y));
        exchange_axes(columns, survey);
    } else if (in_degrees && reach_of(x) <= 90 && columns->certainty == TB_BY_POSITION) {
        /* Longitude first is the rule of the programs that write a CRS beside their points. */
        (system.known ? tb_note : tb_warn)(
            raster->run, "assumed-longitude-first",
            "%s: either of columns %d and %d could be the latitude, and the second was taken for "
            "it; give --columns %d,%d,%d if that is right, or %d,%d,%d if not",
            path, first, second, first, second, z, second, first, z);
    }
    bool is_northing_first = x->low > (system.utm ? 1.2e6 : 3e6) && x->high < 1e7 && y->low > 1e5 &&
                             y->high < 9e5 && (system.utm || !system.known);
    return is_sure || !is_northing_first ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: columns %d and %d look like a northing and then an easting; give --columns "
                   "%d,%d,%d if they are, or --columns %d,%d,%d if not",
                   path, first, second, second, first, z, first, second, z);
}

bool tb_judge_points(struct tb_raster *raster, const struct tb_point_table *table,
                     struct tb_point_columns *columns, struct tb_point_survey *survey,
                     struct tb_error *err)
{
    return check_z_is_whole(raster, table, columns, survey, err) &&
           check_grid(raster, table, columns, survey, err) &&
           (!columns->z_is_guessed || check_guessed_z(raster, columns, survey, err)) &&
           check_order(raster, columns, survey, err);
}
