/* control.h: pairs and control words of any area, made on demand from what import wrote. */
#ifndef TB_CONTROL_H
#define TB_CONTROL_H

#include "compute/device.h"
#include "stage/control/extras.h"
#include "stage/control/weight_planes.h"

struct tb_control {
    struct tb_device *device;
    struct tb_packing packing;
    struct tb_pack_rule rule;
    struct tb_map *weights;
    struct tb_map *pairs; /* derive's, if the folder has them for this selection */
    struct tb_extras extras;
    struct tb_tally *tally; /* optional: takes the quality of the pairs that are derived */
    int jobs;
    struct tb_buffer scratch[]; /* one for each worker */
};

struct tb_control *tb_control_open(struct tb_folder *folder, struct tb_device *device,
                                   const struct tb_packing *packing, struct tb_error *err);
void tb_control_close(struct tb_control *control); /* takes NULL */

/* Each is a tb_tile_filler: `control` is a struct tb_control, and the rectangle lies inside the
 * terrain. Safe from many threads, each with its own `worker` below run->jobs. */
bool tb_control_read_pairs(void *control, struct tb_rect rect, void *pairs, int worker,
                           struct tb_error *err);
bool tb_control_read(void *control, struct tb_rect rect, void *words, int worker,
                     struct tb_error *err);

#endif
