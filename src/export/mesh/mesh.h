/* mesh.h: meshes, for those outside this folder. */
#ifndef TB_MESH_H
#define TB_MESH_H

#include "export/common/fit.h"

/* The whole terrain as one glTF file, for `convert`. */
bool tb_mesh_save(struct tb_folder *folder, const struct tb_export_options *options,
                  const char *path, struct tb_phrase *description, struct tb_error *err);

#endif
