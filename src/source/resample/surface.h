/* surface.h: a grid of floats that is computed on demand, a rectangle at a time. */
#ifndef TB_SURFACE_H
#define TB_SURFACE_H

#include "base/error.h"
#include "base/grid.h"

struct tb_surface {
    int width, height;
    void *context;
    /* Fills a rectangle inside the grid, with no padding; NaN is a void. It is safe from many
     * threads, and a sample's value does not depend on the rectangle that it is read in. */
    bool (*read)(void *context, struct tb_rect rect, float *samples, struct tb_error *err);
};

/* Reads any rectangle. What lies outside the grid is void. */
bool tb_surface_read(const struct tb_surface *surface, struct tb_rect rect, float *samples,
                     struct tb_error *err);

/* Lays the surface over samples, which hold `rect`, with its first sample at x, y. Its voids leave
 * what was there. */
bool tb_surface_overlay(const struct tb_surface *surface, int x, int y, struct tb_rect rect,
                        float *samples, struct tb_error *err);

/* Memory that is not cleared first, or NULL with err set. Release it with free. */
float *tb_alloc_floats(size_t count, struct tb_error *err);
void tb_fill_floats(float *samples, size_t count, float value);

/* Copies `part` out of samples that hold `whole`. */
void tb_copy_floats(float *to, struct tb_rect part, const float *from, struct tb_rect whole);

#endif
