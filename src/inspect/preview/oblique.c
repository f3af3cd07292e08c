/* oblique.c: a small triangle rasteriser, so that the 3D view needs no GPU or display. */
#include "inspect/preview/scene.h"

#include <math.h>
#include <stdlib.h>

enum { OVERSAMPLE = 2, EARTH = 0x5a4a3c };

struct vertex {
    float x, y;
    float nearness; /* 1 / depth, which is linear across the screen */
    struct tb_color color;
};

struct view {
    const struct tb_scene *scene;
    double sin_bearing, cos_bearing, sin_pitch, cos_pitch;
    double cell, metre; /* lengths, where the longer side of the ground is 1 */
    double floor, distance;
    double zoom, left, top;
    struct tb_canvas canvas;
    float *nearness;
};

static struct vertex project(const struct view *view, int x, int y, double metres,
                             struct tb_color color)
{
    double east = (x - (view->scene->width - 1) / 2.0) * view->cell;
    double north = ((view->scene->height - 1) / 2.0 - y) * view->cell;
    double up = (metres - view->floor) * view->metre;
    double right = east * view->cos_bearing - north * view->sin_bearing;
    double ahead = east * view->sin_bearing + north * view->cos_bearing;
    double nearness = 1 / (view->distance + ahead * view->cos_pitch - up * view->sin_pitch);
    double down = -ahead * view->sin_pitch - up * view->cos_pitch;
    return (struct vertex){(float)((right * nearness - view->left) * view->zoom),
                           (float)((down * nearness - view->top) * view->zoom), (float)nearness,
                           color};
}

static struct vertex surface(const struct view *view, int x, int y)
{
    const struct tb_scene_cell *cell = tb_cell_at(view->scene, x, y);
    return project(view, x, y, cell->height, cell->color);
}

/* In doubles the products are exact, so no pixel slips between two triangles. */
static double side_of(const struct vertex *a, const struct vertex *b, double x, double y)
{
    return (a->x - x) * (b->y - y) - (a->y - y) * (b->x - x);
}

static void draw_triangle(struct view *view, const struct vertex *a, const struct vertex *b,
                          const struct vertex *c)
{
    double area = side_of(a, b, c->x, c->y);
    if (area == 0)
        return;
    int left = TB_MAX((int)TB_MIN(a->x, TB_MIN(b->x, c->x)), 0);
    int top = TB_MAX((int)TB_MIN(a->y, TB_MIN(b->y, c->y)), 0);
    int right = TB_MIN((int)TB_MAX(a->x, TB_MAX(b->x, c->x)), view->canvas.width - 1);
    int bottom = TB_MIN((int)TB_MAX(a->y, TB_MAX(b->y, c->y)), view->canvas.height - 1);
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            double sides[3] = {side_of(b, c, x, y), side_of(c, a, x, y), side_of(a, b, x, y)};
            if (sides[0] * area < 0 || sides[1] * area < 0 || sides[2] * area < 0)
                continue;
            float u = (float)(sides[0] / area), v = (float)(sides[1] / area), w = 1 - u - v;
            float nearness = u * a->nearness + v * b->nearness + w * c->nearness;
            float *nearest = &view->nearness[(size_t)y * view->canvas.width + x];
            if (nearness <= *nearest)
                continue;
            *nearest = nearness;
            struct tb_color color = tb_color_add(tb_color_scale(a->color, u), b->color, v);
            tb_canvas_set(&view->canvas, x, y, tb_color_add(color, c->color, w));
        }
    }
}

/* a and b are one side, and c and d the opposite side in the same direction. */
static void draw_quad(struct view *view, struct vertex a, struct vertex b, struct vertex c,
                      struct vertex d)
{
    draw_triangle(view, &a, &b, &c);
    draw_triangle(view, &b, &d, &c);
}

static void draw_ground(struct view *view)
{
    const struct tb_scene *scene = view->scene;
    for (int y = 0; y < TB_MAX(scene->height - 1, 1); y++) {
        struct vertex upper = surface(view, 0, y), lower = surface(view, 0, y + 1);
        for (int x = 0; x < TB_MAX(scene->width - 1, 1); x++) {
            struct vertex next_upper = surface(view, x + 1, y),
                          next_lower = surface(view, x + 1, y + 1);
            bool whole = true;
            for (int corner = 0; corner < 4; corner++)
                whole &= tb_cell_at(scene, x + corner % 2, y + corner / 2)->hole < 0.5F;
            if (whole)
                draw_quad(view, upper, lower, next_upper, next_lower);
            upper = next_upper;
            lower = next_lower;
        }
    }
}

