/* paint: heights, to weights by rule. The rules come as a list of strokes, each a little arithmetic
 * on registers, which are planes of floats in `aside`. `from` has `halo` more heights on each side.
 */
#ifndef TB_PAINT_TEXEL_H
#define TB_PAINT_TEXEL_H

#include "measures.h"
#include "noise_texel.h"

/* `target` is a register, and so are `source` and `other` unless they are described. */
struct tb_paint_stroke {
    int32_t kind, target, source, other;
    float a, b;
    uint32_t seed[2], pace[2];
};

#define TB_STROKE_FILL 0 /* with a */
#define TB_STROKE_HEIGHT 1
#define TB_STROKE_FIELD 2     /* the plane `source` of the fields, times a */
#define TB_STROKE_GRADIENT 3  /* east, and south in the next; `other` samples away, times a */
#define TB_STROKE_SLOPE 4     /* of a gradient; and its northness, in `other` */
#define TB_STROKE_ASPECT 5    /* of a gradient */
#define TB_STROKE_CURVATURE 6 /* `other` samples away times a, and `source` aslant times b */
#define TB_STROKE_WETNESS 7   /* of a flow, with the gradient `other` and the spacing a */
#define TB_STROKE_OCTAVE 8    /* adds noise times a, from a lattice shifted by source and other */
#define TB_STROKE_EVEN_OUT 9
#define TB_STROKE_SHIFT 10 /* source + a (other - b) */
#define TB_STROKE_TURN 11  /* of a bearing from a */
#define TB_STROKE_EDGE 12  /* times a smooth step that is half way at a and rises over 1 / b */
#define TB_STROKE_MASK                                                                            \
    13                     /* times the plane `source` of the masks, or if `other` of the weights \
                            */
#define TB_STROKE_FADE 14  /* times a, once inverted if `other` */
#define TB_STROKE_LAY 15   /* takes the cover `source` of what is still bare in `other` */
#define TB_STROKE_GIVEN 16 /* adds the plane `source` of the weights, where `other` is bare */
#define TB_STROKE_FINISH \
    17 /* adds to a total, and writes the 255ths that it gained to plane `other` */

TB_SHARED TB_STRUCT(tb_paint_stroke) tb_stroke_of(TB_ARENA, int index)
{
    int at = TB_WORD(step.paint.strokes) + 10 * index;
    TB_STRUCT(tb_paint_stroke)
    stroke = {TB_INT_AT(at),
              TB_INT_AT(at + 1),
              TB_INT_AT(at + 2),
              TB_INT_AT(at + 3),
              TB_FLOAT_AT(at + 4),
              TB_FLOAT_AT(at + 5),
              {TB_AS(uint32_t, TB_INT_AT(at + 6)), TB_AS(uint32_t, TB_INT_AT(at + 7))},
              {TB_AS(uint32_t, TB_INT_AT(at + 8)), TB_AS(uint32_t, TB_INT_AT(at + 9))}};
    return stroke;
}

/* The mean angle in degrees at which the ground falls to eight points round a height. */
TB_SHARED float tb_curvature_at(TB_ARENA, TB_STRUCT(tb_paint_stroke) stroke, int at)
{
    int pitch = TB_AS(int, step.pitch), across = stroke.other, down = across * pitch;
    int right = stroke.source * (pitch + 1), left = stroke.source * (pitch - 1);
    float own = TB_FLOAT_AT(at);
    TB_REAL straight = (own - TB_FLOAT_AT(at - across)) + (own - TB_FLOAT_AT(at + across)) +
                       (own - TB_FLOAT_AT(at - down)) + (own - TB_FLOAT_AT(at + down));
    TB_REAL slanted = (own - TB_FLOAT_AT(at - right)) + (own - TB_FLOAT_AT(at + right)) +
                      (own - TB_FLOAT_AT(at - left)) + (own - TB_FLOAT_AT(at + left));
    TB_REAL fall = straight * stroke.a + slanted * stroke.b;
    float degrees = tb_angle(fabsf(fall), 1);
    return fall < 0 ? -degrees : degrees;
}

TB_SHARED float tb_octave_at(TB_ARENA, TB_STRUCT(tb_paint_stroke) stroke, int x, int y)
{
    uint64_t pace = tb_wide(stroke.pace[0], stroke.pace[1]);
    uint64_t east = tb_wide(step.paint.x[0], step.paint.x[1]) + TB_AS(uint64_t, x);
    uint64_t south = tb_wide(step.paint.y[0], step.paint.y[1]) + TB_AS(uint64_t, y);
    return tb_noise_at(tb_wide(stroke.seed[0], stroke.seed[1]),
                       east * pace + TB_AS(uint32_t, stroke.source),
                       south * pace + TB_AS(uint32_t, stroke.other));
}

/* Spreads noise whose standard deviation is 1 nearly evenly from 0 to 1. */
TB_SHARED TB_REAL tb_evened_out(float noise)
{
    float t = tb_clamp(noise * 0.48F, -1, 1); /* a cubic that is close to the normal distribution */
    return 0.5F + t * (0.75F - 0.25F * t * t);
}

/* From 0 to 180. */
TB_SHARED TB_REAL tb_turn_between(float bearing, float centre)
{
    float turn = tb_clamp(fabsf(bearing - centre), 0, 1e6F);
    return 180 - fabsf(turn - 360 * TB_AS(float, TB_AS(int, turn * 0.0027777778F)) - 180);
}

