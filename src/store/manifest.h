/* manifest.h: terrain.json, to and from a folder's fields. */
#ifndef TB_MANIFEST_H
#define TB_MANIFEST_H

#include "store/folder.h"

/* Refuses a manifest that is not a terrain's, or that a later release wrote. */
bool tb_manifest_check_version(const json_t *manifest, const char *path, struct tb_error *err);
bool tb_manifest_read(struct tb_folder *folder, json_t *manifest, const char *path,
                      struct tb_error *err);

#endif
