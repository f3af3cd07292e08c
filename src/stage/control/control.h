/* control.h: the graph from what import wrote to pairs and control words. */
#ifndef TB_CONTROL_H
#define TB_CONTROL_H

#include "compute/device.h"
#include "stage/control/packing.h"

struct tb_control {
    struct tb_device *device;
    struct tb_packing packing;
    struct tb_pack_rule rule;
    struct tb_derive_rule choosing;
    struct tb_node *weights;
    struct tb_node *maps[TB_MAX_FIELDS]; /* NULL for a field that has none, or has no bits */

    struct tb_node *pairs, *words;
    struct tb_node *fields; /* NULL when rule.fill is all there is to them */
};

/* Its pairs are those of pairs.tif, if the folder has them for this selection. */
struct tb_control *tb_control_open(struct tb_folder *folder, struct tb_device *device,
                                   const struct tb_packing *packing, struct tb_error *err);
void tb_control_close(struct tb_control *control); /* takes NULL */

/* Makes new pairs, fields and words from the weights and maps, which the caller may have replaced.
 */
bool tb_control_derive(struct tb_control *control, bool judged, struct tb_error *err);

#endif