/* From (x, y) along one edge. `lit` is how far the wall faces the camera's left, from -1 to 1. */
static void draw_wall(struct view *view, int x, int y, int step_x, int step_y, double lit)
{
    struct tb_color earth = tb_color_scale(tb_color(EARTH), (float)(0.85 + 0.25 * lit));
    int length = step_x ? view->scene->width : view->scene->height;
    for (int i = 0; i + 1 < length; i++, x += step_x, y += step_y) {
        struct vertex from = surface(view, x, y), to = surface(view, x + step_x, y + step_y);
        from.color = to.color = earth;
        draw_quad(view, from, to, project(view, x, y, view->floor, earth),
                  project(view, x + step_x, y + step_y, view->floor, earth));
    }
}

/* Scales and moves the view so that everything fits, and gives the picture's size. */
static struct tb_size frame(struct view *view, int pixels)
{
    const struct tb_scene *scene = view->scene;
    float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (int y = 0; y < scene->height; y++) {
        for (int x = 0; x < scene->width; x++) {
            struct vertex high = surface(view, x, y),
                          low = project(view, x, y, view->floor, high.color);
            left = TB_MIN(left, TB_MIN(high.x, low.x));
            right = TB_MAX(right, TB_MAX(high.x, low.x));
            top = TB_MIN(top, TB_MIN(high.y, low.y));
            bottom = TB_MAX(bottom, TB_MAX(high.y, low.y));
        }
    }
    double longer = TB_MAX(TB_MAX(right - left, bottom - top), 1e-6), margin = 0.02 * longer;
    double zoom = pixels / (longer + 2 * margin);
    view->left = left - margin;
    view->top = top - margin;
    view->zoom = zoom * OVERSAMPLE;
    return (struct tb_size){TB_MAX((int)lround((right - left + 2 * margin) * zoom), 1),
                            TB_MAX((int)lround((bottom - top + 2 * margin) * zoom), 1)};
}

static void resolve(const struct tb_canvas *fine, struct tb_canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            struct tb_color sum = {0};
            for (int i = 0; i < OVERSAMPLE * OVERSAMPLE; i++)
                sum = tb_color_add(sum,
                                   tb_canvas_get(fine, x * OVERSAMPLE + i % OVERSAMPLE,
                                                 y * OVERSAMPLE + i / OVERSAMPLE),
                                   1.0F / (OVERSAMPLE * OVERSAMPLE));
            tb_canvas_set(canvas, x, y, sum);
        }
    }
}

bool tb_scene_draw_oblique(const struct tb_scene *scene, const struct tb_camera *camera, int pixels,
                           struct tb_canvas *canvas, struct tb_error *err)
{
    double bearing = camera->bearing * M_PI / 180, pitch = camera->pitch * M_PI / 180;
    struct tb_range heights = tb_scene_heights(scene);
    struct view view = {.scene = scene,
                        .sin_bearing = sin(bearing),
                        .cos_bearing = cos(bearing),
                        .sin_pitch = sin(pitch),
                        .cos_pitch = cos(pitch),
                        .zoom = 1};
    view.cell = 1.0 / TB_MAX(scene->width, scene->height);
    view.metre = view.cell / scene->spacing * camera->exaggeration;
    view.floor = heights.min - 0.015 / view.metre;
    view.distance = 2 + 2 * (heights.max - view.floor) * view.metre;
    struct tb_size size = frame(&view, pixels);
    bool ok =
        tb_canvas_resize(canvas, size.width, size.height, err) &&
        tb_canvas_resize(&view.canvas, size.width * OVERSAMPLE, size.height * OVERSAMPLE, err);
    if (ok)
        view.nearness =
            tb_alloc((size_t)view.canvas.width * view.canvas.height, sizeof(float), err);
    if ((ok = view.nearness != NULL)) {
        draw_ground(&view);
        draw_wall(&view, 0, 0, 1, 0, view.sin_bearing);
        draw_wall(&view, 0, scene->height - 1, 1, 0, -view.sin_bearing);
        draw_wall(&view, 0, 0, 0, 1, view.cos_bearing);
        draw_wall(&view, scene->width - 1, 0, 0, 1, -view.cos_bearing);
        resolve(&view.canvas, canvas);
    }
    free(view.nearness);
    free(view.canvas.pixels);
    return ok;
}
