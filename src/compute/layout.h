/* layout.h: where each field lies in a control word. Kernels and generated shaders are both told
 * this one description; neither knows an offset. */
#ifndef TB_LAYOUT_H
#define TB_LAYOUT_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

enum tb_field_id {
    TB_BASE,
    TB_OVERLAY,
    TB_BLEND,
    TB_ROTATION,
    TB_SCALE,
    TB_HOLE,
    TB_NAVIGABLE,
    TB_FIRST_CUSTOM,
    TB_MAX_FIELDS = TB_FIRST_CUSTOM + 32,
};

enum tb_order { TB_ORDER_STRONGEST, TB_ORDER_LAYER };
extern const char *const tb_order_names[];
extern const char *const tb_layout_presets[];

struct tb_field {
    char name[64];    /* ASCII letters, digits, '_' and '-' */
    int offset, bits; /* 0 bits: absent. Under --allow-overflow it may reach past bit 31 */
};

struct tb_layout {
    const char *name; /* a preset's, or "custom" */
    struct tb_field fields[TB_MAX_FIELDS];
    int field_count;
    double scale_min, scale_step;
    const double *scale_table; /* instead of those two: a multiplier for each value of the field */
    enum tb_order default_order;
    bool avoid_nan; /* no word may be a NaN or an infinity when seen as a float */
};

/* `source` is a preset's name, a JSON file, or JSON text. */
bool tb_layout_load(struct tb_layout *layout, const char *source, bool allow_overflow,
                    struct tb_error *err);

/* As a manifest holds it. `where` names the manifest in messages. */
json_t *tb_layout_json(const struct tb_layout *layout);
bool tb_layout_from_json(struct tb_layout *layout, json_t *record, const char *where,
                         struct tb_error *err);

/* The bits that the fields ask for; more than 32 only under --allow-overflow. */
int tb_layout_bits(const struct tb_layout *layout);

static inline uint32_t tb_field_max(const struct tb_field *field)
{
    return (uint32_t)((UINT64_C(1) << field->bits) - 1);
}

/* A value in its place in the word, less whatever lies past bit 31. */
static inline uint32_t tb_field_put(const struct tb_field *field, uint32_t value)
{
    return field->offset < 32 ? (value & tb_field_max(field)) << field->offset : 0;
}

static inline uint32_t tb_field_get(const struct tb_field *field, uint32_t word)
{
    return field->offset < 32 ? word >> field->offset & tb_field_max(field) : 0;
}

/* The field's value for an angle in turns, and for a multiplier. */
uint32_t tb_layout_rotation(const struct tb_layout *layout, double turns);
uint32_t tb_layout_scale(const struct tb_layout *layout, double multiplier);

/* A word as a shader sees it. An absent field has its neutral value. */
struct tb_texel {
    int base, overlay;
    double blend; /* the overlay's share, 0 to 1 */
    double turns, scale;
    bool hole, navigable;
};

struct tb_texel tb_layout_unpack(const struct tb_layout *layout, uint32_t word);

#endif
