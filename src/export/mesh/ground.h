/* ground.h: the maps that meshes are made from. */
#ifndef TB_MESH_GROUND_H
#define TB_MESH_GROUND_H

#include "export/target.h"

enum { TB_MESH_LEVELS = 20 };

/* Start from {0}, and close it whatever happens. */
struct tb_mesh_ground {
    struct tb_node *heights, *holes; /* `holes` may be NULL */
    /* For textures: texel i of level L lies on sample i * 2^L. */
    struct tb_node *normals[TB_MESH_LEVELS], *colors[TB_MESH_LEVELS];
};

/* The heights, the holes and level 0. `tints` are as --tint gives them. */
bool tb_mesh_ground_open(struct tb_mesh_ground *ground, struct tb_folder *folder,
                         struct tb_list tints, struct tb_error *err);

/* Adds the coarser levels, which are kept in the folder's .cache. */
bool tb_mesh_ground_reduce(struct tb_mesh_ground *ground, const struct tb_export_job *job,
                           int levels, struct tb_error *err);
void tb_mesh_ground_close(struct tb_mesh_ground *ground);

/* The texels of a level that span an area. */
struct tb_rect tb_texels_over(struct tb_rect area, int level);

#endif
