/* mesh.h: meshes, for those outside this folder. */
#ifndef TB_MESH_H
#define TB_MESH_H

#include "export/common/fit.h"

/* The whole terrain as one glTF file, for `convert`. */
bool tb_mesh_save(struct tb_folder *folder, const struct tb_export_options *options,
                  const char *path, struct tb_phrase *description, struct tb_error *err);

/* If the terrain was imported with --surround, stages that ground as a mesh that meets the fitted
 * terrain's edge. `corner` is as tb_place_corner gives it. */
bool tb_export_surround(struct tb_export_job *job, const struct tb_fit *fit, const double corner[2],
                        struct tb_error *err);

#endif
