/* strokes.h: rules, compiled for the paint kernel. */
#ifndef TB_STROKES_H
#define TB_STROKES_H

#include "kernels/paint_texel.h"
#include "ops/rules/rules.h"

/* Seeds of their own, so that no two uses of noise are alike. */
enum tb_noise_stream { TB_SHIFT_STREAM, TB_CONDITION_STREAM, TB_ROTATION_STREAM, TB_SCALE_STREAM };

struct tb_strokes {
    struct tb_buffer list; /* of struct tb_paint_stroke; free it, even after a failure */
    size_t size;           /* in bytes */
    int registers;
};

/* The kernel's masks are those that are not given layers. Its fields are the flow, in samples, and
 * the sediment, each only if it is used. */
bool tb_rules_compile(const struct tb_rules *rules, const struct tb_rules_place *place,
                      struct tb_strokes *strokes, struct tb_error *err);

#endif
