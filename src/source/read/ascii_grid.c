/* Esri and GRASS ASCII grids. Opening checks and counts every value, and notes where each strip
 * starts. GDAL would take a word for 0 and 1,002 for 1.002, and shear rows when ncols is wrong. */
#include "source/read/readers.h"

#include "source/read/gdal.h"
#include "source/read/input.h"
#include "source/read/numbers.h"
#include "source/read/prj.h"
#include "source/read/text.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
enum key {
    COLUMNS, ROWS, WEST, SOUTH, NODATA, X_CENTER, Y_CENTER, CELL_SIZE, DX, DY, EAST, NORTH,
    MULTIPLIER, TYPE, KEYS
};
/* clang-format on */

static const char *const key_names[KEYS][4] = {
    [COLUMNS] = {"ncols", "cols"},
    [ROWS] = {"nrows", "rows"},
    [WEST] = {"xllcorner", "west"},
    [SOUTH] = {"yllcorner", "south"},
    [NODATA] = {"nodata_value", "null", "nodata"},
    [X_CENTER] = {"xllcenter", "xllcentre"},
    [Y_CENTER] = {"yllcenter", "yllcentre"},
    [CELL_SIZE] = {"cellsize"},
    [DX] = {"dx"},
    [DY] = {"dy"},
    [EAST] = {"east"},
    [NORTH] = {"north"},
    [MULTIPLIER] = {"multiplier"},
    [TYPE] = {"type"},
};

enum { VALUES, HEADER };

struct grid {
    bool has[KEYS];
    struct tb_number header[KEYS];
    char void_word[16]; /* a nodata value that is no number */
    char separator;
    bool fractional[2]; /* under each decimal mark, some value does not fit an integer cell */
    struct tb_notation notations[2];
    struct tb_buffer starts; /* each strip's offset in the file */
};

/* The key that a line starts with, or KEYS. *length is that of its name. */
static enum key key_of(const char *line, size_t *length)
{
    size_t indent = strspn(line, " \t\"");
    for (*length = indent; isalpha((uint8_t)line[*length]) || line[*length] == '_';)
        ++*length;
    struct tb_phrase word = tb_phrase("%.*s", (int)(*length - indent), line + indent);
    enum key key = 0;
    while (key < KEYS && tb_name_index(key_names[key], word.text) < 0)
        key++;
    return key;
}

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    const char *text = (const char *)head;
    bool has[KEYS + 1] = {0};
    size_t length;
    for (const char *line = text + tb_byte_order_mark(text); *line; line += strspn(line, "\r\n")) {
        has[key_of(line, &length)] = true;
        line += strcspn(line, "\r\n");
    }
    /* An Esri .hdr has the same keys, and no values after them. */
    return size > 0 && has[COLUMNS] && has[ROWS] && !strcasestr(text, "byteorder") &&
           !strcasestr(text, "begin_of_head");
}

static bool take_key(struct tb_raster *raster, enum key key, char *line, size_t number,
                     struct tb_error *err)
{
    struct grid *grid = raster->state;
    line += strspn(line, "\":= \t");
    if (*line == ',' || *line == ';' || *line == '|')
        grid->separator = *line++;
    const char *cell = tb_next_cell(&line, grid->separator);
    cell = cell ? cell : "";
    grid->has[key] = tb_read_number(cell, &grid->header[key]);
    if (grid->has[key] && key > ROWS)
        tb_notation_see(&grid->notations[HEADER], cell, grid->header[key], number);
    if (!grid->has[key] && key == NODATA)
        snprintf(grid->void_word, sizeof grid->void_word, "%s", cell);
    return grid->has[key] || key == NODATA || key == TYPE ||
           tb_fail(err, TB_BAD_INPUT, "%s: line %zu: its %s, \"%.40s\", is not a number",
                   raster->path.text, number, key_names[key][0], cell);
}

/* Leaves *line at the first line of values. Titles may come before the keys. */
static bool read_header(struct tb_raster *raster, struct tb_lines *lines, char **line,
                        struct tb_error *err)
{
    struct grid *grid = raster->state;
    while (tb_lines_next(lines, line, err)) {
        size_t length;
        enum key key = *line ? key_of(*line, &length) : KEYS;
        bool is_grass = grid->has[NORTH];
        if (key == NODATA && !is_grass && strncasecmp(*line + length - 4, "null", 4) == 0)
            key = KEYS; /* a void, first in its row */
        if (key < KEYS && !take_key(raster, key, *line + length, lines->number, err))
            return false;
        bool is_empty = *line && (!(*line)[strspn(*line, " \t,;")] || tb_is_comment(*line));
        if (key == KEYS && (!*line || (grid->has[COLUMNS] && grid->has[ROWS] && !is_empty)))
            return true;
    }
    return false;
}

