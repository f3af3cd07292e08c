#include "inspect/preview/legend.h"

#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NARROWEST = 400, MARGIN = 8, LINE = TB_TEXT_HEIGHT + 2, BRIGHT = 0xe6edf3, DIM = 0x9aa4b0 };

/* Lays things out like words. The first pass draws on an empty canvas, to learn the height. */
struct pen {
    struct tb_canvas *canvas;
    int width, zoom;
    int x, y;
};

void tb_legend_add_key(struct tb_legend *legend, struct tb_color color, const char *label)
{
    int index = legend->key_count++;
    legend->keys[index].color = color;
    snprintf(legend->keys[index].label, sizeof legend->keys[index].label, "%s", label);
}

struct tb_phrase tb_length_phrase(double metres)
{
    if (metres < 999.5)
        return tb_phrase("%.3g m", metres);
    return metres < 999500 ? tb_phrase("%.3g km", metres / 1000)
                           : tb_phrase("%.0f km", metres / 1000);
}

static void end_line(struct pen *pen)
{
    pen->y += pen->x > MARGIN * pen->zoom ? LINE * pen->zoom : 0;
    pen->x = MARGIN * pen->zoom;
}

static void make_room(struct pen *pen, int width)
{
    if (pen->x + width > pen->width - MARGIN * pen->zoom)
        end_line(pen);
}

static void put_text(struct pen *pen, const char *text, uint32_t hex, int gap)
{
    tb_canvas_text(pen->canvas, pen->x, pen->y, pen->zoom, text, tb_color(hex));
    pen->x += tb_text_width(text, pen->zoom) + gap * pen->zoom;
}

static void put_words(struct pen *pen, const char *text, uint32_t hex)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        struct tb_phrase word = tb_phrase("%.*s", length, text);
        make_room(pen, tb_text_width(word.text, pen->zoom));
        put_text(pen, word.text, hex, 4);
        text += length + (text[length] == ' ');
    }
}

static void put_box(struct pen *pen, int width, struct tb_color color)
{
    struct tb_rect box = {pen->x, pen->y - pen->zoom, width, 9 * pen->zoom};
    tb_canvas_fill(pen->canvas, box, color, 1);
    pen->x += width;
}

static void put_ramp(struct pen *pen, const struct tb_legend *legend)
{
    int length = 128 * pen->zoom;
    put_text(pen, legend->low.text, BRIGHT, 4);
    for (int i = 0; i < length; i++)
        put_box(pen, 1, tb_ramp_color(legend->ramp, (float)i / (float)(length - 1)));
    pen->x += 4 * pen->zoom;
    put_text(pen, legend->high.text, BRIGHT, 12);
}

static void put_scale_bar(struct pen *pen, double pixel_metres)
{
    double longest = pixel_metres * 80 * pen->zoom, power = pow(10, floor(log10(longest)));
    double metres = power * (longest >= 5 * power ? 5 : longest >= 2 * power ? 2 : 1);
    struct tb_phrase label = tb_length_phrase(metres);
    int length = (int)lround(metres / pixel_metres), zoom = pen->zoom;
    int width = length + 4 * zoom + tb_text_width(label.text, zoom);
    make_room(pen, width);
    pen->x = pen->width - MARGIN * zoom - width;
    put_text(pen, label.text, DIM, 4);
    tb_canvas_fill(pen->canvas, (struct tb_rect){pen->x, pen->y + 2 * zoom, length, 3 * zoom},
                   tb_color(DIM), 1);
}

static int lay_out(const struct tb_legend *legend, struct pen pen)
{
    if (legend->has_ramp)
        put_ramp(&pen, legend);
    for (int i = 0; i < legend->key_count; i++) {
        make_room(&pen, 13 * pen.zoom + tb_text_width(legend->keys[i].label, pen.zoom));
        put_box(&pen, 9 * pen.zoom, legend->keys[i].color);
        pen.x += 4 * pen.zoom;
        put_text(&pen, legend->keys[i].label, BRIGHT, 12);
    }
    end_line(&pen);
    put_words(&pen, tb_phrase("%s.", legend->title.text).text, BRIGHT);
    put_words(&pen, legend->facts.text, DIM);
    if (legend->pixel_metres > 0)
        put_scale_bar(&pen, legend->pixel_metres);
    end_line(&pen);
    return pen.y + 2 * pen.zoom;
}

bool tb_legend_draw(const struct tb_legend *legend, struct tb_canvas *canvas, struct tb_error *err)
{
    struct tb_canvas nothing = {0};
    int width = TB_MAX(canvas->width, NARROWEST), zoom = 1 + width / 1000;
    struct pen pen = {&nothing, width, zoom, MARGIN * zoom, canvas->height + MARGIN * zoom};
    if (!tb_canvas_resize(canvas, width, lay_out(legend, pen), err))
        return false;
    pen.canvas = canvas;
    lay_out(legend, pen);
    return true;
}

json_t *tb_legend_json(const struct tb_legend *legend)
{
    json_t *keys = json_array(), *ramp = NULL;
    for (int i = 0; i < legend->key_count; i++)
        json_array_append_new(keys, json_pack("{s:o, s:s}", "label",
                                              tb_json_string(legend->keys[i].label), "color",
                                              tb_color_text(legend->keys[i].color).text));
    if (legend->has_ramp) {
        json_t *colors = json_array();
        for (int i = 0; i <= TB_RAMP_STEPS; i++)
            json_array_append_new(
                colors,
                json_string(
                    tb_color_text(tb_ramp_color(legend->ramp, (float)i / TB_RAMP_STEPS)).text));
        ramp = json_pack("{s:s, s:s, s:o}", "low", legend->low.text, "high", legend->high.text,
                         "colors", colors);
    }
    return json_pack("{s:o, s:s, s:o, s:o?}", "title", tb_json_string(legend->title.text), "facts",
                     legend->facts.text, "keys", keys, "ramp", ramp);
}
