/* page.c: everything but the WebGL view is plain markup, since CI servers often forbid scripts. */
#include "inspect/preview/page.h"

#include "base/gdal_api.h"
#include "stage/atlas/geometry.h"
#include "stage/control/control.h"
#include "store/lone_file.h"

#include <stdlib.h>

static const unsigned char style[] = {
#include "inspect/preview/page.css.h"
    0};

enum { THUMBNAIL = 160, MOST_THUMBNAILS = 16 };

struct html_writer {
    struct tb_text *page;
    struct tb_folder *folder;
    struct tb_preview_options options;
    struct tb_buffer png;
};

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

static struct tb_preview_picture *draw(const struct html_writer *writer, enum tb_show show,
                                       enum tb_view view, struct tb_error *err)
{
    struct tb_preview_options options = writer->options;
    options.show = show;
    options.view = view;
    return tb_preview_draw(writer->folder, &options, err);
}

static bool add_image(struct html_writer *writer, const struct tb_preview_picture *picture,
                      struct tb_error *err)
{
    size_t size =
        tb_picture_encode(picture, writer->folder->files.run->compression, &writer->png, err);
    if (size == 0)
        return false;
    tb_page_add_text(writer->page, "<img alt=\"", picture->legend.title.text,
                     "\" src=\"data:image/png;base64,");
    tb_page_add_base64(writer->page, writer->png.data, size);
    tb_text_add(writer->page, "\">");
    return true;
}

static void add_swatch(struct tb_text *page, struct tb_color color)
{
    tb_text_add(page, "<i style=\"background:%s\"></i>", tb_color_text(color).text);
}

static bool add_figure(struct html_writer *writer, const struct tb_preview_picture *picture,
                       struct tb_error *err)
{
    const struct tb_legend *legend = &picture->legend;
    struct tb_text *page = writer->page;
    tb_text_add(page, "<figure>");
    if (!add_image(writer, picture, err))
        return false;
    tb_page_add_text(page, "<figcaption><b>", legend->title.text, "</b><br>");
    for (int i = 0; i < legend->key_count; i++) {
        tb_text_add(page, "<span>");
        add_swatch(page, legend->keys[i].color);
        tb_page_add_text(page, "", legend->keys[i].label, "</span> ");
    }
    if (legend->has_ramp) {
        tb_page_add_text(page, "<span>", legend->low.text,
                         " <i class=ramp style=\"background:linear-gradient(90deg");
        for (int i = 0; i <= TB_RAMP_STEPS; i++)
            tb_text_add(page, ",%s",
                        tb_color_text(tb_ramp_color(legend->ramp, (float)i / TB_RAMP_STEPS)).text);
        tb_page_add_text(page, ")\"></i>", legend->high.text, "</span>");
    }
    tb_page_add_text(page, "<small>", legend->facts.text, "</small></figcaption></figure>\n");
    return true;
}

static bool add_figures(struct html_writer *writer, const struct tb_preview_picture *shaded,
                        struct tb_error *err)
{
    const struct tb_folder *folder = writer->folder;
    struct tb_packing packing;
    struct tb_atlas atlas;
    bool packed = folder->stages[TB_PACK], cut = folder->stages[TB_ATLAS];
    if (!tb_packing_of(&packing, folder, err) || (cut && !tb_atlas_of(&atlas, folder, err)))
        return false;
    const struct {
        bool wanted;
        enum tb_show show;
        enum tb_view view;
    } figures[] = {
        {true, TB_SHOW_SHADED, TB_VIEW_3D},
        {true, TB_SHOW_RELIEF, TB_VIEW_PLAN},
        {true, packed ? TB_SHOW_LAYERS : TB_SHOW_WEIGHTS, TB_VIEW_PLAN},
        {packed, TB_SHOW_BLEND, TB_VIEW_PLAN},
        {packed, TB_SHOW_ERROR, TB_VIEW_PLAN},
        {packed, TB_SHOW_FLAGS, TB_VIEW_PLAN},
        {packed && tb_folder_has(folder, "rotation.tif"), TB_SHOW_ROTATION, TB_VIEW_PLAN},
        {packed && tb_folder_has(folder, "scale.tif"), TB_SHOW_SCALE, TB_VIEW_PLAN},
        {packed && packing.layout.field_count > TB_FIRST_CUSTOM, TB_SHOW_CUSTOM, TB_VIEW_PLAN},
        {tb_folder_has(folder, "color.tif"), TB_SHOW_COLOR, TB_VIEW_PLAN},
        {cut, cut && tb_atlas_find(&atlas, "control") ? TB_SHOW_LAYERS : TB_SHOW_HEIGHT,
         TB_VIEW_ATLAS},
    };
    tb_text_add(writer->page, "<h2>Pictures</h2>\n<div class=figures>\n");
    bool ok = add_figure(writer, shaded, err);
    for (size_t i = 0; ok && i < TB_COUNT(figures); i++) {
        if (!figures[i].wanted)
            continue;
        struct tb_preview_picture *picture = draw(writer, figures[i].show, figures[i].view, err);
        ok = picture && add_figure(writer, picture, err);
        tb_picture_free(picture);
    }
    tb_text_add(writer->page, "</div>\n");
    return ok;
}

static bool add_thumbnail(struct html_writer *writer, int layer, struct tb_error *err)
{
    struct tb_preview_options options = writer->options;
    options.show = TB_SHOW_WEIGHTS;
    options.view = TB_VIEW_PLAN;
    options.layer = writer->folder->terrain.layer_names[layer];
    options.pixels = THUMBNAIL;
    struct tb_preview_picture *picture = tb_preview_draw(writer->folder, &options, err);
    bool ok = picture && add_image(writer, picture, err);
    tb_picture_free(picture);
    return ok;
}

