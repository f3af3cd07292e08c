/* regions.h: importing all that a folder of Terrain3D regions holds. */
#ifndef TB_IMPORT_REGIONS_H
#define TB_IMPORT_REGIONS_H

#include "source/read/regions.h"
#include "stage/import/import.h"

struct tb_adopted_regions {
    struct tb_regions_found found;
    const char *path;
};

/* Where the sources are regions, names them for the control and colour maps too, unless the
 * options name others. The sources and options then point into `regions`. */
bool tb_adopt_regions(struct tb_run *run, struct tb_list *sources,
                      struct tb_import_options *options, struct tb_adopted_regions *regions,
                      struct tb_error *err);

/* The control words of imported regions, as they were. An export gives each back for as long as it
 * means what the other maps say, since weights cannot hold the order of a pair, a texture hidden
 * under a full blend, or the autoshader's bit. */
#define TB_REGION_WORDS_MAP "regions.tif"

/* Where imported regions lay. */
struct tb_imported_regions {
    int size;         /* of a region; 0 when the terrain came from elsewhere */
    double corner[2]; /* the first sample, in samples east and south of the world's origin */
    int color;        /* whether color.tif is the regions' own */
};

struct tb_imported_regions tb_imported_regions(const struct tb_folder *folder);

/* The same for import's record, as a new reference. NULL for other sources, and for NULL. */
struct tb_unpacker;
json_t *tb_unpacker_regions(const struct tb_unpacker *unpacker);

/* As the scene beside the regions names it; or "layer_2". */
struct tb_phrase tb_unpacker_layer_name(const struct tb_unpacker *unpacker, int layer);

#endif
