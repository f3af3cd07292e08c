#include "kernels/feather.h"

#include <stdlib.h>
#include <string.h>

/* The weight of the window's sample `from` in the area's sample `to`. */
static inline int tent(int span, int to, int from)
{
    int weight = span - abs(from - to - (span - 1));
    return to >= 0 && weight > 0 ? weight : 0;
}

/* Its second difference along the area. From `to` = 2 on, only three samples have one. */
static inline int bend(int span, int to, int from)
{
    return tent(span, to, from) - 2 * tent(span, to - 1, from) + tent(span, to - 2, from);
}

static void add_bends(const struct tb_feather *feather, const uint8_t *layers, int64_t weight,
                      uint8_t *restrict bent)
{
    const int span = feather->span;
    const size_t width = feather->width;
    int64_t *restrict bends = feather->bends;
    for (int x = 0; x < 2 && x < feather->width; x++)
        for (int from = 0; from <= x + 2 * (span - 1); from++) {
            bends[layers[from] * width + x] += weight * bend(span, x, from);
            bent[layers[from]] = 1;
        }
    for (size_t x = 2; x < width; x++) {
        size_t leaving = layers[x - 2], peak = layers[x - 2 + span];
        size_t entering = layers[x - 2 + span + span];
        if (leaving == peak && entering == peak)
            continue;
        bends[leaving * width + x] += weight;
        bends[peak * width + x] -= 2 * weight;
        bends[entering * width + x] += weight;
        bent[entering] = 1; /* the other two entered earlier */
    }
}

static void add_slopes(double *restrict slopes, int64_t *restrict bends, size_t width)
{
    int64_t slope = 0, value = 0;
    for (size_t x = 0; x < width; x++)
        slopes[x] += (double)(value += slope += bends[x]);
    memset(bends, 0, width * sizeof *bends);
}

static void add_shares(float *restrict shares, double *restrict sums, const double *restrict slopes,
                       size_t width, double total)
{
    for (size_t x = 0; x < width; x++)
        shares[x] += (float)((sums[x] += slopes[x]) / total);
}

void TB_SIMD(tb_feather_row)(struct tb_feather *feather, float *const *rows, size_t offset)
{
    const int span = feather->span, y = feather->row++;
    const size_t width = feather->width, pitch = width + 2 * (size_t)(span - 1);
    if (span == 1) {
        for (size_t x = 0; x < width; x++)
            if (rows[feather->layers[y * pitch + x]])
                rows[feather->layers[y * pitch + x]][offset + x] += 1;
        return;
    }
    uint8_t bent[TB_FEATHER_LAYERS] = {0};
    for (int from = y < 2 ? 0 : y - 2; from <= y + 2 * (span - 1); from += y < 2 ? 1 : span)
        add_bends(feather, feather->layers + from * pitch, bend(span, y, from), bent);
    for (size_t layer = 0; layer < TB_FEATHER_LAYERS; layer++) {
        size_t at = layer * width;
        if (bent[layer])
            add_slopes(feather->slopes + at, feather->bends + at, width);
        if ((feather->met[layer] |= bent[layer]) && rows[layer])
            add_shares(rows[layer] + offset, feather->sums + at, feather->slopes + at, width,
                       (double)span * span * span * span);
    }
}
