#include "inspect/preview/viewer.h"

#include "base/json.h"
#include "inspect/preview/subject.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char style[] = {
#include "inspect/viewer/viewer.css.h"
    0};
static const unsigned char markup[] = {
#include "inspect/viewer/viewer.html.h"
    0};
static const unsigned char script[] = {
#include "inspect/viewer/viewer.js.h"
    0};

void tb_viewer_add_head(struct tb_text *page, const char *generator, bool fetches)
{
    tb_text_add(page,
                "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
                "<meta name=generator content=\"%s\">\n"
                "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'%s\">\n"
                "<link rel=icon href=\"data:,\">\n<style>\n%s</style>\n",
                generator, fetches ? "; connect-src *" : "", style);
}

void tb_viewer_add_view(struct tb_text *page)
{
    tb_text_add(page, "%s", markup);
}

static json_t *color_json(struct tb_color color)
{
    return json_string(tb_color_text(color).text);
}

static json_t *ramp_json(enum tb_ramp ramp)
{
    json_t *stops = json_array();
    for (int i = 0; i <= TB_RAMP_STEPS; i++)
        json_array_append_new(stops, color_json(tb_ramp_color(ramp, (float)i / TB_RAMP_STEPS)));
    return stops;
}

static json_t *settings_json(const struct tb_viewer *viewer)
{
    const struct tb_terrain *terrain = viewer->terrain;
    const struct tb_georef *place = &terrain->georef;
    json_t *layers = json_array();
    for (int i = 0; i < terrain->layer_count; i++)
        json_array_append_new(layers,
                              json_pack("{so so}", "name", tb_json_string(terrain->layer_names[i]),
                                        "color", color_json(viewer->palette->colors[i])));
    json_t *home = json_pack("{sf sf sf}", "bearing", viewer->camera.bearing, "pitch",
                             viewer->camera.pitch, "exaggeration", viewer->camera.exaggeration);
    json_t *ramps =
        json_pack("{so so so so}", "grey", ramp_json(TB_RAMP_GREY), "land", ramp_json(TB_RAMP_LAND),
                  "heat", ramp_json(TB_RAMP_HEAT), "wheel", ramp_json(TB_RAMP_WHEEL));
    json_t *flags = json_pack("{so so}", "open", color_json(tb_color(TB_OPEN_COLOR)), "blocked",
                              color_json(tb_color(TB_BLOCKED_COLOR)));
    json_t *map = place->known ? json_pack("{sf sf sf}", "west", place->west, "north", place->north,
                                           "step", place->step)
                               : NULL;
    return json_pack("{so so so so so?}", "layers", layers, "home", home, "ramps", ramps, "flags",
                     flags, "map", map);
}

bool tb_viewer_add_script(struct tb_text *page, const struct tb_viewer *viewer,
                          struct tb_error *err)
{
    json_t *settings = settings_json(viewer);
    char *text = json_dumps(settings, JSON_COMPACT);
    json_decref(settings);
    if (!text)
        return tb_fail(err, TB_SYSTEM, "out of memory writing the page");
    tb_text_add(page, "<script type=application/json id=settings>");
    for (const char *rest = text; *rest;) { /* no name may end the element */
        int length = (int)strcspn(rest, "<");
        tb_text_add(page, "%.*s%s", length, rest, rest[length] ? "\\u003c" : "");
        rest += length + (rest[length] != 0);
    }
    free(text);
    tb_text_add(page, "</script>\n<script type=module>\n%s</script>\n</html>\n", script);
    return !page->failed || tb_fail(err, TB_SYSTEM, "out of memory writing the page");
}

bool tb_viewer_index(struct tb_text *page, const struct tb_folder *folder, struct tb_error *err)
{
    struct tb_palette palette;
    struct tb_viewer viewer = {&folder->terrain, &palette,
                               .camera = {.bearing = 330, .pitch = 32, .exaggeration = 1}};
    tb_viewer_add_head(page, "terrabake", true);
    tb_text_add(page, "<title>Terrain</title>\n<body class=alone>\n");
    tb_viewer_add_view(page);
    return tb_palette_choose(&palette, &folder->terrain, (struct tb_list){0}, err) &&
           tb_viewer_add_script(page, &viewer, err);
}
