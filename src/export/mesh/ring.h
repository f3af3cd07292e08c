/* ring.h: surround.glb, the coarse ground round a terrain that was imported with --surround. */
#ifndef TB_MESH_RING_H
#define TB_MESH_RING_H

#include "export/mesh/model.h"

/* What the ring must meet. */
struct tb_ring_inside {
    struct tb_surface sides[TB_SIDES]; /* the spots along each, from west or north */
    const struct tb_mesh_ground *ground;
    struct tb_mesh_frame frame;
    bool compact;
};

/* Stages the file and says so, or warns that there is no ground. */
bool tb_ring_write(struct tb_export_job *job, struct tb_ring_inside *inside, struct tb_error *err);
void tb_ring_inside_free(struct tb_ring_inside *inside);

/* Gives a skin the colours that the terrain has at the same heights and slopes. */
bool tb_paint_like(struct tb_skin *skin, struct tb_node *heights,
                   const struct tb_mesh_ground *ground, const struct tb_terrain *terrain,
                   struct tb_error *err);

#endif
