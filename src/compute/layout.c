/* The arithmetic of a layout's fields. */
#include "compute/layout.h"

#include "base/grid.h"

#include <math.h>

const char *const tb_order_names[] = {"strongest", "layer", NULL};

int tb_layout_bits(const struct tb_layout *layout)
{
    int sum = 0;
    for (int i = 0; i < layout->field_count; i++)
        sum += layout->fields[i].bits;
    return sum;
}

uint32_t tb_layout_rotation(const struct tb_layout *layout, double turns)
{
    const struct tb_field *field = &layout->fields[TB_ROTATION];
    if (field->bits == 0 || !isfinite(turns))
        return 0;
    double steps = rint((turns - floor(turns)) * (tb_field_max(field) + 1.0));
    return (uint32_t)steps & tb_field_max(field);
}

uint32_t tb_layout_scale(const struct tb_layout *layout, double multiplier)
{
    const double *table = layout->scale_table;
    uint32_t highest = tb_field_max(&layout->fields[TB_SCALE]), nearest = 0;
    if (table) {
        for (uint32_t i = 1; i <= highest; i++)
            if (fabs(table[i] - multiplier) < fabs(table[nearest] - multiplier))
                nearest = i;
        return nearest;
    }
    if (layout->scale_step == 0)
        return 0;
    double steps = rint((multiplier - layout->scale_min) / layout->scale_step);
    return steps > 0 ? (uint32_t)TB_MIN(steps, highest) : 0;
}

struct tb_texel tb_layout_unpack(const struct tb_layout *layout, uint32_t word)
{
    const struct tb_field *fields = layout->fields;
    uint32_t scale = tb_field_get(&fields[TB_SCALE], word);
    return (struct tb_texel){
        .base = (int)tb_field_get(&fields[TB_BASE], word),
        .overlay = (int)tb_field_get(&fields[TB_OVERLAY], word),
        .blend = tb_field_get(&fields[TB_BLEND], word) / fmax(tb_field_max(&fields[TB_BLEND]), 1),
        .turns = ldexp(tb_field_get(&fields[TB_ROTATION], word), -fields[TB_ROTATION].bits),
        .scale = fields[TB_SCALE].bits == 0 ? 1
                 : layout->scale_table      ? layout->scale_table[scale]
                                            : layout->scale_min + scale * layout->scale_step,
        .hole = tb_field_get(&fields[TB_HOLE], word),
        .navigable =
            !tb_field_put(&fields[TB_NAVIGABLE], 1) || tb_field_get(&fields[TB_NAVIGABLE], word),
    };
}
