/* page.h: one self-contained HTML page about a terrain. */
#ifndef TB_PREVIEW_PAGE_H
#define TB_PREVIEW_PAGE_H

#include "inspect/preview/preview.h"

struct tb_page_options {
    const char *title;
    const char *scratch;                /* a folder for nameless files */
    double view_megabytes;              /* the most of the page that the 3D view's nodes may take */
    struct tb_preview_options pictures; /* show, view, level, layer and field are not used */
};

bool tb_page_write(struct tb_text *page, struct tb_folder *folder,
                   const struct tb_page_options *options, struct tb_error *err);

/* The rest is for the parts of the page. */

/* What the pictures found in their window. */
struct tb_page_census {
    struct tb_rect window;
    const char *scope;              /* "the whole terrain" or "this window" */
    const double *painted, *packed; /* each layer's share; `packed` is NULL before pack */
    struct tb_peak worst;
    double mean_error;
};

/* Whether anything is wrong: a line of verdicts, and a panel with the details. */
bool tb_page_add_findings(struct tb_text *verdicts, struct tb_text *panel, struct tb_folder *folder,
                          const struct tb_page_census *census, struct tb_error *err);

/* The window as a stream, for the viewer; and in `caption`, how finely it is held. */
bool tb_page_add_stream(struct tb_text *page, struct tb_text *caption, struct tb_folder *folder,
                        const struct tb_page_census *census, const struct tb_page_options *options,
                        struct tb_error *err);

/* `before` and `after` are markup; `text` stays text, whatever it holds. */
void tb_page_add_text(struct tb_text *page, const char *before, const char *text,
                      const char *after);
void tb_page_add_base64(struct tb_text *page, const void *bytes, size_t size);

/* Moves a part onto the end of the page. */
void tb_page_add_part(struct tb_text *page, struct tb_text *part);

#endif
