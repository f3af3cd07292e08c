/* regions.h: a folder of Terrain3D regions, or one of them, as a source. It gives heights, control
 * words or colours, according to the role that it is opened for. A missing region is a hole. */
#ifndef TB_READ_REGIONS_H
#define TB_READ_REGIONS_H

#include "format/godot_scene.h"
#include "source/raster.h"

extern const struct tb_reader tb_regions_reader;

/* The control word where there is no region: a hole, with bits that Terrain3D never sets. */
enum { TB_NO_REGION_WORD = TB_REGION_RESERVED_BITS | 4 };

struct tb_regions_place {
    int size; /* of a region */
    int x, y; /* the vertex, counted from the world's origin, of the raster's first sample */
};

/* False for a raster that another reader opened. */
bool tb_regions_place(const struct tb_raster *raster, struct tb_regions_place *place);

/* What the scenes and resources that lie beside the regions at `path` say of them. */
bool tb_regions_read_scene(struct tb_run *run, const char *path, struct tb_godot_scene *scene,
                           struct tb_error *err);

struct tb_regions_found {
    bool found;
    struct tb_path path;
    bool tinted; /* some colour is not the neutral one */
    bool planted;
    double spacing;
    size_t auto_count; /* texels that Godot's autoshader paints */
};

/* Looks for regions among the sources, and reads them all. Files that are the whole of a folder's
 * regions, as a shell's wildcard gives them, stand for that folder. */
bool tb_find_regions(struct tb_list sources, struct tb_regions_found *found, struct tb_error *err);

#endif