static int count_in(const struct grid *grid, enum key key)
{
    const struct tb_number *number = &grid->header[key];
    double count = tb_number_value(*number, number->under[0] != floor(number->under[0]));
    return count == floor(count) ? (int)TB_CLAMP(count, 0, INT_MAX) : 0;
}

static bool is_void(const struct grid *grid, const char *cell)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "null", NULL};
    return tb_name_index(words, cell) >= 0 || strcmp(cell, grid->void_word) == 0 ||
           (grid->has[NORTH] && strcmp(cell, "*") == 0);
}

static char separator_of(const struct grid *grid, const char *line)
{
    return (char)(strchr(line, ';') ? ';' : grid->separator);
}

/* The next value in a line. Empty cells are a spreadsheet's padding. */
static char *next_value(char **line, char separator)
{
    char *cell;
    while ((cell = tb_next_cell(line, separator)) && !*cell)
        continue;
    return cell;
}

static void see_type(struct grid *grid, struct tb_number number)
{
    for (int mark = 0; mark < 2; mark++) {
        int used = isnan(number.under[mark]) ? !mark : mark;
        double value = number.under[used];
        grid->fractional[mark] |=
            number.decimals[used] > 0 || !(fabs(value) <= INT32_MAX) || value != floor(value);
    }
}

static bool see_value(struct tb_raster *raster, const char *cell, size_t line, struct tb_error *err)
{
    struct grid *grid = raster->state;
    struct tb_number number;
    if (tb_read_number(cell, &number))
        tb_notation_see(&grid->notations[VALUES], cell, number, line);
    else if (!is_void(grid, cell))
        return tb_fail(err, TB_BAD_INPUT, "%s: line %zu: \"%.40s\" is not a number; %s",
                       raster->path.text, line, cell,
                       strchr(cell, ',')
                           ? "put spaces between the values"
                           : "mend it, or write the header's nodata value for a void");
    else
        raster->gdal_misreads |= strcasecmp(cell, "nan") != 0;
    see_type(grid, number);
    return true;
}

static bool survey(struct tb_raster *raster, struct tb_lines *lines, char *line,
                   struct tb_error *err)
{
    struct grid *grid = raster->state;
    uint64_t values = 0, per_strip = (uint64_t)raster->width * raster->block_height, strips = 0;
    bool ok = true;
    for (; ok && line; ok = tb_lines_next(lines, &line, err)) {
        char separator = separator_of(grid, line), *before = line;
        line = tb_is_comment(line) ? NULL : line;
        for (const char *cell; (cell = next_value(&line, separator)); before = line) {
            if (values++ == strips * per_strip) {
                uint64_t *starts = tb_reserve(&grid->starts, ++strips * sizeof *starts, err);
                if (!starts)
                    return false;
                starts[strips - 1] = tb_lines_offset(lines, before);
            }
            if (!see_value(raster, cell, lines->number, err))
                return false;
        }
        grid->separator = separator;
    }
    uint64_t promised = (uint64_t)raster->width * raster->height;
    if (ok && values != promised)
        return tb_fail(err, TB_BAD_INPUT, "%s: has %ju values, and its header promises %d x %d; %s",
                       raster->path.text, (uintmax_t)values, raster->width, raster->height,
                       values < promised
                           ? "it is truncated, or has empty cells, or ncols or nrows is wrong"
                           : "mend ncols or nrows, or take out any spaces within numbers");
    return ok && (!lines->unended || tb_check_last_number(raster, &grid->notations[VALUES], err));
}

static float to_float(double value)
{
    return isnan(value) ? NAN : (float)TB_CLAMP(value, -FLT_MAX, FLT_MAX);
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    const struct grid *grid = raster->state;
    const uint64_t *starts = grid->starts.data;
    struct tb_lines lines = {raster, .next = starts[block.y / raster->block_height]};
    size_t done = 0, count = tb_area(block);
    char *line;
    bool ok = true;
    while (done < count && (ok = tb_lines_next(&lines, &line, err)) && line) {
        char separator = separator_of(grid, line);
        line = tb_is_comment(line) ? NULL : line;
        for (const char *cell; done < count && (cell = next_value(&line, separator)); done++) {
            struct tb_number number;
            tb_read_number(cell, &number);
            double value = tb_number_value(number, grid->notations[VALUES].mark);
            if (raster->cell == TB_CELL_F32)
                ((float *)planes)[done] = to_float(value);
            else
                ((int32_t *)planes)[done] = fabs(value) <= INT32_MAX ? (int32_t)value : 0;
        }
    }
    tb_lines_close(&lines);
    return ok && (done == count || tb_refuse_short_file(raster, err));
}

