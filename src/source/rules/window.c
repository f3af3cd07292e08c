#include "source/rules/rules.h"

/* Mirrors a line of samples through each of its two end points, so a slope carries straight on. */
static void extend(float *line, ptrdiff_t step, int first, int last, int length)
{
    for (int i = 0; i < first; i++)
        line[i * step] = 2 * line[first * step] - line[TB_MIN(2 * first - i, last) * step];
    for (int i = last + 1; i < length; i++)
        line[i * step] = 2 * line[last * step] - line[TB_MAX(2 * last - i, first) * step];
}

bool tb_rules_read_heights(struct tb_map *heights, struct tb_rect rect, int halo,
                           struct tb_buffer *buffer, struct tb_rules_window *window,
                           struct tb_error *err)
{
    struct tb_rect wide = tb_rect_grow(rect, halo);
    struct tb_rect real = tb_rect_meet(wide, tb_map_reach(heights));
    float *samples = tb_reserve(buffer, tb_area(wide) * sizeof *samples, err);
    if (!samples || !tb_map_read(heights, wide, 0, samples, err))
        return false;
    int left = real.x - wide.x, top = real.y - wide.y;
    for (int y = top; y < top + real.height; y++)
        extend(samples + (size_t)y * wide.width, 1, left, left + real.width - 1, wide.width);
    for (int x = 0; x < wide.width; x++)
        extend(samples + x, wide.width, top, top + real.height - 1, wide.height);
    window->width = rect.width;
    window->height = rect.height;
    window->halo = halo;
    window->heights = samples;
    return true;
}
