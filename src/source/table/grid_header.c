#include "source/table/grid_header.h"

#include "base/os/search.h"
#include "source/gdal/prj.h"
#include "source/table/split.h"

#include <ctype.h>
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

_Static_assert((int)KEYS == TB_GRID_KEYS, "a header has room for every key");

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

bool tb_is_grid_header(const char *head)
{
    bool has[KEYS + 1] = {0};
    size_t length;
    head += tb_byte_order_mark(head);
    for (const char *line = head; *line; line += strspn(line, "\r\n")) {
        has[key_of(line, &length)] = true;
        line += strcspn(line, "\r\n");
    }
    /* An Esri .hdr and an ISG geoid have the same keys. */
    return strncmp(head, "DSAA", 4) == 0 ||
           (has[COLUMNS] && has[ROWS] && !tb_find_in_any_case(head, "byteorder") &&
            !tb_find_in_any_case(head, "begin_of_head"));
}

static bool take_value(const struct tb_raster *raster, struct tb_grid_header *header, enum key key,
                       char **line, size_t number, struct tb_error *err)
{
    const char *cell = tb_next_cell(line, header->separator);
    cell = cell ? cell : "";
    header->has[key] = tb_read_number(cell, &header->values[key]);
    if (header->has[key] && key > ROWS)
        tb_notation_see(&header->notation, cell, header->values[key], number);
    if (!header->has[key] && key == NODATA)
        snprintf(header->void_word, sizeof header->void_word, "%s", cell);
    return header->has[key] || key == NODATA || key == TYPE ||
           tb_fail(err, TB_BAD_INPUT, "%s: line %zu: its %s, \"%.40s\", is not a number%s",
                   raster->path.text, number, key_names[key][0], cell,
                   *cell ? "" : "; is the file truncated?");
}

/* After "DSAA" come the size and the ranges of x, y and z, two numbers to a line. */
static bool read_surfer(const struct tb_raster *raster, struct tb_grid_header *header,
                        struct tb_lines *lines, char **line, struct tb_error *err)
{
    static const enum key keys[] = {COLUMNS, ROWS, WEST, EAST, SOUTH, NORTH, TYPE, TYPE};
    header->dialect = TB_GRID_SURFER;
    header->has[NODATA] = tb_read_number("1.70141e38", &header->values[NODATA]);
    *line += strlen("DSAA");
    for (size_t i = 0; i < TB_COUNT(keys); i++) {
        while (!*line || !(*line)[strspn(*line, " \t")]) {
            if (!tb_lines_next(lines, line, err))
                return false;
            if (!*line)
                break;
        }
        if (!take_value(raster, header, keys[i], line, lines->number, err))
            return false;
    }
    return *line || tb_lines_next(lines, line, err);
}

/* Titles may come before the keys. */
static bool read_keys(const struct tb_raster *raster, struct tb_grid_header *header,
                      struct tb_lines *lines, char **line, struct tb_error *err)
{
    bool ok;
    while ((ok = tb_lines_next(lines, line, err)) && *line) {
        if (lines->number == 1 && strncmp(*line, "DSAA", 4) == 0)
            return read_surfer(raster, header, lines, line, err);
        size_t length;
        enum key key = key_of(*line, &length);
        char *rest = *line + length;
        header->dialect = key == NORTH ? TB_GRID_GRASS : header->dialect;
        if (key == NODATA && *rest != ':' && strncasecmp(rest - 4, "null", 4) == 0)
            key = KEYS; /* a void, first in its row */
        bool is_empty = !(*line)[strspn(*line, " \t,;")] || tb_is_comment(*line);
        if (key == KEYS && header->has[COLUMNS] && header->has[ROWS] && !is_empty)
            break;
        rest += strspn(rest, "\":= \t");
        /* Only a count shows the separator: Fortran starts other numbers with a decimal comma. */
        if (key <= ROWS && *rest && strchr(",;|", *rest))
            header->separator = *rest;
        rest += *rest == header->separator;
        if (key < KEYS && !take_value(raster, header, key, &rest, lines->number, err))
            return false;
    }
    return ok;
}

static int count_in(const struct tb_number *number)
{
    double count = tb_number_value(*number, number->under[0] != floor(number->under[0]));
    return count == floor(count) ? (int)TB_CLAMP(count, 0, INT_MAX) : 0;
}

bool tb_read_grid_header(struct tb_raster *raster, struct tb_grid_header *header,
                         struct tb_lines *lines, char **line, struct tb_error *err)
{
    static const char *const formats[] = {"AAIGrid", "GRASSASCIIGrid", "GSAG"};
    header->separator = ' ';
    if (!read_keys(raster, header, lines, line, err))
        return false;
    /* Programs write a decimal point in the header whatever mark the values have. */
    if (!header->notation.proves[TB_MARK_COMMA])
        header->notation.doubts[TB_MARK_POINT].line = 0;
    header->nodata = header->has[NODATA] ? &header->values[NODATA] : NULL;
    raster->format = formats[header->dialect];
    raster->width = count_in(&header->values[COLUMNS]);
    raster->height = count_in(&header->values[ROWS]);
    return TB_MIN(raster->width, raster->height) > 0 ||
           tb_fail(err, TB_BAD_INPUT, "%s: its ncols and nrows must be whole numbers above 0",
                   raster->path.text);
}

bool tb_place_by_grid_header(struct tb_raster *raster, const struct tb_grid_header *header,
                             struct tb_error *err)
{
    double given[KEYS];
    for (int key = 0; key < KEYS; key++)
        given[key] =
            header->has[key] ? tb_number_value(header->values[key], header->notation.mark) : NAN;
    raster->scale = header->has[MULTIPLIER] ? given[MULTIPLIER] : 1;
    raster->gdal_misreads |= raster->scale != 1;

    /* Surfer gives the places of the outer samples, and GRASS those of their outer edges. */
    bool is_esri = header->dialect == TB_GRID_ESRI, by_samples = header->dialect == TB_GRID_SURFER;
    double dx = is_esri ? given[header->has[CELL_SIZE] ? CELL_SIZE : DX]
                        : (given[EAST] - given[WEST]) / (raster->width - by_samples);
    double dy = is_esri ? given[header->has[CELL_SIZE] ? CELL_SIZE : DY]
                        : (given[NORTH] - given[SOUTH]) / (raster->height - by_samples);
    double west =
        header->has[X_CENTER] ? given[X_CENTER] - dx / 2 : given[WEST] - by_samples * dx / 2;
    double south =
        header->has[Y_CENTER] ? given[Y_CENTER] - dy / 2 : given[SOUTH] - by_samples * dy / 2;
    bool has_corner = header->has[WEST] || header->has[X_CENTER] || header->has[SOUTH];
    if (is_esri && !has_corner && isnan(dx))
        return true;
    if (is_esri && !has_corner)
        west = south = 0;
    if (!isnormal(dx * dy) || !isfinite(west + south + dy * raster->height))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: its cells have no size or no position; the header needs %s",
                       raster->path.text,
                       is_esri ? "xllcorner, yllcorner and a cellsize above 0"
                               : "a north, south, east and west that differ");
    raster->placed = true;
    memcpy(raster->transform, (double[]){west, dx, 0, south + dy * raster->height, 0, -dy},
           sizeof raster->transform);
    return tb_read_prj(raster, tb_raster_plain_name(raster).text, err);
}
