/* page_markup.c: putting text and bytes into a page. */
#include "inspect/preview/page.h"

#include "base/gdal_api.h"

void tb_page_add_text(struct tb_text *page, const char *before, const char *text, const char *after)
{
    char *escaped = CPLEscapeString(text, -1, CPLES_XML);
    tb_text_add(page, "%s%s%s", before, escaped, after);
    CPLFree(escaped);
}

void tb_page_add_base64(struct tb_text *page, const void *bytes, size_t size)
{
    char *text = CPLBase64Encode((int)size, bytes);
    tb_text_add(page, "%s", text);
    CPLFree(text);
}

void tb_page_add_part(struct tb_text *page, struct tb_text *part)
{
    tb_text_add(page, "%s", part->data ? part->data : "");
    page->failed |= part->failed;
    tb_text_free(part);
}
