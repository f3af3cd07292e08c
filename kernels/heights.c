#include "kernels/heights.h"

/* `count` samples, `along` apart; the ground continues from the two lines that lie `inward`. */
static void extend_line(float *line, int count, ptrdiff_t along, ptrdiff_t inward)
{
    for (int i = 0; i < count; i++, line += along)
        line[0] = 2 * line[inward] - line[2 * inward];
}

void tb_extend_slopes(float *metres, struct tb_rect window, int terrain_width, int terrain_height)
{
    ptrdiff_t pitch = window.width;
    if (window.x < 0)
        extend_line(metres, window.height, pitch, 1);
    if (window.x + window.width > terrain_width)
        extend_line(metres + pitch - 1, window.height, pitch, -1);
    if (window.y < 0)
        extend_line(metres, window.width, 1, pitch);
    if (window.y + window.height > terrain_height)
        extend_line(metres + (window.height - 1) * pitch, window.width, 1, -pitch);
}
