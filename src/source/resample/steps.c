#include "source/resample/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each round blurs with taps this far apart, out to terraces about 32 samples wide and back. */
static const int reaches[] = {1, 2, 4, 8, 8, 4, 2, 1, 1};
enum { HALO = 31 }; /* their sum */

/* A sample with a void or an edge on one side is left alone, which keeps a slope straight. */
static void blur(float *restrict to, const float *restrict from, const float *restrict original,
                 size_t count, size_t gap, float slack)
{
    memcpy(to, from, count * sizeof *to);
    for (size_t i = gap; i + gap < count; i++) {
        float mean = 0.5F * from[i] + 0.25F * (from[i - gap] + from[i + gap]);
        to[i] = isnan(mean) ? from[i] : TB_CLAMP(mean, original[i] - slack, original[i] + slack);
    }
}

bool tb_smooth_steps(const struct tb_surface *source, double step, struct tb_rect rect,
                     float *heights, struct tb_error *err)
{
    struct tb_rect window = tb_rect_grow(rect, HALO);
    size_t count = tb_area(window);
    float *original = tb_alloc_floats(3 * count, err);
    bool ok = original && tb_surface_read(source, window, original, err);
    if (ok) {
        float *smooth = original + count, *between = smooth + count;
        memcpy(smooth, original, count * sizeof *smooth);
        for (size_t i = 0; i < TB_COUNT(reaches); i++) {
            blur(between, smooth, original, count, reaches[i], (float)(step / 2));
            blur(smooth, between, original, count, (size_t)reaches[i] * window.width,
                 (float)(step / 2));
        }
        tb_copy_floats(heights, rect, smooth, window);
    }
    free(original);
    return ok;
}
