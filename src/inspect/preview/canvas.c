#include "inspect/preview/canvas.h"

#include "format/stb.h"

#include <stdlib.h>
#include <string.h>

#include TB_STB_EASY_FONT

bool tb_canvas_resize(struct tb_canvas *canvas, int width, int height, struct tb_error *err)
{
    struct tb_canvas resized = {width, height, tb_alloc((size_t)width * height, 3, err)};
    if (!resized.pixels)
        return false;
    tb_canvas_fill(&resized, (struct tb_rect){0, 0, width, height}, tb_color(TB_BACKDROP), 1);
    for (size_t y = 0; y < (size_t)TB_MIN(height, canvas->height); y++)
        memcpy(resized.pixels + 3 * y * width, canvas->pixels + 3 * y * canvas->width,
               3 * (size_t)TB_MIN(width, canvas->width));
    free(canvas->pixels);
    *canvas = resized;
    return true;
}

void tb_canvas_fill(struct tb_canvas *canvas, struct tb_rect rect, struct tb_color color,
                    float opacity)
{
    rect = tb_rect_meet(rect, (struct tb_rect){0, 0, canvas->width, canvas->height});
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            tb_canvas_set(canvas, x, y, tb_color_mix(tb_canvas_get(canvas, x, y), color, opacity));
}

static struct tb_phrase printable(const char *text)
{
    struct tb_phrase plain = {""};
    for (size_t length = 0; *text && length + 1 < sizeof plain.text; text++)
        if ((*text & 0xc0) != 0x80) /* one mark for a character of several bytes */
            plain.text[length++] = *text >= ' ' && *text <= '~' ? *text : '?';
    return plain;
}

int tb_text_width(const char *text, int zoom)
{
    struct tb_phrase plain = printable(text);
    return stb_easy_font_width(plain.text) * zoom;
}

void tb_canvas_text(struct tb_canvas *canvas, int x, int y, int zoom, const char *text,
                    struct tb_color color)
{
    struct tb_phrase plain = printable(text);
    for (const char *at = plain.text; *at; at++) {
        char letter[2] = {*at};
        float quads[32][4][4]; /* corners of x, y, z and a colour */
        int count = stb_easy_font_print(0, 0, letter, NULL, quads, sizeof quads);
        for (int i = 0; i < count; i++) {
            const float *from = quads[i][0], *to = quads[i][2];
            struct tb_rect stroke = {x + zoom * (int)from[0], y + zoom * (int)from[1],
                                     zoom * (int)(to[0] - from[0]), zoom * (int)(to[1] - from[1])};
            tb_canvas_fill(canvas, stroke, color, 1);
        }
        x += stb_easy_font_width(letter) * zoom;
    }
}
