/* world.h: how a terrain lies on Terrain3D's grid of regions. */
#ifndef TB_TERRAIN3D_WORLD_H
#define TB_TERRAIN3D_WORLD_H

#include "export/common/fitted.h"
#include "format/godot_region.h"
#include "stage/import/regions.h"

struct tb_region_world {
    struct tb_fit fit;
    int size;               /* of a region */
    int x, y;               /* the vertex, counted from the world's origin, of the first sample */
    struct tb_rect regions; /* their locations */
    bool replaces[TB_REGION_MAPS]; /* in a region that exists */
    struct tb_imported_regions imported;
    double spacing; /* the fit's, or very near it */
    bool has_gaps;  /* holes wide enough for a collision shape to fit in; known once written */
};

bool tb_region_world_plan(struct tb_region_world *world, const struct tb_folder *folder,
                          const struct tb_export_options *options, struct tb_error *err);

/* The three maps of any region. Safe from many threads. */
struct tb_region_maps;

struct tb_region_maps *tb_region_maps_open(struct tb_export_job *job,
                                           const struct tb_region_world *world,
                                           struct tb_error *err);
bool tb_region_maps_read(struct tb_region_maps *maps, enum tb_region_map map, int x, int y,
                         uint32_t *texels, struct tb_error *err);
void tb_region_maps_close(struct tb_region_maps *maps); /* takes NULL */

enum tb_region_cover {
    TB_REGION_SOLID,
    TB_REGION_GAPPED, /* see `has_gaps` */
    TB_REGION_EMPTY,  /* all holes, and no imported region lay there: it needs no file */
};

bool tb_region_maps_cover(const struct tb_region_maps *maps, int x, int y,
                          enum tb_region_cover *cover, struct tb_error *err);

/* Moves the instances of a region that is about to get new maps, so that they keep their place on
 * the ground and their height above it. */
bool tb_replant(struct tb_export_job *job, const struct tb_region_world *world,
                struct tb_region_maps *maps, struct tb_region_file *region, int x, int y,
                struct tb_error *err);

/* Stages the regions, and decides the fate of those from earlier exports. */
bool tb_write_regions(struct tb_export_job *job, struct tb_region_world *world,
                      struct tb_error *err);

/* Stages the scene that loads them, with its textures. */
bool tb_write_region_scene(struct tb_export_job *job, const struct tb_region_world *world,
                           struct tb_error *err);

#endif
