/* tile.h: one tile's file. It depends on nothing but what its key covers, so tiles may be made in
 * any order, or by different processes. All of this is safe from many threads. */
#ifndef TB_MESH_TILE_H
#define TB_MESH_TILE_H

#include "export/mesh/plan.h"

/* What was learnt in making a tile. One with no triangles is all hole, and has no file. */
struct tb_mesh_facts {
    uint64_t triangles, vertices, collider_triangles; /* less any skirts */
    double error, collider_error;                     /* that were reached */
    double low[3], high[3];                           /* in glTF's axes */
};

/* From the stored bytes of the maps round it; TB_NO_KEY where they have none. */
uint64_t tb_mesh_tile_key(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile);

/* From the very samples that it reads: dearer, but not changed by an edit that is only near. */
bool tb_mesh_tile_content(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile, uint64_t *hash,
                          struct tb_error *err);

struct tb_mesh_file {
    struct tb_gltf_scene scene;
    struct tb_mesh_facts facts;
};

/* Start from {0}, and close file->scene whatever happens. Save that if there are triangles.
 * `scratch` is a folder. */
bool tb_mesh_tile_make(struct tb_mesh_file *file, const struct tb_mesh_plan *plan,
                       struct tb_mesh_tile tile, const char *scratch, int jobs,
                       struct tb_error *err);

/* How many of a plan's tiles, or of one tile's pieces, --memory has room to make at once. */
int tb_mesh_workers(const struct tb_mesh_plan *plan, size_t items, int jobs);

void tb_mesh_facts_add(struct tb_mesh_facts *sum, const struct tb_mesh_facts *part);

#endif
