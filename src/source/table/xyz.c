/* Gridded x, y, z text, in any order. One pass finds the grid from the distinct coordinates, and a
 * second puts each point on it. Points that are missing are voids. */
#include "source/table/xyz.h"

#include "base/os/search.h"
#include "source/gdal/gdal.h"
#include "source/gdal/prj.h"
#include "source/geo/crs.h"
#include "source/read/input.h"
#include "source/read/readers.h"

#include <stdlib.h>
#include <string.h>

struct points {
    char separator;
    size_t first_line;
    int width, last_number; /* of a row: its cells, and the last that may be a number */
    int at[3], marks[3];
    double y_sign;
    struct tb_phrase x_heading;
};

struct row {
    struct tb_text_row text;
    struct tb_number numbers[3];
    size_t line;
};

typedef bool row_visitor(const struct tb_raster *raster, const struct row *row, void *context,
                         struct tb_error *err);

static bool check_width(const struct tb_raster *raster, const struct row *row, bool unended,
                        struct tb_error *err)
{
    const struct points *points = raster->state;
    const struct tb_text_row *text = &row->text;
    struct tb_number number;
    int needed = TB_MAX(points->at[TB_Z], TB_MAX(points->at[TB_X], points->at[TB_Y]));
    bool is_short =
        text->width <= (points->separator == ' ' || unended ? points->last_number : needed);
    if (!is_short && !tb_read_number(tb_cell_at(text, points->width), &number))
        return true;
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: line %zu, which starts \"%.20s\", has %d values, and the others %d; %s",
                   raster->path.text, row->line, text->cells[0], text->width, points->width,
                   !is_short ? "a number with a comma or a space in it needs quotes"
                   : unended ? "the file is truncated"
                             : "mend that line, or copy the file again if it is truncated");
}

static bool read_row(const struct tb_raster *raster, struct row *row, bool unended,
                     struct tb_error *err)
{
    const struct points *points = raster->state;
    for (int axis = 0; axis < 3; axis++) {
        const char *cell = tb_cell_at(&row->text, points->at[axis]);
        if (tb_read_number(cell, &row->numbers[axis]) || (axis == TB_Z && tb_is_void_word(cell)))
            continue;
        if (points->at[axis] >= row->text.width)
            break;
        if (axis == TB_Z)
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: line %zu: \"%.40s\" is not a %s; mend that cell, or write NA for a "
                           "void",
                           raster->path.text, row->line, cell,
                           raster->request.role == TB_ROLE_HEIGHTS ? "height" : "number");
        return tb_fail(err, TB_BAD_INPUT, "%s: line %zu: its %c, \"%.40s\", is not a number",
                       raster->path.text, row->line, "xy"[axis], cell);
    }
    return check_width(raster, row, unended, err);
}

static bool read_rows(const struct tb_raster *raster, row_visitor *visit, void *context,
                      bool *unended, struct tb_error *err)
{
    const struct points *points = raster->state;
    struct tb_lines lines = {.raster = raster};
    struct row row;
    char *line;
    bool ok;
    while ((ok = tb_lines_next(&lines, &line, err)) && line) {
        if ((row.line = lines.number) < points->first_line || tb_is_comment(line))
            continue;
        tb_split_row(line, points->separator, &row.text);
        /* Files that were put end to end repeat their header. */
        const char *x = tb_cell_at(&row.text, points->at[TB_X]);
        if (row.text.count == 0 || (*x > '9' && strcmp(x, points->x_heading.text) == 0))
            continue;
        *unended = lines.unended && points->at[TB_Z] == row.text.width - 1;
        if (!(ok = read_row(raster, &row, lines.unended, err) && visit(raster, &row, context, err)))
            break;
    }
    tb_lines_close(&lines);
    return ok;
}

