/* world.h: how a terrain lies on Terrain3D's grid of regions. */
#ifndef TB_TERRAIN3D_WORLD_H
#define TB_TERRAIN3D_WORLD_H

#include "export/common/fitted.h"
#include "format/godot_region.h"

struct tb_region_world {
    struct tb_fit fit;
    int size;               /* of a region */
    int x, y;               /* the vertex, counted from the world's origin, of the first sample */
    struct tb_rect regions; /* their locations */
    bool replaces[TB_REGION_MAPS]; /* in a region that exists */
};

bool tb_region_world_plan(struct tb_region_world *world, const struct tb_folder *folder,
                          const struct tb_export_options *options, struct tb_error *err);

/* The three maps of any region. Safe from many threads, each with its own `worker`. */
struct tb_region_maps;

struct tb_region_maps *tb_region_maps_open(struct tb_export_job *job,
                                           const struct tb_region_world *world,
                                           struct tb_error *err);
bool tb_region_maps_read(struct tb_region_maps *maps, enum tb_region_map map, int x, int y,
                         uint32_t *texels, int worker, struct tb_error *err);
void tb_region_maps_close(struct tb_region_maps *maps); /* takes NULL */

/* Stages the regions, and decides the fate of those from earlier exports. */
bool tb_write_regions(struct tb_export_job *job, const struct tb_region_world *world,
                      struct tb_error *err);

#endif
