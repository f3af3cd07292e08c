/* group.h: a square group of chunks, which becomes one .glb and one .blocks file. */
#ifndef TB_VOXELS_GROUP_H
#define TB_VOXELS_GROUP_H

#include "export/voxels/blocks.h"
#include "export/voxels/mesh.h"

struct tb_voxel_tally {
    uint64_t blocks[TB_MAX_KINDS];
    uint64_t faces[TB_DIRECTIONS]; /* blocks' sides, before they are merged */
    uint64_t quads, meshes;
};

/* What one thread reuses from group to group, and what it has counted. Start from {0}. */
struct tb_group_writer {
    struct tb_voxel_tally tally;
    struct tb_chunk chunk;
    struct tb_faces faces;
    struct tb_buffer ground, scratch;
    struct tb_blocks_writer blocks;
};

struct tb_voxel_output {
    struct tb_voxel_world world;
    struct tb_ground_maps maps;
    struct tb_publisher *files;
    int group_chunks; /* along a group's side */
};

struct tb_phrase tb_group_stem(int x, int z);

/* Stages group (x, z). One with no faces gets no .glb. */
bool tb_group_write(struct tb_group_writer *writer, const struct tb_voxel_output *output, int x,
                    int z, struct tb_error *err);
void tb_group_writer_free(struct tb_group_writer *writer);

#endif
