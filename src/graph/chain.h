/* chain.h: ops that have a plan run as one program, so that what passes between them stays on the
 * device. The nodes beneath them are read on the processor, as the program's inputs. */
#ifndef TB_CHAIN_H
#define TB_CHAIN_H

#include "compute/device.h"
#include "graph/work.h"

enum { TB_MAX_LINKS = 16 };

/* An area of a node, in a program. */
struct tb_link {
    struct tb_node *node;
    struct tb_rect area;
    struct tb_planes planes;
    bool is_input;
    uint32_t bands[TB_MAX_LAYERS + 1]; /* of an input's planes */
    struct tb_planes numbers;          /* the same on the device, if only some bands are there */

    struct tb_planes table; /* an input that the op adds, for its `load` to fill */
    struct tb_planes aside; /* these two are the op's, to pass from `plan` to `count` */
    struct tb_rect aside_area;
};

struct tb_chain {
    struct tb_job *job;
    struct tb_program *program; /* a sink may add steps of its own */
    struct tb_reports *reports;
    int link_count;
    struct tb_link links[TB_MAX_LINKS];
};

/* Close it once its planes have been read. */
bool tb_chain_open(struct tb_chain *chain, struct tb_device *device, struct tb_error *err);
void tb_chain_close(struct tb_chain *chain);

/* A plane for each band. An area that is in the chain already is not made twice. */
struct tb_planes tb_chain_add(struct tb_chain *chain, struct tb_node *node, struct tb_rect area,
                              enum tb_region to);

/* An area that is read on the processor, even if its op has a plan. */
struct tb_planes tb_chain_add_input(struct tb_chain *chain, struct tb_node *node,
                                    struct tb_rect area);

/* An input with planes for band 0 and for those that are not all zero, as most layers of weights
 * are. It may hold more than `area`. */
const struct tb_link *tb_chain_add_present(struct tb_chain *chain, struct tb_node *node,
                                           struct tb_rect area);

bool tb_chain_run(struct tb_chain *chain, struct tb_error *err);

/* Has the ops report their facts for a part of what was made. Parts must not overlap. */
void tb_chain_count(struct tb_chain *chain, struct tb_rect part);

/* The `fill` of an op that has only a plan. */
bool tb_fill_on_device(struct tb_work *work);

#endif
