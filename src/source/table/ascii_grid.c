/* Esri, GRASS and Surfer ASCII grids. Opening checks and counts every value, and notes where each
 * strip starts. GDAL would take a word for 0 and 1,002 for 1.002, and shear rows of another length.
 */
#include "source/read/readers.h"

#include "source/gdal/gdal.h"
#include "source/table/grid_header.h"
#include "source/table/split.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

struct grid {
    struct tb_grid_header header;
    struct tb_notation notation;
    bool fractional[2];      /* under each decimal mark, some value does not fit an integer cell */
    struct tb_buffer starts; /* each strip's offset in the file */
};

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    return size > 0 && tb_is_grid_header((const char *)head);
}

static bool is_void(const struct grid *grid, const char *cell)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "null", NULL};
    return tb_name_index(words, cell) >= 0 || strcmp(cell, grid->header.void_word) == 0 ||
           (grid->header.dialect == TB_GRID_GRASS && strcmp(cell, "*") == 0);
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
        grid->fractional[mark] |= !number.integer[used] || !(fabs(number.under[used]) <= INT32_MAX);
    }
}

static bool see_value(struct tb_raster *raster, const char *cell, size_t line, struct tb_error *err)
{
    struct grid *grid = raster->state;
    struct tb_number number;
    if (tb_read_number(cell, &number))
        tb_notation_see(&grid->notation, cell, number, line);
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
    uint64_t values = 0, strips = 0, next_strip = 0;
    /* The strip that is cut short is the southernmost. */
    int first_rows = grid->header.dialect == TB_GRID_SURFER
                         ? (raster->height - 1) % raster->block_height + 1
                         : raster->block_height;
    if (line && strchr(line, ';'))
        grid->header.separator = ';';
    char separator = grid->header.separator;
    bool ok = true;
    for (; ok && line; ok = tb_lines_next(lines, &line, err)) {
        char *before = line;
        line = tb_is_comment(line) ? NULL : line;
        for (const char *cell; (cell = next_value(&line, separator)); before = line) {
            if (values++ == next_strip) {
                next_strip +=
                    (uint64_t)raster->width * (strips ? raster->block_height : first_rows);
                uint64_t *starts = tb_reserve(&grid->starts, ++strips * sizeof *starts, err);
                if (!starts)
                    return false;
                starts[strips - 1] = tb_lines_offset(lines, before);
            }
            if (!see_value(raster, cell, lines->number, err))
                return false;
        }
    }
    uint64_t promised = (uint64_t)raster->width * raster->height;
    if (ok && values != promised)
        return tb_fail(err, TB_BAD_INPUT, "%s: has %ju values, and its header promises %d x %d; %s",
                       raster->path.text, (uintmax_t)values, raster->width, raster->height,
                       values < promised
                           ? "it is truncated, or has empty cells, or ncols or nrows is wrong"
                           : "mend ncols or nrows, or take out any spaces within numbers");
    return ok && (!lines->unended || tb_check_last_number(raster, &grid->notation, err));
}

static float to_float(double value)
{
    return !isfinite(value) ? NAN : (float)TB_CLAMP(value, -FLT_MAX, FLT_MAX);
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    const struct grid *grid = raster->state;
    const uint64_t *starts = grid->starts.data;
    bool from_south = grid->header.dialect == TB_GRID_SURFER;
    int strip = block.y / raster->block_height, last = (raster->height - 1) / raster->block_height;
    struct tb_lines lines = {raster, .next = starts[from_south ? last - strip : strip]};
    size_t done = 0, count = tb_area(block);
    char *line, separator = grid->header.separator;
    bool ok = true;
    while (done < count && (ok = tb_lines_next(&lines, &line, err)) && line) {
        line = tb_is_comment(line) ? NULL : line;
        for (const char *cell; done < count && (cell = next_value(&line, separator)); done++) {
            struct tb_number number;
            tb_read_number(cell, &number);
            double value = tb_number_value(number, grid->notation.mark);
            size_t at = from_south
                            ? count - (done / block.width + 1) * block.width + done % block.width
                            : done;
            if (raster->cell == TB_CELL_F32)
                ((float *)planes)[at] = to_float(value);
            else
                ((int32_t *)planes)[at] = fabs(value) <= INT32_MAX ? (int32_t)value : 0;
        }
    }
    tb_lines_close(&lines);
    return ok && (done == count || tb_refuse_short_file(raster, err));
}

static bool settle_values(struct tb_raster *raster, struct tb_error *err)
{
    struct grid *grid = raster->state;
    struct tb_grid_header *header = &grid->header;
    grid->notation.among_semicolons = header->separator == ';';
    struct tb_notation both[] = {grid->notation, header->notation};
    if (!tb_settle_notations(raster, both, TB_COUNT(both), err))
        return false;
    int mark = grid->notation.mark = both[0].mark;
    header->notation.mark = both[1].mark;
    /* GDAL takes a decimal comma in Esri's and GRASS's grids alone. */
    raster->gdal_misreads |= header->separator != ' ' || tb_notation_has_thousands(&both[0]) ||
                             tb_notation_has_thousands(&both[1]) ||
                             (header->dialect == TB_GRID_SURFER && both[0].proves[TB_MARK_COMMA]);
    raster->has_nodata = header->nodata;
    if (header->nodata) {
        see_type(grid, *header->nodata);
        raster->nodata = tb_number_value(*header->nodata, mark);
    }
    raster->cell = grid->fractional[mark] ? TB_CELL_F32 : TB_CELL_I32;
    raster->nodata = grid->fractional[mark] ? to_float(raster->nodata) : raster->nodata;
    return true;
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
    tb_run_used(raster->run, "decimal-mark");
    raster->close = close_grid;
    raster->decode = decode;
    raster->bands = 1;
    raster->cell = TB_CELL_F32;
    grid->notation.of_heights = raster->request.role == TB_ROLE_HEIGHTS;
    struct tb_lines lines = {.raster = raster};
    char *line;
    bool ok = tb_read_grid_header(raster, &grid->header, &lines, &line, err);
    tb_raster_use_strips(raster);
    raster->sequential = raster->packed_name && grid->header.dialect != TB_GRID_SURFER;
    ok = ok && survey(raster, &lines, line, err);
    tb_lines_close(&lines);
    return ok && settle_values(raster, err) &&
           tb_place_by_grid_header(raster, &grid->header, err) &&
           tb_gdal_read_sidecars(raster, err);
}

const struct tb_reader tb_ascii_grid_reader = {recognises, open_grid};
