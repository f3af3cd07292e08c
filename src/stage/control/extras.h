/* extras.h: the fields of a word that do not come from weights: rotation, scale, flags and custom
 * ones. They are quantised here, on the CPU, and the pack kernel ORs them in. */
#ifndef TB_EXTRAS_H
#define TB_EXTRAS_H

#include "stage/control/packing.h"

struct tb_extras {
    const struct tb_layout *layout;
    struct tb_map *maps[TB_MAX_FIELDS];
    bool vary;     /* whether any field has a map */
    uint32_t fill; /* the fields that have none */
};

/* Close it whether or not this succeeds. */
bool tb_extras_open(struct tb_extras *extras, struct tb_folder *folder,
                    const struct tb_layout *layout, struct tb_error *err);
void tb_extras_close(struct tb_extras *extras);

bool tb_extras_read(const struct tb_extras *extras, struct tb_rect rect, uint32_t *words,
                    struct tb_buffer *scratch, struct tb_error *err);

#endif