static bool describe(struct tb_raster *raster, struct tb_error *err)
{
    struct grid *grid = raster->state;
    int mark = grid->notations[HEADER].mark;
    double given[KEYS];
    for (int key = 0; key < KEYS; key++)
        given[key] = grid->has[key] ? tb_number_value(grid->header[key], mark) : NAN;
    if (grid->has[NODATA]) {
        see_type(grid, grid->header[NODATA]);
        given[NODATA] = tb_number_value(grid->header[NODATA], grid->notations[VALUES].mark);
    }
    bool is_grass = grid->has[NORTH], fractional = grid->fractional[grid->notations[VALUES].mark];
    raster->format = is_grass ? "GRASSASCIIGrid" : "AAIGrid";
    raster->cell = fractional ? TB_CELL_F32 : TB_CELL_I32;
    raster->has_nodata = grid->has[NODATA];
    raster->nodata = !grid->has[NODATA] ? 0 : fractional ? to_float(given[NODATA]) : given[NODATA];
    raster->scale = grid->has[MULTIPLIER] ? given[MULTIPLIER] : 1;

    double dx = is_grass ? (given[EAST] - given[WEST]) / raster->width
                         : given[grid->has[CELL_SIZE] ? CELL_SIZE : DX];
    double dy = is_grass ? (given[NORTH] - given[SOUTH]) / raster->height
                         : given[grid->has[CELL_SIZE] ? CELL_SIZE : DY];
    double west = grid->has[X_CENTER] ? given[X_CENTER] - dx / 2 : given[WEST];
    double south = grid->has[Y_CENTER] ? given[Y_CENTER] - dy / 2 : given[SOUTH];
    west = isnan(west) && isnan(south) ? south = 0 : west;
    raster->placed = !isnan(dx) || !isnan(dy) || is_grass || west != 0;
    if (!raster->placed)
        return true;
    if (!isnormal(dx * dy) || !isfinite(west + south + dy * raster->height))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: its cells have no size or no position; the header needs %s",
                       raster->path.text,
                       is_grass ? "north, south, east and west"
                                : "xllcorner, yllcorner and a cellsize above 0");
    memcpy(raster->transform, (double[]){west, dx, 0, south + dy * raster->height, 0, -dy},
           sizeof raster->transform);
    return tb_read_prj(raster, tb_raster_plain_name(raster).text, err);
}

static void close_grid(struct tb_raster *raster)
{
    struct grid *grid = raster->state;
    free(grid->starts.data);
    free(grid);
}

static bool open_grid(struct tb_raster *raster, struct tb_error *err)
{
    struct grid *grid = raster->state = tb_alloc(1, sizeof *grid, err);
    if (!grid)
        return false;
    raster->close = close_grid;
    raster->decode = decode;
    raster->sequential = raster->packed_name;
    tb_run_used(raster->run, "decimal-mark");
    grid->separator = ' ';
    grid->notations[VALUES].of_heights = raster->request.role == TB_ROLE_HEIGHTS;
    struct tb_lines lines = {.raster = raster};
    char *line;
    bool ok = read_header(raster, &lines, &line, err);
    raster->width = count_in(grid, COLUMNS);
    raster->height = count_in(grid, ROWS);
    raster->bands = 1;
    raster->cell = TB_CELL_F32;
    tb_raster_use_strips(raster);
    ok = ok &&
         (TB_MIN(raster->width, raster->height) > 0 ||
          tb_fail(err, TB_BAD_INPUT, "%s: its ncols and nrows must be whole numbers above 0",
                  raster->path.text)) &&
         survey(raster, &lines, line, err);
    tb_lines_close(&lines);
    /* Programs write a decimal point in the header whatever mark the values have. */
    struct tb_notation *header = &grid->notations[HEADER];
    header->doubts[TB_MARK_POINT].line *= header->proves[TB_MARK_COMMA];
    if (!ok || !tb_settle_notations(raster, grid->notations, TB_COUNT(grid->notations), err))
        return false;
    raster->gdal_misreads |= grid->separator != ' ' || grid->has[MULTIPLIER] ||
                             tb_notation_has_thousands(header) ||
                             tb_notation_has_thousands(&grid->notations[VALUES]);
    return describe(raster, err) && tb_gdal_read_sidecars(raster, err);
}

const struct tb_reader tb_ascii_grid_reader = {recognises, open_grid};