TB_SHARED int tb_in_255ths(float share)
{
    TB_REAL raised = share * 255 + 0.5F;
    return TB_AS(int, raised);
}

#define TB_REGISTER_WORD(number) (TB_WORD(step.aside) + (number)*step.paint.register_words + slot)
#define TB_REGISTER(number) TB_FLOAT_AT(TB_REGISTER_WORD(number))
#define TB_SET_REGISTER(number, value) TB_SET_FLOAT(TB_REGISTER_WORD(number), value)
#define TB_PLANE_BYTE(planes, plane) \
    (TB_AS(int, planes) + (plane)*TB_AS(int, step.to_stride) + texel)

/* `slot` is the texel's place in a register. */
TB_SHARED void tb_apply_stroke(TB_ARENA, int kind, TB_STRUCT(tb_paint_stroke) stroke, int x, int y,
                               int slot)
{
    int pitch = TB_AS(int, step.pitch), texel = y * TB_AS(int, step.side) + x;
    int height = TB_WORD(step.from) + (y + step.paint.halo) * pitch + x + step.paint.halo;
    int target = stroke.target, source = stroke.source, other = stroke.other;
    TB_REAL value = stroke.a;
    if (kind == TB_STROKE_HEIGHT) {
        value = TB_FLOAT_AT(height);
    } else if (kind == TB_STROKE_FIELD) {
        value = TB_FLOAT_AT(TB_WORD(step.paint.fields) + source * step.paint.field_words + texel) *
                stroke.a;
    } else if (kind == TB_STROKE_GRADIENT) {
        TB_REAL south =
            (TB_FLOAT_AT(height + other * pitch) - TB_FLOAT_AT(height - other * pitch)) * stroke.a;
        TB_SET_REGISTER(target + 1, south);
        value = (TB_FLOAT_AT(height + other) - TB_FLOAT_AT(height - other)) * stroke.a;
    } else if (kind == TB_STROKE_SLOPE) {
        float rise = tb_rise_of(TB_REGISTER(source), TB_REGISTER(source + 1));
        TB_SET_REGISTER(other, tb_northness(TB_REGISTER(source + 1), rise));
        value = tb_angle(rise, 1);
    } else if (kind == TB_STROKE_ASPECT) {
        value = tb_aspect(TB_REGISTER(source), TB_REGISTER(source + 1));
    } else if (kind == TB_STROKE_CURVATURE) {
        value = tb_curvature_at(TB_IN, stroke, height);
    } else if (kind == TB_STROKE_WETNESS) {
        value = tb_wetness_at(TB_REGISTER(source), stroke.a, TB_REGISTER(other),
                              TB_REGISTER(other + 1));
    } else if (kind == TB_STROKE_OCTAVE) {
        value = TB_REGISTER(target) + stroke.a * tb_octave_at(TB_IN, stroke, x, y);
    } else if (kind == TB_STROKE_EVEN_OUT) {
        value = tb_evened_out(TB_REGISTER(target));
    } else if (kind == TB_STROKE_SHIFT) {
        value = TB_REGISTER(source) + stroke.a * (TB_REGISTER(other) - stroke.b);
    } else if (kind == TB_STROKE_TURN) {
        value = tb_turn_between(TB_REGISTER(source), stroke.a);
    } else if (kind == TB_STROKE_EDGE) {
        float t = tb_clamp((TB_REGISTER(source) - stroke.a) * stroke.b + 0.5F, 0, 1);
        value = TB_REGISTER(target) * (t * t * (3 - 2 * t));
    } else if (kind == TB_STROKE_MASK) {
        int mask =
            TB_BYTE_AT(TB_PLANE_BYTE(other != 0 ? step.paint.weights : step.paint.masks, source));
        value = TB_REGISTER(target) * tb_divide(TB_AS(float, mask), 255);
    } else if (kind == TB_STROKE_FADE) {
        value = stroke.a * (other != 0 ? 1 - TB_REGISTER(target) : TB_REGISTER(target));
    } else if (kind == TB_STROKE_LAY) {
        TB_REAL taken = TB_REGISTER(other) * TB_REGISTER(source), left = TB_REGISTER(other) - taken;
        TB_SET_REGISTER(other, left);
        value = TB_REGISTER(target) + taken;
    } else if (kind == TB_STROKE_GIVEN) {
        float weight = TB_AS(float, TB_BYTE_AT(TB_PLANE_BYTE(step.paint.weights, source)));
        value = TB_REGISTER(target) + TB_REGISTER(other) * weight * 0.003921569F; /* 1 / 255 */
    } else if (kind == TB_STROKE_FINISH) {
        value = TB_REGISTER(target) + TB_REGISTER(source);
        TB_SET_BYTE(TB_PLANE_BYTE(step.to, other),
                    tb_in_255ths(value) - tb_in_255ths(TB_REGISTER(target)));
    }
    TB_SET_REGISTER(target, value);
}

TB_SHARED void tb_paint_texel(TB_ARENA, int x, int y)
{
    for (int i = 0; i < step.paint.stroke_count; i++) {
        TB_STRUCT(tb_paint_stroke) stroke = tb_stroke_of(TB_IN, i);
        tb_apply_stroke(TB_IN, stroke.kind, stroke, x, y, y * TB_AS(int, step.side) + x);
    }
}

#endif
