/* regions.h: a folder of Terrain3D regions, or one of them, as a source. It gives heights, control
 * words or colours, according to the role that it is opened for. A missing region is a hole. */
#ifndef TB_REGIONS_H
#define TB_REGIONS_H

#include "source/raster.h"

extern const struct tb_reader tb_regions_reader;

struct tb_regions_found {
    bool found;
    struct tb_path path;
    bool tinted;       /* some colour is not the neutral one */
    size_t auto_count; /* texels that Godot's autoshader paints */
};

/* Looks for regions among the sources, and reads them all. Files that are the whole of a folder's
 * regions, as a shell's wildcard gives them, stand for that folder. */
bool tb_find_regions(struct tb_list sources, struct tb_regions_found *found, struct tb_error *err);

#endif
