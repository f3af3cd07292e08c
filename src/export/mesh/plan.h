/* plan.h: which meshes a terrain becomes, and how closely each follows it. */
#ifndef TB_MESH_PLAN_H
#define TB_MESH_PLAN_H

#include "export/mesh/globe.h"
#include "export/mesh/model.h"

/* One file. Level 0 is the finest. */
struct tb_mesh_tile {
    int level, x, y;
};

/* Start from {0}, and close it whatever happens. */
struct tb_mesh_plan {
    struct tb_folder *folder;
    bool nested; /* as 3D Tiles are: a tile covers four of the level before, and has skirts */
    bool tiled, collider;
    int quads; /* along a side of a tile at level 0 */
    int levels;
    double error; /* at level 0 */
    double corner[2];
    struct tb_mesh_frame frame;
    struct tb_globe globe; /* its `georef` is NULL for flat ground */
    struct tb_mesh_ground ground;
};

/* All but the ground, the globe and an error that --max-triangles decides. It says nothing. */
bool tb_mesh_plan(struct tb_mesh_plan *plan, const struct tb_folder *folder,
                  const struct tb_export_options *options, bool nested, struct tb_error *err);

/* The whole plan, with level 0 of the ground. */
bool tb_mesh_plan_open(struct tb_mesh_plan *plan, struct tb_folder *folder,
                       const struct tb_export_options *options, bool nested, struct tb_error *err);
void tb_mesh_plan_close(struct tb_mesh_plan *plan);

/* The tiles across and down a level. All are numbered, along rows from level 0 up. */
struct tb_size tb_mesh_tiles(const struct tb_mesh_plan *plan, int level);
size_t tb_mesh_tile_count(const struct tb_mesh_plan *plan);
size_t tb_mesh_tile_number(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile);
struct tb_mesh_tile tb_mesh_tile_numbered(const struct tb_mesh_plan *plan, size_t number);

struct tb_rect tb_mesh_tile_area(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile);
struct tb_phrase tb_mesh_tile_stem(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile);

/* A tile whose textures would be too large is several models, each a part of this many quads. */
int tb_mesh_piece_quads(const struct tb_mesh_plan *plan);

struct tb_surface_limits tb_mesh_limits(const struct tb_mesh_plan *plan, int level);
struct tb_surface_limits tb_collider_limits(const struct tb_mesh_plan *plan);

/* Sets the smallest error that it finds to give at most this many triangles at level 0. */
bool tb_mesh_fit_budget(struct tb_mesh_plan *plan, size_t triangles, struct tb_error *err);

#endif
