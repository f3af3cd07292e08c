#include "kernels/nodes.h"

#include <string.h>

/* Half to even. Adding this leaves a double no bits for a fraction. */
static inline double nearest_whole(double value)
{
    return value + 0x1.8p52 - 0x1.8p52;
}

void TB_SIMD(tb_round_to_steps)(float *metres, size_t count, double step)
{
    double per_metre = 1 / step;
    for (size_t i = 0; i < count; i++)
        metres[i] = (float)(nearest_whole(metres[i] * per_metre) * step);
}

void TB_SIMD(tb_predict_heights)(uint8_t *restrict planes, const float *restrict metres,
                                 size_t side, double low, double step, uint32_t *used)
{
    uint32_t above[TB_LONGEST_ROW], rises[TB_LONGEST_ROW + 1], folded[TB_LONGEST_ROW], any = 0;
    double per_metre = 1 / step;
    memset(above, 0, side * sizeof *above);
    rises[0] = 0;
    for (size_t y = 0; y < side; y++, metres += side, planes += side) {
        for (size_t x = 0; x < side; x++) {
            uint32_t steps = (uint32_t)(int32_t)((metres[x] - low) * per_metre + 0.5);
            rises[x + 1] = steps - above[x];
            above[x] = steps;
        }
        for (size_t x = 0; x < side; x++) {
            uint32_t rest = rises[x + 1] - rises[x];
            any |= folded[x] = rest << 1 ^ (0U - (rest >> 31));
        }
        for (size_t byte = 0; byte < 4; byte++)
            for (size_t x = 0; x < side; x++)
                planes[byte * side * side + x] = (uint8_t)(folded[x] >> 8 * byte);
    }
    *used = any;
}

void TB_SIMD(tb_predict_bytes)(uint8_t *restrict differences, const uint8_t *restrict planes,
                               size_t side, size_t count)
{
    size_t area = side * side;
    for (; count > 0; count--, differences += area, planes += area) {
        memcpy(differences, planes, side);
        for (size_t i = side; i < area; i++)
            differences[i] = (uint8_t)(planes[i] - planes[i - side]);
    }
}

/* Distances are compared by their bits, which have the same order and need no care for NaN. */
void TB_SIMD(tb_stray_from_quads)(float *worst, const float *metres, size_t count,
                                  const struct tb_quad_row *quads, float south)
{
    int32_t most;
    memcpy(&most, worst, sizeof most);
    for (size_t x = 0; x < count; x++) {
        float east = quads->east[x], both = east < south ? east : south;
        float corner = quads->north_west[x];
        float distance = (metres[x] - corner) - ((east - both) * (quads->north_east[x] - corner) +
                                                 (south - both) * (quads->south_west[x] - corner) +
                                                 both * (quads->south_east[x] - corner));
        int32_t bits;
        memcpy(&bits, &distance, sizeof bits);
        bits &= INT32_MAX;
        most = bits > most ? bits : most;
    }
    memcpy(worst, &most, sizeof most);
}
