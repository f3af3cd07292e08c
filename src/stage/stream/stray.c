#include "stage/stream/stray.h"

#include "kernels/nodes.h"

int tb_first_wide_level(const struct tbs_terrain *terrain)
{
    return __builtin_ctz(terrain->side - 1) + 1;
}

/* The ends of the quad that holds a sample, along one axis. The last quad may be narrow. */
struct quad_ends {
    int first, last;
};

static struct quad_ends ends_of(int sample, int level, int size)
{
    int first = sample >> level << level;
    return (struct quad_ends){first, TB_MIN(first + (1 << level), size - 1)};
}

static float share_of(struct quad_ends ends, int sample)
{
    return (float)(sample - ends.first) / (float)TB_MAX(ends.last - ends.first, 1);
}

float tb_stray(const struct tb_finest_node *node, int level, const float *corners)
{
    const struct tbs_terrain *terrain = node->terrain;
    int side = terrain->side, west = node->x * (side - 1), north = node->y * (side - 1);
    int width = TB_MIN(side, terrain->width - west), height = TB_MIN(side, terrain->height - north);
    bool wide = level >= tb_first_wide_level(terrain);
    /* The last column and row belong to the quads before them. */
    struct quad_ends columns[TB_LONGEST_ROW];
    struct tb_quad_row quads;
    for (int i = 0; i < width; i++) {
        columns[i] = ends_of(west + TB_MIN(i, TB_MAX(width - 2, 0)), level, terrain->width);
        quads.east[i] = share_of(columns[i], west + i);
    }
    float worst = 0;
    int spread = -1;
    for (int j = 0; j < height; j++) {
        struct quad_ends rows =
            ends_of(north + TB_MIN(j, TB_MAX(height - 2, 0)), level, terrain->height);
        const float *upper = wide ? corners : node->metres + (rows.first - north) * side;
        const float *lower = wide ? corners + 2 : node->metres + (rows.last - north) * side;
        for (int i = 0; spread != rows.first && i < width; i++) {
            int left = wide ? 0 : columns[i].first - west,
                right = wide ? 1 : columns[i].last - west;
            quads.north_west[i] = upper[left];
            quads.north_east[i] = upper[right];
            quads.south_west[i] = lower[left];
            quads.south_east[i] = lower[right];
        }
        spread = rows.first;
        TB_BEST(tb_stray_from_quads, &worst, node->metres + j * side, width, &quads,
                share_of(rows, north + j));
    }
    return worst;
}
