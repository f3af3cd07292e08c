/* files.h: staging all of a plan's tiles, and keeping those of the last export that still hold. */
#ifndef TB_MESH_FILES_H
#define TB_MESH_FILES_H

#include "export/mesh/tile.h"

struct tb_mesh_record {
    uint64_t key, content; /* see tile.h */
    uint64_t file_hash, file_size;
    struct tb_mesh_facts facts;
};

/* Gives a record for each tile, by its number, to be freed; or NULL. */
struct tb_mesh_record *tb_mesh_stage_tiles(struct tb_export_job *job, struct tb_mesh_plan *plan,
                                           struct tb_error *err);

struct tb_phrase tb_mesh_file_name(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile);

#endif
