#include "export/tiles/pixels.h"

#include "kernels/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t tb_count_voids(const float *heights, size_t count)
{
    size_t voids = 0;
    for (size_t i = 0; i < count; i++)
        voids += isnan(heights[i]) != 0;
    return voids;
}

/* Of the heights in a part of the tile that are there; NaN for none. */
static float mean_of_known(const float *heights, int side, struct tb_rect part)
{
    float sum = 0;
    int count = 0;
    for (int y = part.y; y < part.y + part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            if (!isnan(heights[y * side + x])) {
                sum += heights[y * side + x];
                count++;
            }
    return count ? sum / (float)count : NAN;
}

void tb_halve_heights(const float *heights, int side, float *half)
{
    for (int y = 0; y < side; y += 2) {
        const float *upper = heights + y * side, *lower = upper + side;
        for (int x = 0; x < side; x += 2) {
            float mean = ((upper[x] + upper[x + 1]) + (lower[x] + lower[x + 1])) / 4;
            *half++ =
                isnan(mean) ? mean_of_known(heights, side, (struct tb_rect){x, y, 2, 2}) : mean;
        }
    }
}

/* A pixel's centre is a quarter of the way from its parent's to the next one's. */
static float toward(float own, float next)
{
    return own + (next - own) / 4;
}

void tb_fill_from_coarse(float *heights, const float *given, int side, const float *coarse)
{
    const struct tb_rect tile = {0, 0, side, side};
    int stride = side / 2 + 2;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++, heights++) {
            if (isnan(*heights))
                *heights = mean_of_known(given, side,
                                         tb_rect_meet(tile, (struct tb_rect){x - 1, y - 1, 3, 3}));
            if (!isnan(*heights))
                continue;
            const float *own = coarse + (y / 2 + 1) * stride + x / 2 + 1;
            int across = x % 2 ? 1 : -1, down = y % 2 ? stride : -stride;
            *heights = toward(toward(own[0], own[across]), toward(own[down], own[down + across]));
        }
}

void tb_round_filled(float *heights, const float *given, size_t count, struct tb_height_code code,
                     double pixel_width)
{
    double most = fmin(pixel_width / 32, 1);
    double step = ldexp(1, TB_MAX(ilogb(most * code.per_metre), 0)) / code.per_metre;
    struct tb_survey range;
    TB_BEST(tb_survey_floats, &range, heights, count);
    for (size_t i = 0; i < count; i++)
        if (isnan(given[i])) {
            float rounded = (float)(rint(heights[i] / step) * step);
            heights[i] = TB_CLAMP(rounded, range.lowest, range.highest);
        }
}

bool tb_fill_from_itself(float *heights, int side, struct tb_error *err)
{
    if (side < 2)
        return true;
    int half = side / 2, stride = half + 2;
    float *halved = tb_alloc((size_t)side * side + (size_t)stride * stride, sizeof *halved, err);
    if (!halved)
        return false;
    tb_halve_heights(heights, side, halved);
    bool ok = tb_fill_from_itself(halved, half, err);
    float *coarse = halved + side * side;
    for (int y = 0; y < stride; y++)
        for (int x = 0; x < stride; x++) /* the whole world's tile is its own neighbour */
            coarse[y * stride + x] =
                halved[TB_CLAMP(y - 1, 0, half - 1) * half + (x - 1 + half) % half];
    tb_fill_from_coarse(heights, memcpy(halved, heights, sizeof *heights * side * side), side,
                        coarse);
    free(halved);
    return ok;
}

struct tb_height_code tb_height_code(enum tb_encoding encoding, double step)
{
    step = isnan(step) ? 0 : step;
    return encoding == TB_TERRARIUM ? (struct tb_height_code){32768, 256, step}
                                    : (struct tb_height_code){10000, 10, step};
}

size_t tb_encode_heights(const float *heights, size_t count, struct tb_height_code code,
                         uint8_t *rgb)
{
    const double highest = 0xFFFFFF, rounder = 0x1.8p52; /* adding it rounds, half to even */
    size_t clamped = 0;
    for (size_t i = 0; i < count; i++, rgb += 3) {
        double height = code.step > 0 ? rint(heights[i] / code.step) * code.step : heights[i];
        double steps = (height + code.offset) * code.per_metre + rounder - rounder;
        if (!(steps >= 0 && steps <= highest)) {
            steps = steps > 0 ? highest : 0;
            clamped++;
        }
        int value = (int)steps;
        rgb[0] = (uint8_t)(value >> 16);
        rgb[1] = (uint8_t)(value >> 8);
        rgb[2] = (uint8_t)value;
    }
    return clamped;
}
