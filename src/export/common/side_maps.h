/* side_maps.h: imported maps that an engine has no slot for, as images beside its own files. */
#ifndef TB_SIDE_MAPS_H
#define TB_SIDE_MAPS_H

#include "export/common/fit.h"
#include "export/common/pictures.h"

/* Writes each that the terrain has, on the fitted grid and cut as `cutting` is, with a note.
 * `taken` names those of holes and color that the engine does take, and ends with NULL. */
bool tb_write_side_maps(struct tb_export_job *job, const char *target, const struct tb_fit *fit,
                        struct tb_pictures cutting, const char *const *taken, struct tb_error *err);

#endif
