#include "source/field.h"

#include <math.h>
#include <stdlib.h>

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

bool tb_field_overlay(const struct tb_field *field, int x, int y, struct tb_rect rect,
                      float *samples, struct tb_error *err)
{
    struct tb_rect part = tb_rect_meet(rect, (struct tb_rect){x, y, field->width, field->height});
    if (tb_area(part) == 0)
        return true;
    struct tb_rect own = {part.x - x, part.y - y, part.width, part.height};
    float *read = tb_alloc_floats(tb_area(part), err);
    bool ok = read && field->read(field->context, own, read, err);
    for (int row = 0; ok && row < part.height; row++) {
        const float *from = read + (size_t)row * part.width;
        float *to = samples + (size_t)(part.y - rect.y + row) * rect.width + (part.x - rect.x);
        for (int i = 0; i < part.width; i++)
            to[i] = isnan(from[i]) ? to[i] : from[i];
    }
    free(read);
    return ok;
}

bool tb_field_read(const struct tb_field *field, struct tb_rect rect, float *samples,
                   struct tb_error *err)
{
    struct tb_rect whole = {0, 0, field->width, field->height};
    if (tb_area(tb_rect_meet(rect, whole)) == tb_area(rect))
        return field->read(field->context, rect, samples, err);
    tb_fill_floats(samples, tb_area(rect), NAN);
    return tb_field_overlay(field, 0, 0, rect, samples, err);
}
