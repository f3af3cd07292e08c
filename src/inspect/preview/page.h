/* page.h: one self-contained HTML page about a terrain. */
#ifndef TB_PREVIEW_PAGE_H
#define TB_PREVIEW_PAGE_H

#include "inspect/preview/preview.h"

/* Of the options, show, view, level, layer and field are not used. */
bool tb_page_write(struct tb_text *page, struct tb_folder *folder, const char *title,
                   const struct tb_preview_options *options, struct tb_error *err);

/* The WebGL view of the atlas around the middle of a picture's window, or why there is none. */
bool tb_page_add_orbit(struct tb_text *page, struct tb_folder *folder,
                       const struct tb_preview_picture *picture, const struct tb_camera *camera,
                       struct tb_error *err);

/* `before` and `after` are markup; `text` stays text, whatever it holds. */
void tb_page_add_text(struct tb_text *page, const char *before, const char *text,
                      const char *after);
void tb_page_add_base64(struct tb_text *page, const void *bytes, size_t size);

#endif
