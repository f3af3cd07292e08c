/* color.h: the colours of previews: one for each layer, and ramps for quantities. */
#ifndef TB_PREVIEW_COLOR_H
#define TB_PREVIEW_COLOR_H

#include "store/folder.h"

struct tb_color {
    float r, g, b; /* sRGB, from 0 to 255 */
};

static inline struct tb_color tb_color(uint32_t hex)
{
    return (struct tb_color){(float)(hex >> 16 & 255), (float)(hex >> 8 & 255), (float)(hex & 255)};
}

/* sum + color * weight */
static inline struct tb_color tb_color_add(struct tb_color sum, struct tb_color color, float weight)
{
    return (struct tb_color){sum.r + color.r * weight, sum.g + color.g * weight,
                             sum.b + color.b * weight};
}

static inline struct tb_color tb_color_scale(struct tb_color color, float factor)
{
    return (struct tb_color){color.r * factor, color.g * factor, color.b * factor};
}

static inline struct tb_color tb_color_mix(struct tb_color a, struct tb_color b, float share)
{
    return tb_color_add(tb_color_scale(a, 1 - share), b, share);
}

static inline uint8_t tb_color_byte(float channel)
{
    return (uint8_t)TB_CLAMP(channel + 0.5F, 0, 255);
}

struct tb_phrase tb_color_text(struct tb_color color); /* "#rrggbb" */

/* A colour for every index that a word can hold; those that name no layer are magenta. */
struct tb_palette {
    struct tb_color colors[256];
};

/* Layers named like grass or snow look like it; the rest get colours that are easy to tell apart.
 * `choices` overrides them, each as LAYER=RRGGBB. */
bool tb_palette_choose(struct tb_palette *palette, const struct tb_terrain *terrain,
                       struct tb_list choices, struct tb_error *err);

/* The layer with this name, or failing that this number. */
bool tb_find_layer(const struct tb_terrain *terrain, const char *name, const char *option,
                   int *layer, struct tb_error *err);

enum tb_ramp { TB_RAMP_GREY, TB_RAMP_LAND, TB_RAMP_HEAT, TB_RAMP_WHEEL };
enum { TB_RAMP_STEPS = 6 }; /* a ramp is linear between this many + 1 even stops */

struct tb_color tb_ramp_color(enum tb_ramp ramp, float share);

#endif
