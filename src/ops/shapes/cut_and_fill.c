#include "ops/shapes/geometry.h"

#include "graph/work.h"

enum { GROUND, SURFACE };

/* Of two that are equal, the first along the rows. */
static void keep_larger(struct tb_earthwork *kept, struct tb_earthwork other)
{
    bool is_earlier = other.y < kept->y || (other.y == kept->y && other.x < kept->x);
    if (other.metres > kept->metres || (other.metres == kept->metres && is_earlier))
        *kept = other;
}

static void merge(void *fact, const void *part)
{
    struct tb_earthworks *all = fact;
    keep_larger(&all->cut, ((const struct tb_earthworks *)part)->cut);
    keep_larger(&all->fill, ((const struct tb_earthworks *)part)->fill);
}

static bool fill(struct tb_work *work)
{
    const float *hold = tb_window(work, SURFACE, TB_ALL_BANDS);
    float *height = work->out, void_height = *(const float *)work->params;
    struct tb_rect area = work->area, bounds = tb_bounds(work->node->shape);
    struct tb_earthworks largest = {0};
    if (!hold || !tb_read_input(work, GROUND, area, 0, height))
        return false;
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++, hold++, height++) {
            if (*hold == 0)
                continue;
            float ground = isnan(*height) ? void_height : *height, target = hold[work->count];
            *height = *hold == 1 ? target : ground + (target - ground) * *hold;
            float moved = fabsf(*height - ground);
            struct tb_earthwork *kept = *height < ground ? &largest.cut : &largest.fill;
            if (moved > kept->metres && tb_rect_holds(bounds, (struct tb_rect){x, y, 1, 1}))
                *kept = (struct tb_earthwork){moved, x, y};
        }
    tb_report(work, &largest);
    return true;
}

static const struct tb_op op = {"the list of shapes", .fill = fill,
                                .fact_size = sizeof(struct tb_earthworks), .merge = merge};

struct tb_node *tb_cut_and_fill(struct tb_node *ground, const struct tb_drawing *drawing,
                                float void_height, struct tb_error *err)
{
    if (!ground)
        return NULL;
    return tb_node_new(&op, ground->shape,
                       TB_INPUTS(ground, tb_drawn_surface(drawing, ground->shape, err)),
                       TB_PARAMS(void_height), err);
}
