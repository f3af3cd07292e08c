/* earlier.h: the exports that a terrain has had. Those in TERRAIN/NAME are found by their place;
 * the rest are remembered in .cache, since a manifest must not depend on where it was exported. */
#ifndef TB_EARLIER_H
#define TB_EARLIER_H

#include "export/export.h"

struct tb_earlier_export {
    const struct tb_target *target;
    struct tb_path directory, from_terrain;
    struct tb_path manifest; /* which may be gone or damaged */
    json_t *key;             /* NULL if so */
};

typedef bool tb_export_visitor(void *context, const struct tb_earlier_export *export,
                               struct tb_error *err);

/* Passes over a folder that is gone, or that another terrain has been exported to since. */
bool tb_visit_exports(const struct tb_folder *folder, tb_export_visitor *visit, void *context,
                      struct tb_error *err);

/* `files` is the export, as published. */
void tb_remember_export(const struct tb_folder *folder, const struct tb_target *target,
                        const struct tb_publisher *files);

/* Removes what the atlas target wrote beside the terrain's own pages, except edited files. */
bool tb_withdraw_atlas_export(const struct tb_folder *folder, struct tb_error *err);

/* For a command that has changed the terrain, and made these exports of it. Withdraws copies of
 * pages that are no more, and notes the other exports, which a game may be using. */
bool tb_review_exports(const struct tb_export *made, int count, const struct tb_folder *folder,
                       struct tb_error *err);

#endif
