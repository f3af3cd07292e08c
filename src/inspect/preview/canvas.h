/* canvas.h: an RGB picture in memory, and the little drawing that a legend takes. */
#ifndef TB_PREVIEW_CANVAS_H
#define TB_PREVIEW_CANVAS_H

#include "inspect/preview/color.h"

enum { TB_BACKDROP = 0x161b22, TB_TEXT_HEIGHT = 12 };

struct tb_canvas {
    int width, height;
    uint8_t *pixels; /* release with free */
};

/* Starts from {0}. Keeps what was drawn at the top left; the rest is backdrop. */
bool tb_canvas_resize(struct tb_canvas *canvas, int width, int height, struct tb_error *err);

static inline void tb_canvas_set(struct tb_canvas *canvas, int x, int y, struct tb_color color)
{
    uint8_t *pixel = canvas->pixels + 3 * ((size_t)y * canvas->width + x);
    pixel[0] = tb_color_byte(color.r);
    pixel[1] = tb_color_byte(color.g);
    pixel[2] = tb_color_byte(color.b);
}

static inline struct tb_color tb_canvas_get(const struct tb_canvas *canvas, int x, int y)
{
    const uint8_t *pixel = canvas->pixels + 3 * ((size_t)y * canvas->width + x);
    return (struct tb_color){pixel[0], pixel[1], pixel[2]};
}

/* Whatever falls outside the canvas is left out. */
void tb_canvas_fill(struct tb_canvas *canvas, struct tb_rect rect, struct tb_color color,
                    float opacity);

/* The font is ASCII; any other character is drawn as '?'. */
void tb_canvas_text(struct tb_canvas *canvas, int x, int y, int zoom, const char *text,
                    struct tb_color color);
int tb_text_width(const char *text, int zoom);

#endif