static double value_in(const struct points *points, const struct row *row, int axis)
{
    return tb_number_value(row->numbers[axis], points->marks[axis]) *
           (axis == TB_Y ? points->y_sign : 1);
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool survey_row(const struct tb_raster *raster, const struct row *row, void *context,
                       struct tb_error *err)
{
    const struct points *points = raster->state;
    struct tb_point_survey *survey = context;
    bool same[TB_SURVEYED];
    for (int i = 0; i < survey->count; i++) {
        const char *cell = tb_cell_at(&row->text, survey->at[i]);
        struct tb_number other;
        if (i >= 3)
            tb_read_number(cell, &other);
        double value = i < 3 ? value_in(points, row, i) : tb_number_value(other, points->marks[0]);
        if (i < 3 && !isnan(value))
            tb_notation_see(&survey->notations[i], cell, row->numbers[i], row->line);
        same[i] = survey->points > 0 && value == survey->lattices[i].last;
        for (int before = 0; same[i] && before < i; before++)
            survey->repeats[before][i] |= same[before];
        if (!tb_lattice_add(&survey->lattices[i], value, err))
            return false;
    }
    const char *z = tb_cell_at(&row->text, points->at[TB_Z]),
               *next = tb_cell_at(&row->text, points->at[TB_Z] + 1);
    z += *z == '-';
    survey->rows_past_z += *next != 0;
    survey->rows_split +=
        *z > '0' && count_digits(z) <= 2 && !z[count_digits(z)] && count_digits(next) == 3;
    survey->points++;
    return true;
}

static void free_survey(struct tb_point_survey *survey)
{
    for (int i = 0; i < TB_SURVEYED; i++)
        free(survey->lattices[i].values.data);
}

static bool take_survey(struct tb_raster *raster, const struct tb_point_table *table,
                        const struct tb_point_columns *columns, struct tb_point_survey *survey,
                        struct tb_error *err)
{
    const int *at = columns->at;
    free_survey(survey);
    *survey = (struct tb_point_survey){.count = 3, .at = {at[0], at[1], at[2]}};
    for (int i = 0; i < table->width && survey->count < TB_SURVEYED; i++)
        if (columns->certainty == TB_BY_POSITION && table->numeric[i] && i != at[0] && i != at[1] &&
            i != at[2])
            survey->at[survey->count++] = i;
    survey->notations[TB_Z].of_heights = raster->request.role == TB_ROLE_HEIGHTS;
    survey->notations[TB_Z].among_semicolons = table->separator == ';';
    bool unended = false;
    if (!read_rows(raster, survey_row, survey, &unended, err))
        return false;
    for (int i = 0; i < survey->count; i++)
        tb_lattice_finish(&survey->lattices[i]);
    return !unended || tb_check_last_number(raster, &survey->notations[TB_Z], err);
}

/* Coordinates are first read with a decimal point, and again if that proves wrong. */
static bool survey_points(struct tb_raster *raster, const struct tb_point_table *table,
                          const struct tb_point_columns *columns, struct tb_point_survey *survey,
                          struct tb_error *err)
{
    struct points *points = raster->state;
    if (!take_survey(raster, table, columns, survey, err) ||
        !tb_settle_notations(raster, survey->notations, 3, err))
        return false;
    bool was_wrong = false;
    for (int axis = 0; axis < 3; axis++) {
        const struct tb_notation *notation = &survey->notations[axis];
        points->marks[axis] = notation->mark;
        was_wrong |= axis < TB_Z && notation->mark != TB_MARK_POINT;
        raster->gdal_misreads |= tb_notation_has_thousands(notation);
    }
    return !was_wrong || take_survey(raster, table, columns, survey, err);
}

/* Whether the points fill the grid line by line from a corner, and stop part of the way along. */
static bool stops_short(const struct tb_point_survey *survey, const double steps[2])
{
    const struct tb_coordinate_lattice *axes = survey->lattices;
    double moved[2], points = (double)survey->points;
    for (int i = 0; i < 2; i++)
        moved[i] = rint(fabs(axes[i].last - axes[i].first) / steps[i]);
    for (int i = 0; i < 2 && points < axes[0].side * axes[1].side; i++)
        if (moved[i] == axes[i].side - 1 &&
            points == moved[i] * axes[1 - i].side + moved[1 - i] + 1)
            return true;
    return false;
}

static bool place_grid(struct tb_raster *raster, const struct tb_point_survey *survey,
                       struct tb_error *err)
{
    const struct tb_coordinate_lattice *x = &survey->lattices[TB_X], *y = &survey->lattices[TB_Y];
    double either = x->step != 0 ? x->step : y->step != 0 ? y->step : 1;
    double steps[] = {either, y->step != 0 ? y->step : either};
    if (stops_short(survey, steps))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: truncated: its grid is full up to %.12g, %.12g, and stops there; if "
                       "the rest are voids, list them with a height of NA",
                       raster->path.text, x->last, y->last);
    raster->width = raster->block_width = (int)x->side;
    raster->height = raster->block_height = (int)y->side;
    memcpy(raster->transform,
           (double[]){x->low - steps[0] / 2, steps[0], 0, y->high + steps[1] / 2, 0, -steps[1]},
           sizeof raster->transform);
    return true;
}

/* What the headings say of the coordinates counts where nothing else does. */
static bool follow_headings(struct tb_raster *raster, const struct tb_point_columns *columns,
                            const struct tb_point_survey *survey, struct tb_error *err)
{
    const struct tb_coordinate_lattice *x = &survey->lattices[TB_X], *y = &survey->lattices[TB_Y];
    const struct tb_raster_request *request = &raster->request;
    raster->holds_depths |= columns->holds_depths;
    if (columns->units[TB_Z] > 0 && request->role == TB_ROLE_HEIGHTS)
        raster->height_unit = columns->units[TB_Z];
    if (raster->crs || request->stated_crs || request->ground_units_stated)
        return true;
    raster->ground_unit = columns->units[TB_X];
    if (!columns->in_degrees || x->low < -360 || x->high > 360 || y->low < -90 || y->high > 90)
        return true;
    if (!request->quiet)
        tb_note(raster->run, "assumed-wgs84",
                "%s: has longitudes and latitudes, which were taken for WGS 84; --source-crs says "
                "otherwise",
                raster->path.text);
    return tb_gdal_start(raster->run, raster->path.text, false, err) &&
           (raster->crs = tb_crs_parse("EPSG:4326", err));
}

