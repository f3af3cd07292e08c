/* mesh.h: a chunk's exposed faces, with coplanar ones of one kind merged into rectangles. */
#ifndef TB_VOXELS_MESH_H
#define TB_VOXELS_MESH_H

#include "export/voxels/chunk.h"
#include "format/gltf.h"

/* Half of each is its axis. */
enum tb_direction { TB_WEST, TB_EAST, TB_DOWN, TB_UP, TB_NORTH, TB_SOUTH, TB_DIRECTIONS };

/* One side of a box of blocks. */
struct tb_face {
    uint16_t low[3], high[3]; /* corners, in blocks */
    uint8_t direction, kind;
};

/* Start from {0}, and free `storage.data` at the end. */
struct tb_faces {
    struct tb_buffer storage;
    size_t count;
};

/* Adds the faces of a chunk whose north-west column is at (x, z). */
bool tb_chunk_mesh(const struct tb_chunk *chunk, int x, int z, struct tb_faces *faces,
                   struct tb_error *err);

/* How many blocks' sides a face covers. */
uint64_t tb_face_area(const struct tb_face *face);

/* `size` is a block's, along each axis. */
void tb_face_quad(const struct tb_face *face, const double *size, struct tb_gltf_quad *quad);

#endif
