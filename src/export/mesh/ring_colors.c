/* No weights were painted beyond the terrain. So its colours are tabled by height and slope, which
 * decide most of them, and the far ground is looked up in that. */
#include "export/mesh/ring.h"

#include "inspect/preview/color.h"

#include <math.h>
#include <stdlib.h>

enum { HEIGHTS = 24, SLOPES = 12, WINDOWS = 12, WINDOW = 32 };

struct color_table {
    const struct tb_terrain *terrain;
    struct tb_color sums[HEIGHTS][SLOPES], colors[HEIGHTS][SLOPES];
    float counts[HEIGHTS][SLOPES];
};

/* Where a texel lies in the table: short of the last row and column. */
static void find_cell(const struct color_table *table, const struct tb_skin *skin, size_t texel,
                      float metres, float *row, float *column)
{
    const struct tb_terrain *terrain = table->terrain;
    float east = (float)skin->normals[texel] / 127.5F - 1;
    float north = (float)skin->normals[tb_area(skin->texels) + texel] / 127.5F - 1;
    double share = (metres - terrain->lowest) / fmax(terrain->highest - terrain->lowest, 1e-6);
    *row = (float)TB_CLAMP(share, 0, 0.999) * (HEIGHTS - 1);
    *column = fminf(sqrtf(east * east + north * north), 0.999F) * (SLOPES - 1);
}

static bool add_window(struct color_table *table, const struct tb_mesh_ground *ground,
                       struct tb_rect window, struct tb_error *err)
{
    float metres[WINDOW * WINDOW], row, column;
    size_t count = tb_area(window);
    struct tb_skin skin = {0};
    bool ok = tb_read(ground->heights, window, 0, metres, err) &&
              tb_skin_read(&skin, ground, window, 0, err);
    for (size_t i = 0; ok && i < count; i++) {
        find_cell(table, &skin, i, metres[i], &row, &column);
        int y = (int)rintf(row), x = (int)rintf(column);
        struct tb_color color = {skin.colors[i], skin.colors[count + i],
                                 skin.colors[2 * count + i]};
        table->sums[y][x] = tb_color_add(table->sums[y][x], color, 1);
        table->counts[y][x]++;
    }
    tb_skin_free(&skin);
    return ok;
}

/* A cell that had few samples, or none, takes after the nearest that had some. */
static struct tb_color color_of_cell(const struct color_table *table, int row, int column)
{
    struct tb_color sum = {0};
    float total = 0;
    for (int y = 0; y < HEIGHTS; y++)
        for (int x = 0; x < SLOPES; x++) {
            float nearness =
                1 / ((float)((y - row) * (y - row) + (x - column) * (x - column)) + 0.5F);
            float weight = nearness * nearness * nearness / sqrtf(table->counts[y][x] + 1);
            sum = tb_color_add(sum, table->sums[y][x], weight);
            total += table->counts[y][x] * weight;
        }
    return tb_color_scale(sum, 1 / total);
}

static bool fill_table(struct color_table *table, const struct tb_mesh_ground *ground,
                       struct tb_error *err)
{
    struct tb_rect all = tb_bounds(ground->heights->shape);
    for (int i = 0; i < WINDOWS * WINDOWS; i++) {
        struct tb_rect window = {i % WINDOWS * TB_MAX(all.width - WINDOW, 0) / (WINDOWS - 1),
                                 i / WINDOWS * TB_MAX(all.height - WINDOW, 0) / (WINDOWS - 1),
                                 WINDOW, WINDOW};
        if (!add_window(table, ground, tb_rect_meet(window, all), err))
            return false;
    }
    for (int y = 0; y < HEIGHTS; y++)
        for (int x = 0; x < SLOPES; x++)
            table->colors[y][x] = color_of_cell(table, y, x);
    return true;
}

bool tb_paint_like(struct tb_skin *skin, struct tb_node *heights,
                   const struct tb_mesh_ground *ground, const struct tb_terrain *terrain,
                   struct tb_error *err)
{
    struct color_table table = {.terrain = terrain};
    size_t count = tb_area(skin->texels);
    float *metres = tb_alloc_floats(count, err), row, column;
    bool ok =
        metres && tb_read(heights, skin->texels, 0, metres, err) && fill_table(&table, ground, err);
    for (size_t i = 0; ok && i < count; i++) {
        find_cell(&table, skin, i, metres[i], &row, &column);
        const struct tb_color *low = &table.colors[(int)row][(int)column];
        const struct tb_color *high = &table.colors[(int)row + 1][(int)column];
        float steeper = column - floorf(column);
        struct tb_color color =
            tb_color_mix(tb_color_mix(low[0], low[1], steeper),
                         tb_color_mix(high[0], high[1], steeper), row - floorf(row));
        skin->colors[i] = tb_color_byte(color.r);
        skin->colors[count + i] = tb_color_byte(color.g);
        skin->colors[2 * count + i] = tb_color_byte(color.b);
    }
    free(metres);
    return ok;
}
