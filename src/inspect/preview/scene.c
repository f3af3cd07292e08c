#include "inspect/preview/scene.h"

#include "base/threads.h"

#include <math.h>
#include <stdlib.h>

struct tb_range tb_scene_heights(const struct tb_scene *scene)
{
    struct tb_range range = {true, INFINITY, -INFINITY};
    for (size_t i = 0; i < (size_t)scene->width * scene->height; i++) {
        range.min = TB_MIN(range.min, scene->cells[i].height);
        range.max = TB_MAX(range.max, scene->cells[i].height);
    }
    return range;
}

/* Enlarges along x and writes the result transposed, so that doing it twice enlarges both ways. */
static bool stretch(struct tb_scene *scene, int zoom, bool smooth, struct tb_error *err)
{
    struct tb_scene out = {scene->height, scene->width * zoom, scene->spacing, NULL};
    if (!(out.cells = tb_alloc((size_t)out.width * out.height, sizeof *out.cells, err)))
        return false;
    for (int x = 0; x < out.height; x++) {
        float place = ((float)x + 0.5F) / (float)zoom - 0.5F;
        int left = (int)floorf(place);
        float t = place - (float)left;
        for (int y = 0; y < out.width; y++) {
            const struct tb_scene_cell *b = tb_cell_at(scene, left, y),
                                       *c = tb_cell_at(scene, left + 1, y);
            float rise = c->height - b->height;
            float in = (c->height - tb_cell_at(scene, left - 1, y)->height) / 2;
            float on = (tb_cell_at(scene, left + 2, y)->height - b->height) / 2;
            struct tb_scene_cell cell = t < 0.5F ? *b : *c;
            cell.height =
                b->height + t * (in + t * (3 * rise - 2 * in - on + t * (in + on - 2 * rise)));
            if (smooth)
                cell.color = tb_color_mix(b->color, c->color, t);
            *tb_cell_at(&out, y, x) = cell;
        }
    }
    free(scene->cells);
    scene->cells = out.cells;
    scene->width = out.width;
    scene->height = out.height;
    return true;
}

bool tb_scene_enlarge(struct tb_scene *scene, int zoom, bool smooth, struct tb_error *err)
{
    for (int pass = 0; pass < 2 && zoom > 1; pass++)
        if (!stretch(scene, zoom, smooth, err))
            return false;
    scene->spacing /= zoom;
    return true;
}

struct lighting {
    struct tb_scene *scene;
    float *heights;    /* in cells, packed closely since they are read so often */
    float east, south; /* towards the sun, along the ground */
};

static const float sun_rise = 0.62F; /* over its run: 32 degrees */

static float height_at(const struct lighting *light, int x, int y)
{
    const struct tb_scene *scene = light->scene;
    return light->heights[(size_t)TB_CLAMP(y, 0, scene->height - 1) * scene->width +
                          TB_CLAMP(x, 0, scene->width - 1)];
}

static float sunlit_share(const struct lighting *light, int x, int y)
{
    float here = height_at(light, x, y), steepest = 0;
    for (int step = 2; step < 160; step += 1 + step / 4) {
        float across = (float)x + light->east * (float)step,
              down = (float)y + light->south * (float)step;
        if (across < 0 || down < 0 || across > (float)light->scene->width - 1 ||
            down > (float)light->scene->height - 1)
            break;
        int left = (int)across, top = (int)down;
        float u = across - (float)left, v = down - (float)top;
        float upper = height_at(light, left, top) * (1 - u) + height_at(light, left + 1, top) * u;
        float lower =
            height_at(light, left, top + 1) * (1 - u) + height_at(light, left + 1, top + 1) * u;
        float rise = (upper + (lower - upper) * v - here) / (float)step;
        steepest = TB_MAX(steepest, rise);
    }
    return TB_CLAMP((sun_rise - steepest) * 5 + 0.5F, 0, 1);
}

/* Hollows see less of the sky than ridges do. */
static float open_sky_share(const struct lighting *light, int x, int y)
{
    float here = height_at(light, x, y), sunk = 0;
    for (int step = 3; step <= 27; step *= 3)
        sunk += (height_at(light, x - step, y) + height_at(light, x + step, y) +
                 height_at(light, x, y - step) + height_at(light, x, y + step) - 4 * here) /
                (float)step;
    return TB_CLAMP(1 - 0.22F * sunk, 0.45F, 1.2F);
}

static bool light_row(void *context, size_t row, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    const struct lighting *light = context;
    for (int x = 0, y = (int)row; x < light->scene->width; x++) {
        float east = (height_at(light, x + 1, y) - height_at(light, x - 1, y)) / 2;
        float south = (height_at(light, x, y + 1) - height_at(light, x, y - 1)) / 2;
        float up = 1 / sqrtf(east * east + south * south + 1);
        float facing = (1 - (east * light->east + south * light->south) / sun_rise) * up;
        float sun = facing > 0 ? facing * sunlit_share(light, x, y) : 0; /* 1 on level ground */
        float sky = open_sky_share(light, x, y) * (0.4F + 0.6F * up) *
                    (1 + 0.25F * TB_CLAMP(facing, -1, 0));
        /* A warm sun and a cool sky, summed as light and brought back to sRGB by a square root. */
        struct tb_color *color = &tb_cell_at(light->scene, x, y)->color;
        color->r *= sqrtf(0.68F * sun + 0.22F * sky);
        color->g *= sqrtf(0.62F * sun + 0.27F * sky);
        color->b *= sqrtf(0.50F * sun + 0.38F * sky);
    }
    return true;
}

bool tb_scene_light(struct tb_scene *scene, double sun_bearing, double exaggeration, int jobs,
                    struct tb_error *err)
{
    size_t count = (size_t)scene->width * scene->height;
    double turn = sun_bearing * M_PI / 180;
    struct lighting light = {scene, tb_alloc(count, sizeof(float), err), (float)sin(turn),
                             (float)-cos(turn)};
    if (!light.heights)
        return false;
    for (size_t i = 0; i < count; i++)
        light.heights[i] = (float)((scene->cells[i].height - scene->cells[0].height) *
                                   exaggeration / scene->spacing);
    bool ok = tb_parallel(jobs, scene->height, light_row, &light, err);
    free(light.heights);
    return ok;
}
