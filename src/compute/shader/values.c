#include "compute/shader/values.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static void add(struct tb_shader_values *values, const char *name, enum tb_shader_part part,
                bool whole, int count, const double *numbers)
{
    struct tb_shader_value *value = &values->items[values->count++];
    *value = (struct tb_shader_value){.part = part, .whole = whole, .count = count};
    snprintf(value->name, sizeof value->name, "%.*s", (int)sizeof value->name - 1, name);
    for (int i = 0; i < count; i++)
        value->numbers[i] = TB_CLAMP(numbers[i], -FLT_MAX / 2, FLT_MAX / 2);
}

static void add_atlas_number(struct tb_shader_values *values, const char *name, int number)
{
    add(values, name, TB_PART_ATLAS, true, 1, (double[]){number});
}

static bool is_taken(const struct tb_shader_values *values, const char *name)
{
    for (int i = 0; i < values->count; i++)
        if (strcmp(values->items[i].name, name) == 0)
            return true;
    return false;
}

/* No identifier has a '-', and GLSL reserves those with two '_' in a row. */
static struct tb_phrase custom_name(const struct tb_shader_values *values, const char *field)
{
    struct tb_phrase stem = {"tb_custom"};
    while (*(field += strspn(field, "-_"))) {
        int length = (int)strcspn(field, "-_");
        stem = tb_phrase("%s_%.*s", stem.text, length, field);
        field += length;
    }
    struct tb_phrase name = tb_phrase("%s_field", stem.text);
    for (int number = 2; is_taken(values, name.text); number++)
        name = tb_phrase("%s_%d_field", stem.text, number);
    return name;
}

static void add_field(struct tb_shader_values *values, const struct tb_layout *layout, int index)
{
    const char *name = layout->fields[index].name;
    bool custom = index >= TB_FIRST_CUSTOM;
    add(values, (custom ? custom_name(values, name) : tb_phrase("tb_%s_field", name)).text,
        custom ? TB_PART_CUSTOM : TB_PART_ALWAYS, true, 2,
        (double[]){layout->fields[index].offset, layout->fields[index].bits});
}

void tb_shader_values(struct tb_shader_values *values, const struct tb_shader_terrain *terrain)
{
    static const double no_table[8] = {0};
    const struct tb_layout *layout = terrain->layout;
    const double *table = layout->scale_table ? layout->scale_table : no_table;
    bool on_line = layout->fields[TB_SCALE].bits > 0 && !layout->scale_table;
    values->count = 0;
    add(values, "tb_scale_table_low", TB_PART_TABLE, false, 4, table);
    add(values, "tb_scale_table_high", TB_PART_TABLE, false, 4, table + 4);
    for (int i = 0; i < TB_FIRST_CUSTOM; i++)
        add_field(values, layout, i);
    add(values, "tb_scale_line", TB_PART_ALWAYS, false, 2,
        (double[]){on_line ? layout->scale_min : 1, on_line ? layout->scale_step : 0});
    add(values, "tb_height_range", TB_PART_ALWAYS, false, 2,
        (double[]){terrain->height_min, terrain->height_max});
    add(values, "tb_size", TB_PART_ATLAS, true, 2,
        (double[]){terrain->size.width, terrain->size.height});
    add(values, "tb_blocks", TB_PART_ATLAS, true, 2,
        (double[]){terrain->blocks.width, terrain->blocks.height});
    add(values, "tb_scale_is_table", TB_PART_TABLE, true, 1, (double[]){table != no_table});
    add(values, "tb_spacing", TB_PART_ATLAS, false, 1, &terrain->spacing);
    add_atlas_number(values, "tb_block", terrain->block);
    add_atlas_number(values, "tb_gutter", terrain->gutter);
    add_atlas_number(values, "tb_stride", terrain->stride);
    add_atlas_number(values, "tb_page_blocks", terrain->page_blocks);
    add_atlas_number(values, "tb_levels", terrain->levels);
    add_atlas_number(values, "tb_pinned", terrain->pinned);
    add_atlas_number(values, "tb_height_pinned", terrain->height_pinned);
    for (int i = TB_FIRST_CUSTOM; i < layout->field_count; i++)
        add_field(values, layout, i);
}

const char *tb_shader_value_type(const struct tb_shader_value *value)
{
    if (value->whole)
        return value->count == 1 ? "int" : "ivec2";
    return value->count == 1 ? "float" : value->count == 2 ? "vec2" : "vec4";
}

static json_t *number_json(const struct tb_shader_value *value, int index)
{
    return value->whole ? json_integer((json_int_t)value->numbers[index])
                        : json_real(value->numbers[index]);
}

json_t *tb_shader_uniforms(const struct tb_shader_terrain *terrain)
{
    struct tb_shader_values values;
    tb_shader_values(&values, terrain);
    json_t *uniforms = json_object();
    for (int i = 0, offset = 0; i < values.count; offset += 4 * values.items[i++].count) {
        const struct tb_shader_value *value = &values.items[i];
        json_t *numbers = value->count > 1 ? json_array() : number_json(value, 0);
        for (int n = 0; value->count > 1 && n < value->count; n++)
            json_array_append_new(numbers, number_json(value, n));
        json_t *place = value->part == TB_PART_CUSTOM ? NULL : json_integer(offset);
        json_object_set_new(uniforms, value->name,
                            json_pack("{ss so* so}", "type", tb_shader_value_type(value),
                                      "byte_offset", place, "value", numbers));
    }
    return uniforms;
}
