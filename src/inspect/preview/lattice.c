#include "inspect/preview/lattice.h"

#include <stdlib.h>
#include <string.h>

static struct tb_line line_of(const struct tb_lattice *lattice, int block, int local)
{
    const struct tb_atlas *atlas = lattice->atlas;
    int side = atlas->block >> lattice->level, span = 1 << lattice->level;
    struct tb_line line = {block * side + local,
                           block * atlas->stride - atlas->gutter + local * span, span};
    if (tb_atlas_filter(atlas, TB_ATLAS_CONTROL) == TB_FILTER_PINNED &&
        (local == 0 || local == side - 1))
        line = (struct tb_line){line.texel, line.first + (local ? span - 1 : 0), 1};
    return line;
}

/* How many steps cross a block, when its boundaries are shared with its neighbours. */
static int steps_in_block(const struct tb_lattice *lattice)
{
    return TB_MAX(((lattice->atlas->stride + 1) >> lattice->level) - 1, 1);
}

static struct tb_line *lay_axis(const struct tb_lattice *lattice, int start, int length, int blocks,
                                bool as_stored, int *count, struct tb_error *err)
{
    const struct tb_atlas *atlas = lattice->atlas;
    int first = start, last = start + length - 1, steps = 1;
    if (atlas && as_stored) {
        steps = atlas->block >> lattice->level;
        first = TB_MIN(first / atlas->stride, blocks - 1) * steps;
        last = TB_MAX(tb_ceil_div(last, atlas->stride) * steps, first + steps) - 1;
    } else if (atlas) {
        steps = steps_in_block(lattice);
        first = first * steps / atlas->stride;
        last = tb_ceil_div(last * steps, atlas->stride);
    }
    *count = last - first + 1;
    struct tb_line *lines = tb_alloc(*count, sizeof *lines, err);
    for (int at = first; lines && at <= last; at++) {
        int block = TB_MIN(at / steps, blocks - 1), local = at - block * steps;
        if (atlas && !as_stored)
            local = (atlas->gutter + local * atlas->stride / steps) >> lattice->level;
        lines[at - first] = atlas ? line_of(lattice, block, local) : (struct tb_line){at, at, 1};
    }
    return lines;
}

bool tb_lattice_lay(struct tb_lattice *lattice, struct tb_rect window, bool as_stored,
                    struct tb_error *err)
{
    const struct tb_atlas *atlas = lattice->atlas;
    struct tb_size blocks = atlas ? atlas->blocks : (struct tb_size){1, 1};
    lattice->spacing = lattice->folder->terrain.spacing;
    if (atlas)
        lattice->spacing *=
            as_stored ? 1 << lattice->level : (double)atlas->stride / steps_in_block(lattice);
    lattice->columns =
        lay_axis(lattice, window.x, window.width, blocks.width, as_stored, &lattice->width, err);
    lattice->rows =
        lay_axis(lattice, window.y, window.height, blocks.height, as_stored, &lattice->height, err);
    return lattice->columns && lattice->rows;
}

void tb_lattice_free(struct tb_lattice *lattice)
{
    free(lattice->columns);
    free(lattice->rows);
}

bool tb_input_open(struct tb_input *input, const struct tb_lattice *lattice, const char *atlas_name,
                   const char *map_name, struct tb_error *err)
{
    input->lattice = lattice;
    if (lattice->atlas && atlas_name)
        input->atlas_map = tb_atlas_find(lattice->atlas, atlas_name);
    if (input->atlas_map)
        input->rows = tb_atlas_rows_open(lattice->folder, lattice->atlas, input->atlas_map,
                                         lattice->level, err);
    else if (map_name && tb_folder_has(lattice->folder, map_name))
        input->map = tb_folder_open_map(lattice->folder, map_name, err);
    else
        return true;
    input->open = input->rows || input->map;
    return input->open;
}

void tb_input_close(struct tb_input *input)
{
    tb_node_close(input->map);
    tb_atlas_rows_close(input->rows);
    free(input->row.data);
    free(input->band.data);
}

