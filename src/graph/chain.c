#include "graph/chain.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

bool tb_chain_open(struct tb_chain *chain, struct tb_device *device, struct tb_error *err)
{
    chain->job = tb_job_take(device, err);
    chain->program = chain->job ? &chain->job->program : NULL;
    chain->reports = NULL;
    chain->link_count = 0;
    return chain->job;
}

void tb_chain_close(struct tb_chain *chain)
{
    tb_job_give_back(chain->job);
}

static struct tb_link *add_link(struct tb_chain *chain, struct tb_node *node, struct tb_rect area)
{
    assert(chain->link_count < TB_MAX_LINKS);
    struct tb_link *link = &chain->links[chain->link_count++];
    *link = (struct tb_link){.node = node, .area = area};
    return link;
}

static struct tb_link *add_input(struct tb_chain *chain, struct tb_node *node, struct tb_rect area,
                                 bool all)
{
    struct tb_link *link = add_link(chain, node, area);
    int count = 0;
    for (int band = 0; band < node->shape.bands; band++)
        if (all || band == 0 || !tb_is_zero(node, area, band))
            link->bands[count++] = band;
    link->is_input = true;
    link->planes = tb_program_planes(chain->program, TB_INPUT, count, tb_area(area),
                                     (int)tb_cell_size(node->shape.cell));
    if (!all)
        link->numbers = tb_program_planes(chain->program, TB_INPUT, 1, count, sizeof *link->bands);
    return link;
}

struct tb_planes tb_chain_add_input(struct tb_chain *chain, struct tb_node *node,
                                    struct tb_rect area)
{
    return add_input(chain, node, area, true)->planes;
}

struct tb_planes tb_chain_add(struct tb_chain *chain, struct tb_node *node, struct tb_rect area,
                              enum tb_region to)
{
    for (const struct tb_link *link = chain->links; link < chain->links + chain->link_count; link++)
        if (link->node == node && !link->numbers.count &&
            memcmp(&link->area, &area, sizeof area) == 0)
            return link->planes;
    if (!node->op->plan || (node->edge != TB_ENDLESS && !tb_rect_holds(node->reach, area)))
        return tb_chain_add_input(chain, node, area);
    struct tb_link *link = add_link(chain, node, area);
    return link->planes = node->op->plan(chain, link, to);
}

const struct tb_link *tb_chain_add_present(struct tb_chain *chain, struct tb_node *node,
                                           struct tb_rect area)
{
    for (const struct tb_link *link = chain->links; link < chain->links + chain->link_count; link++)
        if (link->node == node && link->numbers.count && tb_rect_holds(link->area, area))
            return link;
    return add_input(chain, node, area, false);
}

static bool load(struct tb_chain *chain, const struct tb_link *link, struct tb_error *err)
{
    struct tb_node *node = link->node;
    size_t size = link->planes.texels * link->planes.texel_size;
    if (link->numbers.count)
        memcpy(tb_job_plane(chain->job, link->numbers, 0), link->bands,
               link->planes.count * sizeof *link->bands);
    bool at_once = !node->by_band && node->shape.bands > 1;
    char *all = at_once ? tb_reserve(&(struct tb_buffer){0}, node->shape.bands * size, err) : NULL;
    bool ok = !at_once ||
              (all && tb_read_reporting(node, link->area, TB_ALL_BANDS, all, chain->reports, err));
    for (int i = 0; ok && i < link->planes.count; i++) {
        void *plane = tb_job_plane(chain->job, link->planes, i);
        if (at_once)
            memcpy(plane, all + link->bands[i] * size, size);
        else
            ok = tb_read_reporting(node, link->area, (int)link->bands[i], plane, chain->reports,
                                   err);
    }
    free(all);
    return ok;
}

bool tb_chain_run(struct tb_chain *chain, struct tb_error *err)
{
    bool ok = tb_job_open(chain->job, err);
    for (const struct tb_link *link = chain->links; ok && link < chain->links + chain->link_count;
         link++)
        if (link->is_input)
            ok = load(chain, link, err);
        else if (link->node->op->load)
            link->node->op->load(link, tb_job_plane(chain->job, link->table, 0));
    return ok && tb_job_run(chain->job, err);
}

void tb_chain_count(struct tb_chain *chain, struct tb_rect part)
{
    for (const struct tb_link *link = chain->links; link < chain->links + chain->link_count; link++)
        if (!link->is_input && link->node->op->count)
            link->node->op->count(chain, link, part);
}

bool tb_fill_on_device(struct tb_work *work)
{
    struct tb_chain chain;
    if (!tb_chain_open(&chain, work->node->device, work->err))
        return false;
    chain.reports = work->reports;
    struct tb_planes made = tb_chain_add(&chain, work->node, work->area, TB_OUTPUT);
    bool ok = tb_chain_run(&chain, work->err);
    if (ok)
        tb_chain_count(&chain, work->area);
    for (size_t i = 0, size = made.texels * made.texel_size; ok && i < (size_t)made.count; i++)
        memcpy((char *)work->out + i * size, tb_job_plane(chain.job, made, (int)i), size);
    tb_chain_close(&chain);
    return ok;
}
