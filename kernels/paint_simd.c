/* Each stroke goes over a strip of rows, which is short so that its registers stay in cache. */
#include "kernels/kernels.h"
#include "kernels/noise.h"
#include "kernels/paint_texel.h"

enum { STRIP_TEXELS = 4096 };

static void add_octave(TB_ARENA, struct tb_paint_stroke stroke, int top, int height)
{
    struct tb_noise noise = {tb_wide(stroke.seed[0], stroke.seed[1]),
                             tb_wide(stroke.pace[0], stroke.pace[1]), (uint32_t)stroke.source,
                             (uint32_t)stroke.other};
    int slot = 0;
    tb_noise_add(&noise, stroke.a, (int64_t)tb_wide(step.paint.x[0], step.paint.x[1]),
                 (int64_t)tb_wide(step.paint.y[0], step.paint.y[1]) + top, (int)step.side, height,
                 &TB_REGISTER(stroke.target));
}

static void apply(uint8_t *arena, const struct tb_step *given, int index, int top, int height)
{
    const struct tb_step step = *given;
    const struct tb_paint_stroke stroke = tb_stroke_of(TB_IN, index);
    int width = (int)step.side;
#define APPLY(in, kind, x, y) tb_apply_stroke(TB_IN, kind, stroke, x, top + (y), (y)*width + (x))
#define STROKE(name) TB_CASE_OF_PASS(APPLY, TB_STROKE_##name)
    switch (stroke.kind) {
        STROKE(FILL)
        STROKE(HEIGHT)
        STROKE(FIELD)
        STROKE(GRADIENT)
        STROKE(SLOPE)
        STROKE(ASPECT)
        STROKE(CURVATURE)
        STROKE(WETNESS)
        STROKE(EVEN_OUT)
        STROKE(SHIFT)
        STROKE(TURN)
        STROKE(EDGE)
        STROKE(MASK)
        STROKE(FADE)
        STROKE(LAY)
        STROKE(GIVEN)
        STROKE(FINISH)
    default:
        add_octave(TB_IN, stroke, top, height);
    }
}

void TB_SIMD(tb_paint)(uint8_t *arena, const struct tb_step *given)
{
    struct tb_step step = *given;
    int width = (int)step.side, height = (int)step.texels / width;
    int rows = tb_least(tb_most(STRIP_TEXELS / width, 1), height);
    step.paint.register_words =
        tb_least(rows * width + (int)TB_PLANE_ALIGN, step.paint.register_words);
    for (int top = 0; top < height; top += rows)
        for (int i = 0; i < step.paint.stroke_count; i++)
            apply(arena, &step, i, top, tb_least(rows, height - top));
}
