/* changes.h: what a build must redo, found by comparing what import has just staged, and the
 * options, with what the folder published last time. It needs no timestamps and no cache. */
#ifndef TB_CHANGES_H
#define TB_CHANGES_H

#include "stage/atlas/geometry.h"
#include "stage/control/packing.h"
#include "store/tile_set.h"

/* After the kinds of map come the flags, whose levels read past their blocks. */
enum { TB_CHANGED_FLAGS = TB_ATLAS_KINDS, TB_CHANGE_KINDS };

struct tb_changes {
    /* For each kind of atlas map, the tiles where its texels may differ from last time, and why. */
    struct tb_tile_set tiles[TB_CHANGE_KINDS];
    struct tb_phrase reasons[TB_CHANGE_KINDS];
    struct tb_phrase atlas_reason; /* why every page is redone whatever the tiles; else empty */
};

/* Call it once the folder has this build's stage records. `start_afresh` is a reason to redo
 * everything, or NULL. Free the result whether or not this succeeds. */
bool tb_changes_find(struct tb_changes *changes, struct tb_folder *folder,
                     const struct tb_packing *packing, const char *start_afresh,
                     struct tb_error *err);
void tb_changes_free(struct tb_changes *changes);

#endif
