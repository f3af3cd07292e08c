/* program.h: work for a device, as data: planes of memory and the steps that fill them.
 *
 * A program's arena is its inputs, then its outputs, then scratch. A GPU is sent the inputs once,
 * runs every step, and sends back the outputs; the CPU runs the same steps in place. */
#ifndef TB_PROGRAM_H
#define TB_PROGRAM_H

#include "base/error.h"
#include "base/grid.h"
#include "compute/layout.h"
#include "kernels/kernels.h"

enum tb_region { TB_INPUT, TB_OUTPUT, TB_SCRATCH, TB_REGIONS };

/* Some planes of equal size. {0} is none. */
struct tb_planes {
    enum tb_region region;
    size_t offset, stride; /* in bytes */
    int count, texel_size;
    size_t texels; /* in each */
};

enum { TB_MAX_STEPS = 160 };

/* Start from {0}, or tb_program_clear. */
struct tb_program {
    size_t sizes[TB_REGIONS];
    int step_count;
    struct tb_step steps[TB_MAX_STEPS];
    struct tb_planes operands[TB_MAX_STEPS][3]; /* from, to and aside, until they are placed */
};

void tb_program_clear(struct tb_program *program);

struct tb_planes tb_program_planes(struct tb_program *program, enum tb_region region, int count,
                                   size_t texels, int texel_size);

/* Adds a step whose places, strides and counts are those of the planes. */
void tb_program_add(struct tb_program *program, struct tb_step step, struct tb_planes from,
                    struct tb_planes to, struct tb_planes aside);

/* The same, for a kernel that goes over a box of that size. An empty one adds nothing. */
void tb_program_add_box(struct tb_program *program, struct tb_step step, struct tb_rect box,
                        struct tb_planes from, struct tb_planes to, struct tb_planes aside);

/* Where a region starts in the arena; TB_REGIONS gives the arena's size. */
size_t tb_program_start(const struct tb_program *program, enum tb_region region);

/* Gives each step its places, once the last plane has been added. */
void tb_program_place(struct tb_program *program);

/* Each of these adds one step, and returns what it writes in region `to`. */

/* `layers` is a plane of words: each weight plane's layer, of layer_count in all. */
struct tb_planes tb_add_derive(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, enum tb_region to);

struct tb_pack_rule {
    const struct tb_layout *layout;
    enum tb_order order;
    int layer_count;
    uint32_t fill; /* the other fields, where there is no plane of them */
};

struct tb_planes tb_add_pack(struct tb_program *program, struct tb_planes pairs,
                             struct tb_planes extras, const struct tb_pack_rule *rule,
                             enum tb_region to);

/* In terrain samples. The blocks start at the corner of `blocks` and fill it. */
struct tb_cut_rule {
    struct tb_rect held;   /* what the planes hold */
    struct tb_rect source; /* the part of that to read; past its edges the last sample repeats */
    struct tb_rect blocks;
    int advance;
};

struct tb_planes tb_add_cut(struct tb_program *program, struct tb_planes samples,
                            const struct tb_cut_rule *rule, enum tb_region to);

struct tb_reduce_rule {
    uint32_t taps; /* see kernels/step.h */
    bool pinned;
};

/* `side` is that of the blocks that are read. */
struct tb_planes tb_add_reduce(struct tb_program *program, struct tb_planes blocks, int side,
                               struct tb_reduce_rule rule, enum tb_region to);

/* The planes hold 2 * size + 1 bytes along each axis. */
struct tb_planes tb_add_tent(struct tb_program *program, struct tb_planes bytes,
                             struct tb_size size, enum tb_region to);

#endif
