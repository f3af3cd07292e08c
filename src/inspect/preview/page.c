/* page.c: everything but the WebGL view is plain markup, since CI servers often forbid scripts. */
#include "inspect/preview/page.h"

#include "base/gdal_api.h"
#include "inspect/preview/viewer.h"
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
    struct tb_page_census census;
};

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
        if (ok && figures[i].show == TB_SHOW_ERROR) {
            writer->census.worst = picture->worst;
            writer->census.mean_error = picture->mean;
        }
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

static bool add_layers(struct html_writer *writer, const struct tb_palette *palette,
                       struct tb_error *err)
{
    const struct tb_terrain *terrain = &writer->folder->terrain;
    const struct tb_page_census *census = &writer->census;
    struct tb_text *page = writer->page;
    bool ok = true;
    tb_text_add(
        page,
        "<section><h2>Layers</h2>\n<p>Each layer's share of %s, holes included.</p>\n"
        "<table id=layers><tr><th>Index<th class=name>Name<th>Painted<th>Packed<th>Weight\n",
        census->scope);
    for (int i = 0; ok && i < terrain->layer_count; i++) {
        tb_text_add(page, "<tr><td>%d<td class=name>", i);
        add_swatch(page, palette->colors[i]);
        tb_page_add_text(page, "", terrain->layer_names[i], "");
        tb_text_add(page, "<td>%.2f%%<td>%s<td>", 100 * census->painted[i],
                    census->packed ? tb_phrase("%.2f%%", 100 * census->packed[i]).text : "");
        ok = i >= MOST_THUMBNAILS || add_thumbnail(writer, i, err);
    }
    tb_text_add(page, "</table></section>\n");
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

static void add_header(struct tb_text *page, const char *title, const struct tb_terrain *terrain,
                       struct tb_rect window)
{
    tb_viewer_add_head(page, TB_DRAWN_MARK, false);
    tb_page_add_text(page, "<title>", title, "</title>\n");
    tb_text_add(page, "<style>\n%s</style>\n", style);
    tb_page_add_text(page, "<header><h1>", title, "</h1>\n");
    tb_text_add(page,
                "<p><span>%d &times; %d samples,</span> <span>%s apart:</span> <span>%s by "
                "%s.</span> <span>Heights from %.1f to %.1f m.</span> <span>%d layer%s.</span>",
                terrain->width, terrain->height, tb_length_phrase(terrain->spacing).text,
                tb_length_phrase((terrain->width - 1) * terrain->spacing).text,
                tb_length_phrase((terrain->height - 1) * terrain->spacing).text, terrain->lowest,
                terrain->highest, terrain->layer_count, terrain->layer_count == 1 ? "" : "s");
    if (window.width < terrain->width || window.height < terrain->height)
        tb_text_add(page,
                    " <b>This page shows a window of <span>%d &times; %d samples from %d,%d."
                    "</span></b>",
                    window.width, window.height, window.x, window.y);
    tb_text_add(page, "</p></header>\n");
}

/* The parts are written in the order of what they need, and joined in the order of reading. */
static bool add_body(struct tb_text *page, struct html_writer *writer,
                     const struct tb_preview_picture *shaded, const struct tb_page_options *options,
                     struct tb_error *err)
{
    struct tb_folder *folder = writer->folder;
    struct tb_text below = {0}, panel = {0}, stream = {0};
    writer->page = &below;
    bool ok = add_figures(writer, shaded, err);
    tb_text_add(&below, "<div class=tables>\n");
    ok = ok && add_layers(writer, &shaded->palette, err);
    add_files(&below, folder);
    writer->page = NULL;

    tb_text_add(page, "<ul id=verdicts>\n");
    ok = ok && tb_page_add_findings(page, &panel, folder, &writer->census, err) &&
         tb_page_add_stream(&stream, &panel, folder, &writer->census, options, err);
    tb_text_add(page, "</ul>\n<main>\n");
    tb_viewer_add_view(page);
    tb_text_add(page, "<aside>\n");
    tb_page_add_part(page, &panel);
    tb_text_add(page, "</aside>\n</main>\n");
    tb_page_add_part(page, &below);
    tb_text_add(page, "</div>\n<footer>terrabake " TB_VERSION "</footer>\n");
    tb_page_add_part(page, &stream);

    struct tb_viewer viewer = {&folder->terrain, &shaded->palette, options->pictures.camera};
    viewer.camera.exaggeration = shaded->exaggeration;
    return ok && tb_viewer_add_script(page, &viewer, err);
}

bool tb_page_write(struct tb_text *page, struct tb_folder *folder,
                   const struct tb_page_options *options, struct tb_error *err)
{
    if (!tb_gdal_load("--html", "to escape a page's text", err))
        return false;
    struct html_writer writer = {.folder = folder, .options = options->pictures};
    writer.options.level = TB_UNSET;
    writer.options.layer = writer.options.field = NULL;
    struct tb_preview_picture *shaded = draw(&writer, TB_SHOW_SHADED, TB_VIEW_PLAN, err);
    struct tb_preview_picture *painted =
        shaded ? draw(&writer, TB_SHOW_WEIGHTS, TB_VIEW_PLAN, err) : NULL;
    bool ok = painted;
    if (ok) {
        writer.census =
            (struct tb_page_census){.window = shaded->window,
                                    .scope = tb_preview_scope(&options->pictures),
                                    .painted = painted->shares,
                                    .packed = folder->stages[TB_PACK] ? shaded->shares : NULL};
        add_header(page, options->title, &folder->terrain, shaded->window);
        ok = add_body(page, &writer, shaded, options, err);
    }
    tb_picture_free(shaded);
    tb_picture_free(painted);
    free(writer.png.data);
    return ok;
}
