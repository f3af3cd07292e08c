#include "stage/control/control.h"

#include <stdlib.h>
#include <string.h>

static void disconnect(const struct tb_control *control)
{
    tb_node_close(control->words);
    tb_node_close(control->fields);
    tb_node_close(control->pairs);
}

static bool connect_pairs(struct tb_control *control, struct tb_node *pairs, struct tb_error *err)
{
    struct tb_node *maps[TB_MAX_FIELDS];
    int ids[TB_MAX_FIELDS], count = 0;
    for (int id = 0; id < TB_MAX_FIELDS; id++)
        if (control->maps[id]) {
            ids[count] = id;
            maps[count++] = tb_share(control->maps[id]);
        }
    disconnect(control);
    control->pairs = pairs;
    control->fields = count ? tb_quantise_fields((struct tb_inputs){maps, count}, ids,
                                                 control->rule.layout, control->rule.fill, err)
                            : NULL;
    struct tb_node *inputs[] = {tb_share(pairs), tb_share(control->fields)};
    control->words = tb_pack_words((struct tb_inputs){inputs, count ? 2 : 1}, &control->rule,
                                   control->device, err);
    return control->words;
}

bool tb_control_derive(struct tb_control *control, bool judged, struct tb_error *err)
{
    control->choosing.judged = judged;
    return connect_pairs(
        control,
        tb_derive_pairs(tb_share(control->weights), control->choosing, control->device, err), err);
}

static bool open_fields(struct tb_control *control, struct tb_folder *folder, struct tb_error *err)
{
    const struct tb_layout *layout = control->rule.layout;
    const uint32_t neutral[TB_MAX_FIELDS] = {
        [TB_SCALE] = tb_layout_scale(layout, 1), [TB_NAVIGABLE] = 1};
    for (int i = TB_ROTATION; i < layout->field_count; i++) {
        struct tb_phrase name = tb_field_map_name(layout, i);
        if (layout->fields[i].bits == 0 || !tb_folder_has(folder, name.text))
            control->rule.fill |= tb_field_put(&layout->fields[i], neutral[i]);
        else if (!(control->maps[i] = tb_folder_open_map(folder, name.text, err)))
            return false;
    }
    return true;
}

struct tb_control *tb_control_open(struct tb_folder *folder, struct tb_device *device,
                                   const struct tb_packing *packing, struct tb_error *err)
{
    struct tb_control *control = tb_alloc(1, sizeof *control, err);
    if (!control)
        return NULL;
    *control = (struct tb_control){
        device,
        *packing,
        {&control->packing.layout, packing->order, folder->terrain.layer_count, 0},
        .choosing = {packing->select, .odd = tb_folder_margin_is_odd(folder, "weights.tif")},
    };
    const char *derived = json_string_value(json_object_get(folder->stages[TB_DERIVE], "select"));
    bool has_pairs = tb_folder_has(folder, "pairs.tif") && derived &&
                     strcmp(derived, tb_select_names[packing->select]) == 0;
    if (open_fields(control, folder, err) &&
        (control->weights = tb_folder_open_map(folder, "weights.tif", err)) &&
        (has_pairs ? connect_pairs(control, tb_folder_open_map(folder, "pairs.tif", err), err)
                   : tb_control_derive(control, false, err)))
        return control;
    tb_control_close(control);
    return NULL;
}

void tb_control_close(struct tb_control *control)
{
    if (!control)
        return;
    disconnect(control);
    tb_node_close(control->weights);
    for (int i = 0; i < TB_MAX_FIELDS; i++)
        tb_node_close(control->maps[i]);
    free(control);
}
