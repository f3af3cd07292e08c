/* erode.h: branching gullies and the ridges between them. Voids stay void, and level ground level.
 */
#ifndef TB_ERODE_H
#define TB_ERODE_H

#include "compute/erosion.h"
#include "graph/read.h"

enum { TB_EROSION_REACH = 512 }; /* samples; neither op reads farther round an area */

/* Those that a source was too coarse to show, as deep as its roughness suggests. `cell` is the
 * source's spacing, in samples. */
struct tb_node *tb_add_gullies(struct tb_node *heights, struct tb_erosion_site site, double cell,
                               struct tb_device *device, struct tb_error *err);

/* What is known of the ground. Any of these may be infinite. */
struct tb_erosion_limits {
    double hill;            /* samples across the largest */
    double lowest, highest; /* the result stays between them */
};

/* On every slope. `strength` is from 0, which changes nothing, to 1. */
struct tb_node *tb_erode(struct tb_node *heights, struct tb_erosion_site site, double strength,
                         struct tb_erosion_limits limits, struct tb_device *device,
                         struct tb_error *err);

#endif
