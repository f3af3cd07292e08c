/* viewer.h: the 3D view of a stream, for a web page. Its sources are in src/inspect/viewer. */
#ifndef TB_PREVIEW_VIEWER_H
#define TB_PREVIEW_VIEWER_H

#include "inspect/preview/color.h"
#include "inspect/preview/scene.h"

struct tb_viewer {
    const struct tb_terrain *terrain;
    const struct tb_palette *palette;
    struct tb_camera camera;
};

/* A page is its head, the view somewhere in its body, and the script last. The script reads the
 * base64 text of the element "stream", or else terrain.pmtiles beside the page. */
void tb_viewer_add_head(struct tb_text *page, const char *generator, bool fetches);
void tb_viewer_add_view(struct tb_text *page);
bool tb_viewer_add_script(struct tb_text *page, const struct tb_viewer *viewer,
                          struct tb_error *err);

/* All of a page that is only the view, for a stream's folder. It needs no GDAL. */
bool tb_viewer_index(struct tb_text *page, const struct tb_folder *folder, struct tb_error *err);

#endif
