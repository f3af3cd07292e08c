/* key.h: what an export's files were made from, as its manifest keeps it. */
#ifndef TB_KEY_H
#define TB_KEY_H

#include "export/export.h"

/* All that the files depend on. Each name is fit to be the subject of "changed". */
json_t *tb_export_key(const struct tb_export *export, const struct tb_folder *folder);

/* How the terrain differs from the one in a key, whatever the options and the release; empty when
 * it does not. */
struct tb_phrase tb_export_change(json_t *key, const struct tb_folder *folder);

#endif
