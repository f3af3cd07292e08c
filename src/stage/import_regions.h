/* import_regions.h: importing all that a folder of Terrain3D regions holds. */
#ifndef TB_IMPORT_REGIONS_H
#define TB_IMPORT_REGIONS_H

#include "source/regions.h"
#include "stage/import.h"

struct tb_adopted_regions {
    struct tb_regions_found found;
    const char *path;
};

/* Where the sources are regions, names them for the control and colour maps too, unless the
 * options name others. The sources and options then point into `regions`. */
bool tb_adopt_regions(struct tb_run *run, struct tb_list *sources,
                      struct tb_import_options *options, struct tb_adopted_regions *regions,
                      struct tb_error *err);

#endif
