/* control.h: from a folder's weights to control words: the choices, and the words of any area. */
#ifndef TB_CONTROL_H
#define TB_CONTROL_H

#include "compute/layout.h"
#include "store/folder.h"

struct tb_device;

enum tb_select { TB_SELECT_TOP2 };
extern const char *const tb_select_names[];

/* What derive and pack are told. */
struct tb_packing {
    enum tb_select select;
    struct tb_layout layout;
    enum tb_order order;
};

/* The choices that a folder was derived and packed with; defaults for a stage that has not run. */
bool tb_packing_of(struct tb_packing *packing, const struct tb_folder *folder,
                   struct tb_error *err);

/* Refuses more layers than the layout can number, and warns of whatever it cannot hold. */
bool tb_packing_check(const struct tb_packing *packing, struct tb_folder *folder,
                      struct tb_error *err);

/* Words in any layout, derived and packed on demand from what import wrote. */
struct tb_control;

struct tb_control *tb_control_open(struct tb_folder *folder, struct tb_device *device,
                                   const struct tb_packing *packing, struct tb_error *err);
void tb_control_close(struct tb_control *control); /* takes NULL */

/* A tb_tile_filler: `control` is a struct tb_control, and the rectangle lies inside the terrain.
 * Safe from many threads, each with its own `worker` below run->jobs. */
bool tb_control_read(void *control, struct tb_rect rect, void *words, int worker,
                     struct tb_error *err);

#endif