static bool place_point(const struct tb_raster *raster, const struct row *row, void *samples,
                        struct tb_error *err)
{
    const struct points *points = raster->state;
    const double *t = raster->transform;
    double east = value_in(points, row, TB_X), north = value_in(points, row, TB_Y);
    double z = value_in(points, row, TB_Z);
    size_t x = (size_t)TB_CLAMP((east - t[0]) / t[1], 0, raster->width - 1);
    size_t y = (size_t)TB_CLAMP((north - t[3]) / t[5], 0, raster->height - 1);
    float *sample = (float *)samples + y * raster->width + x;
    float height = fabs(z) < 1e38 ? (float)z : NAN;
    if (*sample < height || *sample > height)
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: line %zu gives a second height for %.12g, %.12g; remove one of them, or "
            "give --columns if those are not its x and y",
            raster->path.text, row->line, east, north);
    *sample = isnan(height) ? *sample : height;
    return true;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    tb_fill_floats(planes, tb_area(block), NAN);
    return read_rows(raster, place_point, planes, &(bool){false}, err);
}

/* GDAL follows a header only if it knows all three headings, and else takes the first columns. */
static bool gdal_agrees(const struct tb_point_table *table, const struct tb_point_columns *columns)
{
    static const char *const starts[3][2] = {{"lon", "east"}, {"lat", "north"}, {"alt", "height"}};
    bool knows = true, in_order = !columns->y_runs_down;
    for (int axis = 0; axis < 3; axis++) {
        const char *heading = tb_cell_at(&table->header, columns->at[axis]);
        knows &= strcasecmp(heading, (char[]){"xyz"[axis], 0}) == 0 ||
                 tb_find_in_any_case(heading, starts[axis][0]) == heading ||
                 tb_find_in_any_case(heading, starts[axis][1]) == heading;
        in_order &= columns->at[axis] == axis;
    }
    return knows || in_order;
}

static bool read_table(struct tb_raster *raster, const struct tb_point_table *table,
                       struct tb_point_survey *survey, struct tb_error *err)
{
    struct points *points = raster->state;
    struct tb_point_columns columns;
    if (!tb_choose_point_columns(raster, table, &columns, err))
        return false;
    const int *at = columns.at;
    *points = (struct points){table->separator,
                              table->first_line,
                              TB_MAX(table->width, table->header.width),
                              TB_MAX(at[TB_Z], TB_MAX(at[TB_X], at[TB_Y])),
                              {at[TB_X], at[TB_Y], at[TB_Z]},
                              .y_sign = columns.y_runs_down ? -1 : 1,
                              .x_heading = tb_phrase("%s", tb_cell_at(&table->header, at[TB_X]))};
    for (int i = points->last_number; i < table->width && table->numeric[i]; i++)
        points->last_number = i;
    raster->placed = true;
    raster->transform[1] = raster->transform[5] = 1;
    if (!survey_points(raster, table, &columns, survey, err) ||
        !tb_read_prj(raster, tb_raster_plain_name(raster).text, err) ||
        !tb_judge_points(raster, table, &columns, survey, err))
        return false;
    if (at[TB_X] != points->at[TB_X]) {
        points->x_heading = tb_phrase("%s", tb_cell_at(&table->header, at[TB_X]));
        memcpy(points->marks, (int[]){points->marks[TB_Y], points->marks[TB_X]}, 2 * sizeof(int));
        memcpy(points->at, at, sizeof points->at);
    }
    raster->gdal_misreads |= !gdal_agrees(table, &columns);
    double unit = raster->transform[1]; /* a .prj may have made seconds of arc into degrees */
    if (!place_grid(raster, survey, err))
        return false;
    for (int i = 0; i < 6; i++)
        raster->transform[i] *= unit;
    return follow_headings(raster, &columns, survey, err);
}

static void close_xyz(struct tb_raster *raster)
{
    free(raster->state);
}

static bool open_xyz(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_point_table table = {0};
    struct tb_point_survey survey = {0};
    tb_run_used(raster->run, "decimal-mark");
    raster->format = "XYZ";
    raster->bands = 1;
    raster->cell = TB_CELL_F32;
    raster->decode = decode;
    raster->close = close_xyz;
    bool ok = (raster->state = tb_alloc(1, sizeof(struct points), err)) &&
              tb_find_point_table(raster, &table, err) && read_table(raster, &table, &survey, err);
    free_survey(&survey);
    free(table.text);
    return ok;
}

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    bool is_named = tb_ends_with(path, ".xyz") || tb_ends_with(path, ".csv");
    if (size == 0 || strlen((const char *)head) < size)
        return false;
    return tb_looks_like_points((const char *)head) ||
           (is_named && !strstr((const char *)head, "<VRT"));
}

const struct tb_reader tb_xyz_reader = {recognises, open_xyz};
