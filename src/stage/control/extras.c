#include "stage/control/extras.h"

bool tb_extras_open(struct tb_extras *extras, struct tb_folder *folder,
                    const struct tb_layout *layout, struct tb_error *err)
{
    const struct tb_field *fields = layout->fields;
    const uint32_t neutral[TB_MAX_FIELDS] = {
        [TB_SCALE] = tb_layout_scale(layout, 1), [TB_NAVIGABLE] = 1};
    *extras = (struct tb_extras){.layout = layout};
    for (int i = TB_ROTATION; i < layout->field_count; i++) {
        struct tb_phrase name = tb_field_map_name(layout, i);
        if (fields[i].bits == 0 || !tb_folder_has(folder, name.text)) {
            extras->fill |= tb_field_put(&fields[i], neutral[i]);
            continue;
        }
        extras->vary = true;
        extras->maps[i] = tb_folder_open_map(folder, name.text, err);
        if (!extras->maps[i])
            return false;
    }
    return true;
}

void tb_extras_close(struct tb_extras *extras)
{
    for (int i = 0; i < TB_MAX_FIELDS; i++)
        tb_map_close(extras->maps[i]);
}

static void add_field(const struct tb_layout *layout, int id, const void *samples, size_t count,
                      uint32_t *words)
{
    const struct tb_field field = layout->fields[id];
    const float *numbers = samples;
    const uint8_t *flags = samples;
    const uint32_t *values = samples;
    for (size_t i = 0; i < count; i++)
        words[i] |=
            tb_field_put(&field, id == TB_ROTATION      ? tb_layout_rotation(layout, numbers[i])
                                 : id == TB_SCALE       ? tb_layout_scale(layout, numbers[i])
                                 : id < TB_FIRST_CUSTOM ? flags[i] != 0
                                                        : TB_MIN(values[i], tb_field_max(&field)));
}

bool tb_extras_read(const struct tb_extras *extras, struct tb_rect rect, uint32_t *words,
                    struct tb_buffer *scratch, struct tb_error *err)
{
    size_t count = tb_area(rect);
    for (size_t i = 0; i < count; i++)
        words[i] = extras->fill;
    for (int id = 0; id < TB_MAX_FIELDS; id++) {
        if (!extras->maps[id])
            continue;
        if (!tb_reserve(scratch, count * sizeof(float), err) ||
            !tb_map_read(extras->maps[id], rect, 0, scratch->data, err))
            return false;
        add_field(extras->layout, id, scratch->data, count, words);
    }
    return true;
}