bool tb_input_next_band(struct tb_input *input, int top, int rows, struct tb_error *err)
{
    if (!input->rows)
        return true;
    const struct tb_lattice *lattice = input->lattice;
    size_t size = tb_texel_size(input->atlas_map->format);
    size_t across =
        (size_t)lattice->atlas->blocks.width * (lattice->atlas->block >> lattice->level);
    /* Every texel is fetched as four bytes, and those that are not its own are masked off. */
    uint32_t own = UINT32_MAX >> (32 - 8 * size);
    uint8_t *row = tb_reserve(&input->row, across * size + sizeof own, err);
    uint32_t *band = tb_reserve(&input->band, (size_t)lattice->width * rows * sizeof *band, err);
    if (!row || !band)
        return false;
    input->band_top = top;
    for (int y = top; y < top + rows; y++) {
        for (; input->rows_read <= lattice->rows[y].texel; input->rows_read++)
            if (!tb_atlas_rows_read(input->rows, 1, row, err))
                return false;
        for (int x = 0; x < lattice->width; x++, band++) {
            memcpy(band, row + lattice->columns[x].texel * size, sizeof *band);
            *band &= own;
        }
    }
    return true;
}

static const uint32_t *band_row(const struct tb_input *input, struct tb_rect part, int y)
{
    size_t row = part.y + y - input->band_top;
    return (const uint32_t *)input->band.data + row * input->lattice->width + part.x;
}

/* Gutters make the lines double back, so the first and last are not always the outermost. */
static void find_samples(const struct tb_line *lines, int count, int *first, int *length)
{
    int end = *first = lines[0].first;
    for (int i = 0; i < count; i++) {
        *first = TB_MIN(*first, lines[i].first);
        end = TB_MAX(end, lines[i].first + lines[i].span);
    }
    *length = end - *first;
}

static struct tb_rect samples_of(const struct tb_lattice *lattice, struct tb_rect part)
{
    struct tb_rect samples;
    find_samples(lattice->columns + part.x, part.width, &samples.x, &samples.width);
    find_samples(lattice->rows + part.y, part.height, &samples.y, &samples.height);
    return samples;
}

bool tb_input_words(const struct tb_input *input, struct tb_rect part, uint32_t *words,
                    struct tb_error *err)
{
    if (input->map)
        return tb_read(input->map, samples_of(input->lattice, part), 0, words, err);
    for (int y = 0; y < part.height; y++)
        memcpy(words + (size_t)y * part.width, band_row(input, part, y),
               part.width * sizeof *words);
    return true;
}

static bool average_samples(const struct tb_input *input, struct tb_rect part, int band,
                            float *values, struct tb_buffer *scratch, struct tb_error *err)
{
    struct tb_rect samples = samples_of(input->lattice, part);
    bool floats = input->map->shape.cell == TB_CELL_F32;
    if (!floats && tb_is_zero(input->map, samples, band)) {
        memset(values, 0, tb_area(part) * sizeof *values);
        return true;
    }
    if (floats && !input->lattice->atlas)
        return tb_read(input->map, samples, band, values, err);
    const uint8_t *bytes = tb_reserve(scratch, tb_area(samples) * sizeof(float), err);
    if (!bytes || !tb_read(input->map, samples, band, scratch->data, err))
        return false;
    if (!input->lattice->atlas) {
        for (size_t i = 0; i < tb_area(part); i++)
            values[i] = bytes[i];
        return true;
    }
    for (int y = 0; y < part.height; y++) {
        for (int x = 0; x < part.width; x++) {
            struct tb_line row = input->lattice->rows[part.y + y],
                           column = input->lattice->columns[part.x + x];
            size_t start =
                (size_t)(row.first - samples.y) * samples.width + column.first - samples.x;
            double sum = 0;
            for (int down = 0; down < row.span; down++, start += samples.width)
                for (size_t at = start; at < start + column.span; at++)
                    sum += floats ? ((const float *)scratch->data)[at] : (float)bytes[at];
            *values++ = (float)(sum / (row.span * column.span));
        }
    }
    return true;
}

bool tb_input_values(const struct tb_input *input, struct tb_rect part, int channel, float *values,
                     struct tb_buffer *scratch, struct tb_error *err)
{
    if (input->map)
        return average_samples(input, part, channel, values, scratch, err);
    const struct tb_terrain *terrain = &input->lattice->folder->terrain;
    double step = (terrain->height_max - terrain->height_min) / UINT16_MAX;
    bool heights = input->atlas_map->kind == TB_ATLAS_HEIGHT;
    for (int y = 0; y < part.height; y++) {
        const uint32_t *texels = band_row(input, part, y);
        for (int x = 0; x < part.width; x++)
            *values++ = heights ? (float)(terrain->height_min + texels[x] * step)
                                : (float)(texels[x] >> 8 * channel & 255);
    }
    return true;
}
