#include "kernels/noise.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { SPAN = 256 }; /* columns that tb_noise_add takes at a time */

struct place {
    uint32_t cell;
    uint32_t fraction; /* of 2^32 */
};

/* Unsigned products wrap, which floors negative coordinates and loses nothing far away. */
static struct place locate(int64_t sample, uint64_t step, uint64_t shift)
{
    uint64_t position = (uint64_t)sample * step + shift;
    return (struct place){(uint32_t)(position >> 32), (uint32_t)position};
}

struct tb_noise tb_noise(uint64_t seed, double wavelength)
{
    double step = 0x1p32 / (wavelength > 0x1p-20 ? wavelength : 0x1p-20);
    uint64_t shifts = tb_noise_mix(~seed);
    return (struct tb_noise){seed, (uint64_t)(step + 0.5), shifts >> 32, (uint32_t)shifts};
}

struct columns {
    int count;
    uint32_t cells[SPAN];
    float eased[SPAN];
};

static void trace_lattice_row(const struct tb_noise *noise, const struct columns *columns,
                              uint32_t row, float *values)
{
    float left = 0, right = 0;
    for (int i = 0; i < columns->count; i++) {
        uint32_t cell = columns->cells[i];
        if (i == 0 || cell != columns->cells[i - 1]) {
            left = i > 0 && cell == columns->cells[i - 1] + 1
                       ? right
                       : tb_noise_corner(noise->seed, cell, row);
            right = tb_noise_corner(noise->seed, cell + 1, row);
        }
        values[i] = tb_noise_blend(left, right, columns->eased[i]);
    }
}

void tb_noise_add(const struct tb_noise *noise, float amplitude, int64_t x, int64_t y, int width,
                  int height, float *sums)
{
    struct columns columns;
    float upper[SPAN], lower[SPAN];
    for (int first = 0; first < width; first += SPAN) {
        columns.count = width - first < SPAN ? width - first : SPAN;
        for (int i = 0; i < columns.count; i++) {
            struct place across = locate(x + first + i, noise->step, noise->shift_x);
            columns.cells[i] = across.cell;
            columns.eased[i] = tb_noise_ease(across.fraction);
        }
        uint32_t traced = 0;
        for (int row = 0; row < height; row++) {
            struct place down = locate(y + row, noise->step, noise->shift_y);
            if (row == 0 || down.cell != traced) {
                if (row > 0 && down.cell == traced + 1)
                    memcpy(upper, lower, sizeof upper);
                else
                    trace_lattice_row(noise, &columns, down.cell, upper);
                trace_lattice_row(noise, &columns, down.cell + 1, lower);
                traced = down.cell;
            }
            float t = tb_noise_ease(down.fraction), *out = sums + (size_t)row * width + first;
            for (int i = 0; i < columns.count; i++)
                out[i] += amplitude * tb_noise_blend(upper[i], lower[i], t);
        }
    }
}

/* Each cell holds one random point, and a sample belongs to the nearest of the nine around it. */
void tb_noise_patches(const struct tb_noise *noise, int64_t x, int64_t y, int width,
                      uint64_t *hashes)
{
    enum { SIDE = 1 << 12 }; /* of a cell, in the units that distances are compared in */
    struct place down = locate(y, noise->step, noise->shift_y);
    uint64_t points[9] = {0};
    uint32_t cell = 0;
    for (int i = 0; i < width; i++) {
        struct place across = locate(x + i, noise->step, noise->shift_x);
        bool moved = i == 0 || across.cell != cell;
        cell = across.cell;
        int nearest = INT32_MAX;
        for (int n = 0; n < 9; n++) {
            int column = n % 3 - 1, row = n / 3 - 1;
            if (moved)
                points[n] = tb_noise_hash(cell + column, down.cell + row, noise->seed);
            int dx = column * SIDE + (int)(points[n] % SIDE) - (int)(across.fraction >> 20);
            int dy = row * SIDE + (int)(points[n] / SIDE % SIDE) - (int)(down.fraction >> 20);
            if (dx * dx + dy * dy < nearest) {
                nearest = dx * dx + dy * dy;
                hashes[i] = points[n];
            }
        }
    }
}
