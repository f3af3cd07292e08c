#include "ops/nested.h"

#include "graph/chain.h"
#include "ops/ops.h"

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    (void)node, (void)input;
    return (struct tb_rect){2 * area.x - 1, 2 * area.y - 1, 2 * area.width + 1,
                            2 * area.height + 1};
}

static struct tb_planes plan(struct tb_chain *chain, struct tb_link *link, enum tb_region to)
{
    struct tb_rect area = link->area;
    struct tb_planes finer =
        tb_chain_add(chain, link->node->inputs[0], needs(link->node, 0, area), TB_SCRATCH);
    return tb_add_tent(chain->program, finer, (struct tb_size){area.width, area.height}, to);
}

static const struct tb_op op = {"the size of what is filtered", needs, .plan = plan};

static struct tb_node *filter(struct tb_node *bytes, struct tb_device *device, struct tb_error *err)
{
    struct tb_node *node =
        tb_node_new(&op, tb_coarser_shape(tb_shape_of(bytes)), TB_INPUTS(bytes), TB_NO_PARAMS, err);
    return tb_on_device(node, device);
}

/* Where it costs no more, a band at a time: there may be 255. */
struct tb_node *tb_tent(struct tb_node *bytes, struct tb_device *device, struct tb_error *err)
{
    if (!bytes || !bytes->by_band || bytes->shape.bands == 1)
        return filter(bytes, device, err);
    struct tb_node *bands[TB_MAX_LAYERS];
    int count = bytes->shape.bands;
    for (int band = 0; band < count; band++)
        bands[band] = filter(tb_band(tb_share(bytes), band, err), device, err);
    tb_node_close(bytes);
    return tb_stack((struct tb_inputs){bands, count}, (const int[TB_MAX_LAYERS]){0}, err);
}