static bool add_layers(struct html_writer *writer, const struct tb_preview_picture *shaded,
                       struct tb_error *err)
{
    const struct tb_terrain *terrain = &writer->folder->terrain;
    struct tb_text *page = writer->page;
    struct tb_preview_picture *source = draw(writer, TB_SHOW_WEIGHTS, TB_VIEW_PLAN, err);
    bool ok = source != NULL;
    tb_text_add(page, "<section><h2>Layers</h2>\n<table id=layers><tr><th>Index<th "
                      "class=name>Name<th>Painted<th>Packed<th>Weight\n");
    for (int i = 0; ok && i < terrain->layer_count; i++) {
        tb_text_add(page, "<tr><td>%d<td class=name>", i);
        add_swatch(page, shaded->palette.colors[i]);
        tb_page_add_text(page, "", terrain->layer_names[i], "");
        tb_text_add(page, "<td>%.2f%%<td>%s<td>", 100 * source->shares[i],
                    writer->folder->stages[TB_PACK]
                        ? tb_phrase("%.2f%%", 100 * shaded->shares[i]).text
                        : "");
        ok = i >= MOST_THUMBNAILS || add_thumbnail(writer, i, err);
    }
    tb_text_add(page, "</table></section>\n");
    tb_picture_free(source);
    return ok;
}

static struct tb_phrase size_phrase(uint64_t bytes)
{
    return bytes < 1000000 ? tb_phrase("%.1f kB", (double)bytes / 1e3)
                           : tb_phrase("%.1f MB", (double)bytes / 1e6);
}

static void add_files(struct tb_text *page, const struct tb_folder *folder)
{
    const char *name;
    const json_t *hash;
    uint64_t total = 0;
    tb_text_add(page, "<section><h2>Files</h2>\n<table id=files><tr><th class=name>Name<th>Size\n");
    json_object_foreach (folder->files.outputs, name, hash) {
        uint64_t size = tb_path_stamp(tb_publisher_path(&folder->files, name).text).size;
        total += size;
        tb_page_add_text(page, "<tr><td class=name>", name, "<td>");
        tb_text_add(page, "%s\n", size_phrase(size).text);
    }
    tb_text_add(page, "<tr><th class=name>All<th>%s</table></section>\n", size_phrase(total).text);
}

static void add_warnings(struct tb_text *page, const struct tb_folder *folder)
{
    json_t *warnings = folder->warnings.stages ? json_array() : NULL;
    for (int stage = 0; stage < TB_STAGE_COUNT; stage++)
        json_array_extend(warnings, json_array_get(folder->warnings.stages, stage));
    size_t i;
    const json_t *warning;
    tb_text_add(page, "<h2>Warnings</h2>\n<ul id=warnings>\n");
    json_array_foreach (warnings, i, warning) {
        const char *id, *message;
        if (json_unpack((json_t *)warning, "{ss ss}", "id", &id, "message", &message) != 0)
            continue;
        tb_page_add_text(page, "<li class=warning><code>", id, "</code> ");
        tb_page_add_text(page, "", message, "\n");
    }
    if (json_array_size(warnings) == 0)
        tb_text_add(page, "<li>%s\n",
                    warnings ? "None."
                             : "Not known: the terrain's .cache folder, which kept them, is gone.");
    tb_text_add(page, "</ul>\n");
    json_decref(warnings);
}

static void add_head(struct tb_text *page, const char *title, const struct tb_terrain *terrain)
{
    tb_text_add(
        page,
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
        "<meta name=generator content=\"" TB_DRAWN_MARK "\">\n"
        "<meta name=viewport content=\"width=device-width\">\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<link rel=icon href=\"data:,\">\n");
    tb_page_add_text(page, "<title>", title, "</title>\n");
    tb_text_add(page, "<style>\n%s</style>\n", style);
    tb_page_add_text(page, "<h1>", title, "</h1>\n");
    tb_text_add(page,
                "<p>%d &times; %d samples, %s apart: %s by %s. Heights from %.1f to %.1f m.</p>\n",
                terrain->width, terrain->height, tb_length_phrase(terrain->spacing).text,
                tb_length_phrase((terrain->width - 1) * terrain->spacing).text,
                tb_length_phrase((terrain->height - 1) * terrain->spacing).text, terrain->lowest,
                terrain->highest);
}

bool tb_page_write(struct tb_text *page, struct tb_folder *folder, const char *title,
                   const struct tb_preview_options *options, struct tb_error *err)
{
    if (!tb_gdal_load("--html", "to escape a page's text", err))
        return false;
    struct html_writer writer = {page, folder, *options, {0}};
    writer.options.level = TB_UNSET;
    writer.options.layer = writer.options.field = NULL;
    add_head(page, title, &folder->terrain);
    add_warnings(page, folder);
    struct tb_preview_picture *shaded = draw(&writer, TB_SHOW_SHADED, TB_VIEW_PLAN, err);
    bool ok = shaded && tb_page_add_orbit(page, folder, shaded, &options->camera, err) &&
              add_figures(&writer, shaded, err);
    tb_text_add(page, "<div class=tables>\n");
    ok = ok && add_layers(&writer, shaded, err);
    add_files(page, folder);
    tb_text_add(page, "</div>\n<footer>terrabake " TB_VERSION "</footer>\n</html>\n");
    tb_picture_free(shaded);
    free(writer.png.data);
    return ok && (!page->failed || tb_fail(err, TB_SYSTEM, "out of memory writing the page"));
}
