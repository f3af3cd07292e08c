/* sources.h: the nodes that an atlas is cut from, and which of their tiles a build must redo. That
 * is found by comparing keys with the graph of what was published, and needs no cache. */
#ifndef TB_ATLAS_SOURCES_H
#define TB_ATLAS_SOURCES_H

#include "graph/key.h"
#include "stage/atlas/geometry.h"
#include "stage/control/control.h"

/* After the kinds of map come the flags, whose levels read past their blocks. */
enum { TB_HOLE_FLAGS = TB_ATLAS_KINDS, TB_NAVIGABLE_FLAGS, TB_ATLAS_SOURCES };

/* How many of the flags, from the first, a kind of map reads. */
static inline int tb_atlas_flag_sources(enum tb_atlas_kind kind)
{
    return kind == TB_ATLAS_CONTROL ? 2 : kind == TB_ATLAS_HOLES;
}

/* Start from {0}, and close it whatever happens. */
struct tb_atlas_sources {
    const struct tb_terrain *terrain;
    const struct tb_atlas *atlas; /* NULL when only the words are wanted */
    struct tb_control *control;
    struct tb_node *nodes[TB_ATLAS_SOURCES]; /* NULL where the atlas needs none */

    struct tb_stale stale[TB_ATLAS_SOURCES];
    struct tb_phrase reason;    /* why every page is redone whatever the tiles; else empty */
    struct tb_control *earlier; /* as it was published, if it can be compared */
};

bool tb_atlas_sources_open(struct tb_atlas_sources *sources, struct tb_folder *folder,
                           struct tb_device *device, const struct tb_packing *packing,
                           const struct tb_atlas *atlas, struct tb_error *err);
void tb_atlas_sources_close(struct tb_atlas_sources *sources);

/* Takes a node for the finest words. */
bool tb_atlas_use_words(struct tb_atlas_sources *sources, struct tb_node *words);

/* Call it once the folder has this build's stage records. `start_afresh` is a reason to redo
 * everything, or NULL. */
bool tb_atlas_find_stale(struct tb_atlas_sources *sources, struct tb_folder *folder,
                         const char *start_afresh, struct tb_error *err);

#endif
