/* The picture of where two terrains differ. A pixel shows the largest change that it covers. */
#include "base/threads.h"
#include "format/png.h"
#include "inspect/diff/map_pair.h"
#include "store/lone_file.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_SIDE = 2048 };

struct pixel {
    float height, height_gap;
    bool repainted;
};

struct diff_drawing {
    const struct tb_map_pair *pairs;
    int count, width, height;
    int shrink; /* a power of two, so that no two tiles share a pixel */
    struct pixel *pixels;
    struct tb_buffer scratch[TB_MAX_JOBS];
};

static struct pixel *pixel_of(const struct diff_drawing *drawing, struct tb_rect rect, int i)
{
    int x = (rect.x + i % rect.width) / drawing->shrink,
        y = (rect.y + i / rect.width) / drawing->shrink;
    return &drawing->pixels[y * drawing->width + x];
}

static bool gather_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    struct diff_drawing *drawing = context;
    struct tb_node *heights = drawing->pairs[0].maps[1];
    struct tb_rect rect = tb_tile_rect(&heights->shape, tile);
    int area = (int)tb_area(rect);
    float *metres = tb_reserve(&drawing->scratch[worker], area * sizeof *metres, err);
    if (!metres || !tb_read(heights, rect, 0, metres, err))
        return false;
    for (int i = 0; i < area; i++)
        pixel_of(drawing, rect, i)->height = metres[i];
    for (int map = 0; map < drawing->count; map++) {
        if (!drawing->pairs[map].changed.marks[tile])
            continue;
        const float *gaps =
            tb_map_pair_gaps(&drawing->pairs[map], rect, &drawing->scratch[worker], err);
        if (!gaps)
            return false;
        for (int i = 0; i < area; i++) {
            struct pixel *pixel = pixel_of(drawing, rect, i);
            pixel->height_gap = fmaxf(pixel->height_gap, map == 0 ? gaps[i] : 0);
            pixel->repainted |= map > 0 && gaps[i] > 0;
        }
    }
    return true;
}

static void colour(const struct diff_drawing *drawing, double spacing, uint8_t *rgb)
{
    float largest = 0;
    for (int i = 0; i < drawing->width * drawing->height; i++)
        largest = fmaxf(largest, drawing->pixels[i].height_gap);
    for (int y = 0; y < drawing->height; y++)
        for (int x = 0; x < drawing->width; x++, rgb += 3) {
            const struct pixel *pixel = &drawing->pixels[y * drawing->width + x];
            const struct pixel *north_west = pixel - (x > 0) - (y > 0) * drawing->width;
            double grey =
                170 + 70 * tanh((pixel->height - north_west->height) / (spacing * drawing->shrink));
            /* The least change is still plain to see. */
            double red = pixel->height_gap > 0 ? 0.4 + 0.6 * pixel->height_gap / largest : 0;
            double blue = pixel->repainted ? 0.7 : 0;
            rgb[0] = (uint8_t)fmin(grey * (1 - blue) * (1 - red) + 255 * red, 255);
            rgb[1] = (uint8_t)(grey * (1 - red) * (1 - blue));
            rgb[2] = (uint8_t)fmin(grey * (1 - red) * (1 - blue) + 255 * blue, 255);
        }
}

bool tb_draw_differences(struct tb_run *run, const struct tb_terrain *terrain,
                         const struct tb_map_pair *pairs, int count, const char *path,
                         struct tb_error *err)
{
    struct diff_drawing drawing = {.pairs = pairs, .count = count, .shrink = 1};
    while (TB_MAX(terrain->width, terrain->height) > drawing.shrink * LARGEST_SIDE)
        drawing.shrink *= 2;
    drawing.width = tb_ceil_div(terrain->width, drawing.shrink);
    drawing.height = tb_ceil_div(terrain->height, drawing.shrink);
    size_t area = (size_t)drawing.width * drawing.height;
    drawing.pixels = tb_alloc(area, sizeof *drawing.pixels, err);
    uint8_t *rgb = tb_alloc(area, 3, err);
    struct tb_buffer png = {0};
    size_t size = 0;
    if (drawing.pixels && rgb &&
        tb_parallel(run->jobs, tb_tile_count(&pairs->changed.shape), gather_tile, &drawing, err)) {
        colour(&drawing, terrain->spacing, rgb);
        size = tb_png_encode(&png, (struct tb_png_shape){drawing.width, drawing.height, 3, 8},
                             run->compression, TB_DRAWN_MARK, rgb, err);
    }
    bool ok = size > 0 && tb_save_lone_file(run, path, NULL, png.data, size, err);
    if (ok)
        tb_say(run, "Drew %s: red where heights differ, blue where anything else does", path);
    for (int i = 0; i < TB_MAX_JOBS; i++)
        free(drawing.scratch[i].data);
    free(drawing.pixels);
    free(rgb);
    free(png.data);
    return ok;
}
