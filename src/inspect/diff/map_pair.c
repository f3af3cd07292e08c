#include "inspect/diff/map_pair.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool tb_map_pair_open(struct tb_map_pair *pair, struct tb_folder *a, struct tb_folder *b,
                      const char *name, struct tb_error *err)
{
    *pair = (struct tb_map_pair){.name = name};
    return (pair->maps[0] = tb_folder_open_map(a, name, err)) &&
           (pair->maps[1] = tb_folder_open_map(b, name, err)) &&
           tb_find_stale(&pair->changed, a->files.run->jobs, pair->maps[0], pair->maps[1], "", err);
}

void tb_map_pair_close(struct tb_map_pair *pair)
{
    tb_node_close(pair->maps[0]);
    tb_node_close(pair->maps[1]);
    free(pair->changed.marks);
}

static float gap(enum tb_cell cell, const void *a, const void *b, size_t i)
{
    if (cell == TB_CELL_F32)
        return fabsf(((const float *)a)[i] - ((const float *)b)[i]);
    if (cell == TB_CELL_U8)
        return (float)abs(((const uint8_t *)a)[i] - ((const uint8_t *)b)[i]);
    return ((const uint32_t *)a)[i] != ((const uint32_t *)b)[i];
}

const float *tb_map_pair_gaps(const struct tb_map_pair *pair, struct tb_rect rect,
                              struct tb_buffer *scratch, struct tb_error *err)
{
    size_t area = tb_area(rect);
    float *gaps = tb_reserve(scratch, 3 * area * sizeof *gaps, err);
    if (!gaps)
        return NULL;
    memset(gaps, 0, area * sizeof *gaps);
    const struct tb_shape *shapes[] = {&pair->maps[0]->shape, &pair->maps[1]->shape};
    void *samples[] = {gaps + area, gaps + 2 * area};
    int bands =
        tb_stale_meets(&pair->changed, rect) ? TB_MAX(shapes[0]->bands, shapes[1]->bands) : 0;
    for (int band = 0; band < bands; band++) {
        for (int side = 0; side < 2; side++)
            if (band >= shapes[side]->bands)
                memset(samples[side], 0, area * sizeof *gaps);
            else if (!tb_read(pair->maps[side], rect, band, samples[side], err))
                return NULL;
        for (size_t i = 0; i < area; i++)
            gaps[i] = fmaxf(gaps[i], gap(shapes[0]->cell, samples[0], samples[1], i));
    }
    return gaps;
}
