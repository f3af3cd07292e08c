#include "source/resample/surface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

float *tb_alloc_floats(size_t count, struct tb_error *err)
{
    struct tb_buffer buffer = {0};
    return tb_reserve(&buffer, TB_MAX(count, 1) * sizeof(float), err);
}

void tb_fill_floats(float *samples, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = value;
}

void tb_copy_floats(float *to, struct tb_rect part, const float *from, struct tb_rect whole)
{
    from += (size_t)(part.y - whole.y) * whole.width + (part.x - whole.x);
    for (size_t y = 0; y < (size_t)part.height; y++)
        memcpy(to + y * part.width, from + y * whole.width, part.width * sizeof *to);
}

bool tb_surface_overlay(const struct tb_surface *surface, int x, int y, struct tb_rect rect,
                        float *samples, struct tb_error *err)
{
    struct tb_rect part =
        tb_rect_meet(rect, (struct tb_rect){x, y, surface->width, surface->height});
    if (tb_area(part) == 0)
        return true;
    struct tb_rect own = {part.x - x, part.y - y, part.width, part.height};
    float *read = tb_alloc_floats(tb_area(part), err);
    bool ok = read && surface->read(surface->context, own, read, err);
    for (int row = 0; ok && row < part.height; row++) {
        const float *from = read + (size_t)row * part.width;
        float *to = samples + (size_t)(part.y - rect.y + row) * rect.width + (part.x - rect.x);
        for (int i = 0; i < part.width; i++)
            to[i] = isnan(from[i]) ? to[i] : from[i];
    }
    free(read);
    return ok;
}

bool tb_surface_read(const struct tb_surface *surface, struct tb_rect rect, float *samples,
                     struct tb_error *err)
{
    struct tb_rect whole = {0, 0, surface->width, surface->height};
    if (tb_area(tb_rect_meet(rect, whole)) == tb_area(rect))
        return surface->read(surface->context, rect, samples, err);
    tb_fill_floats(samples, tb_area(rect), NAN);
    return tb_surface_overlay(surface, 0, 0, rect, samples, err);
}
