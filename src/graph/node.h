/* node.h: a node is a grid of samples that is made on demand: an op, its parameters and its inputs.
 *
 * Every function that makes a node takes over the nodes that it is given, and gives NULL if any of
 * them is NULL. So a chain of them needs one test, at its end. */
#ifndef TB_NODE_H
#define TB_NODE_H

#include "base/error.h"
#include "base/grid.h"
#include "base/os/sync.h"
#include "compute/program.h"
#include "kernels/cells.h"

enum { TB_TILE = 256, TB_TILE_SAMPLES = TB_TILE * TB_TILE, TB_ALL_BANDS = -1, TB_NO_KEY = 0 };

struct tb_shape {
    int width, height, bands;
    enum tb_cell cell;
};

struct tb_chain;
struct tb_device;
struct tb_link;
struct tb_node;
struct tb_work;

/* One step from samples to samples. It knows nothing of threads, caches or what changed. A sample
 * must not depend on the area that it is made in. All but `subject`, and one of `fill` and `plan`,
 * are optional. */
struct tb_op {
    const char *subject; /* its parameters, as --explain says that they "changed" */

    /* The part of an input that an area depends on; by default, the same area. */
    struct tb_rect (*needs)(const struct tb_node *node, int input, struct tb_rect area);

    bool (*fill)(struct tb_work *work); /* see work.h */
    bool by_band;                       /* it fills one band at a time, not all at once */
    bool passes_bands;                  /* it fills one or all, whichever suits its first input */
    bool keeps_zero;                    /* a band is zero where that band of its input is */

    /* As steps of a device's program: see chain.h. `load` fills the link's table before they run,
     * and `count` reports a fact afterwards. */
    struct tb_planes (*plan)(struct tb_chain *chain, struct tb_link *link, enum tb_region to);
    void (*load)(const struct tb_link *link, void *table);
    void (*count)(struct tb_chain *chain, const struct tb_link *link, struct tb_rect part);

    /* A fact sums up all that has been made of a node. It starts as zeros, and takes in the parts
     * that the op reports, in any order. */
    size_t fact_size;
    void (*merge)(void *fact, const void *part);

    /* For a leaf: a hash of what an area is read from, found without decoding it; or TB_NO_KEY. */
    uint64_t (*content)(const struct tb_node *node, struct tb_rect area);
    bool (*is_zero)(const struct tb_node *node, struct tb_rect area, int band);
    double (*detail)(const struct tb_node *node, struct tb_rect area); /* see effort.h */
    void (*close)(void *state);
};

/* What lies past a node's reach. A void is NaN, or 0 in whole numbers. */
enum tb_edge { TB_ENDLESS, TB_VOID_BEYOND, TB_REPEATS };

struct tb_node {
    const struct tb_op *op;
    struct tb_shape shape;
    enum tb_edge edge;
    struct tb_rect reach; /* unless it is endless, the op is never asked for more */
    struct tb_node **inputs;
    int input_count;

    const void *params;
    const void *state;        /* whatever of this decides the samples must go to tb_depend_on */
    struct tb_device *device; /* runs `plan`; with none, the CPU does */
    const char *subject;
    uint64_t signature; /* of all that decides the samples, but for the inputs and the content */
    uint64_t version;   /* of all of a leaf's content, where that is known at no cost; or 0 */

    bool by_band; /* whether one band costs less than all */
    void *fact;   /* read it while nothing reads the node */
    struct tb_mutex lock;
    int users;
};

struct tb_inputs {
    struct tb_node *const *nodes;
    int count;
};

/* They are copied, and their bytes are hashed: no pointers, and no padding. */
struct tb_params {
    const void *bytes;
    size_t size;
};

#define TB_INPUTS(...)                                     \
    ((struct tb_inputs){(struct tb_node *[]){__VA_ARGS__}, \
                        TB_COUNT(((struct tb_node *[]){__VA_ARGS__}))})
#define TB_NO_INPUTS ((struct tb_inputs){0})
#define TB_PARAMS(value) ((struct tb_params){&(value), sizeof(value)})
#define TB_NO_PARAMS ((struct tb_params){0})

struct tb_node *tb_node_new(const struct tb_op *op, struct tb_shape shape, struct tb_inputs inputs,
                            struct tb_params params, struct tb_error *err);

/* These take NULL, and the first five return their node. Only its maker changes a node. */
struct tb_node *tb_share(struct tb_node *node); /* it must then be closed once more */
struct tb_node *tb_with_state(struct tb_node *node, const void *state);
struct tb_node *tb_on_device(struct tb_node *node, struct tb_device *device);
struct tb_node *tb_depend_on(struct tb_node *node, const void *bytes, size_t size);
struct tb_node *tb_limit(struct tb_node *node, struct tb_rect reach, enum tb_edge edge);
void tb_node_close(struct tb_node *node);

/* The size of a node, which may be NULL, with other bands and cells. */
struct tb_shape tb_shape_like(const struct tb_node *node, int bands, enum tb_cell cell);
struct tb_shape tb_shape_of(const struct tb_node *node);

/* Its reach, or its bounds if it is endless. Takes NULL. */
struct tb_rect tb_ground_of(const struct tb_node *node);

/* What the op is asked for when an area is read. It may be empty, unless the edges repeat. */
struct tb_rect tb_asked_of(const struct tb_node *node, struct tb_rect area);
struct tb_rect tb_needs(const struct tb_node *node, int input, struct tb_rect area);

static inline struct tb_rect tb_bounds(struct tb_shape shape)
{
    return (struct tb_rect){0, 0, shape.width, shape.height};
}

/* Tiles count along rows. Those at the east and south edges are cut to the shape. */
int tb_tiles_across(const struct tb_shape *shape);
size_t tb_tile_count(const struct tb_shape *shape);
size_t tb_tile_at(const struct tb_shape *shape, int x, int y); /* holding that sample */
struct tb_rect tb_tile_rect(const struct tb_shape *shape, size_t tile);

/* The columns and rows of the tiles that hold a rectangle, which lies inside the shape. */
struct tb_rect tb_tiles_under(struct tb_rect rect);

#endif
