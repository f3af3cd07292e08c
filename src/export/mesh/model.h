/* model.h: a surface as a glTF model, with its place and its textures. */
#ifndef TB_MESH_MODEL_H
#define TB_MESH_MODEL_H

#include "export/mesh/surface.h"
#include "format/gltf_scene.h"

/* Every model of a terrain counts from the same sample, so that a spot is the same floats in all.
 */
struct tb_mesh_frame {
    double middle[2]; /* that sample */
    double place[2];  /* where it goes: metres east and south of the world's origin */
    double spacing;
    struct tb_size size; /* of the terrain */
};

/* What textures are made from. Start from {0}, and free `normals` and `colors` at the end. */
struct tb_skin {
    struct tb_rect area, texels;
    int level;
    uint8_t *normals, *colors; /* two planes, as tb_normals makes them; and three */
};

/* Where the ground has no colours, they are left black. */
bool tb_skin_read(struct tb_skin *skin, const struct tb_mesh_ground *ground, struct tb_rect area,
                  int level, struct tb_error *err);
void tb_skin_free(struct tb_skin *skin);

/* Gives a model the surface's triangles, which it takes, and their positions. */
bool tb_model_shape(struct tb_gltf_model *model, struct tb_surface *surface,
                    const struct tb_mesh_frame *frame, struct tb_error *err);

/* Then its normals, UVs and textures. `frame` is NULL for a model that is not of the terrain. */
bool tb_model_dress(struct tb_gltf_model *model, const struct tb_spot *spots,
                    const struct tb_skin *skin, const struct tb_mesh_frame *frame,
                    enum tb_compression compression, int jobs, struct tb_error *err);

#endif
