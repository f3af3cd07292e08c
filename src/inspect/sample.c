/* Spelling out one sample of a terrain. */
#include "base/json.h"
#include "inspect/info.h"
#include "stage/atlas/geometry.h"
#include "stage/control/packing.h"

/* `values` takes a sample of each band. */
static bool read_sample(struct tb_folder *folder, const char *name, int x, int y, void *values,
                        struct tb_error *err)
{
    struct tb_node *map = tb_folder_open_map(folder, name, err);
    bool ok = map;
    for (int band = 0; ok && band < map->shape.bands; band++)
        ok = tb_read(map, (struct tb_rect){x, y, 1, 1}, band,
                     (uint8_t *)values + band * tb_cell_size(map->shape.cell), err);
    tb_node_close(map);
    return ok;
}

static struct tb_phrase meaning(const struct tb_terrain *terrain, const struct tb_texel *texel,
                                int field, uint32_t value)
{
    switch (field) {
    case TB_BASE:
    case TB_OVERLAY:
        return tb_phrase("%s", value < (uint32_t)terrain->layer_count ? terrain->layer_names[value]
                                                                      : "no such layer");
    case TB_BLEND:
        return tb_phrase("%.1f%% overlay", 100 * texel->blend);
    case TB_ROTATION:
        return tb_phrase("%.6g degrees", 360 * texel->turns);
    case TB_SCALE:
        return tb_phrase("times %.4g", texel->scale);
    case TB_HOLE:
    case TB_NAVIGABLE:
        return tb_phrase("%s", value ? "yes" : "no");
    default:
        return (struct tb_phrase){""};
    }
}

static bool describe_word(struct tb_folder *folder, int x, int y, json_t *sample,
                          struct tb_error *err)
{
    struct tb_packing packing;
    uint32_t word = 0;
    if (!tb_packing_of(&packing, folder, err) ||
        !read_sample(folder, "control.tif", x, y, &word, err))
        return false;
    struct tb_texel texel = tb_layout_unpack(&packing.layout, word);
    json_t *fields = json_object();
    tb_say(folder->files.run, "Word     0x%08X", word);
    for (int i = 0; i < packing.layout.field_count; i++) {
        const struct tb_field *field = &packing.layout.fields[i];
        uint32_t value = tb_field_get(field, word);
        if (field->bits == 0)
            continue;
        json_object_set_new(fields, field->name, json_integer(value));
        tb_say(folder->files.run, "  %-10s bits %2d-%-2d %5u  %s", field->name, field->offset,
               field->offset + field->bits - 1, value,
               meaning(&folder->terrain, &texel, i, value).text);
    }
    json_object_set_new(sample, "word", json_integer(word));
    json_object_set_new(sample, "fields", fields);
    return true;
}

static bool describe_texel(struct tb_folder *folder, int x, int y, json_t *sample,
                           struct tb_error *err)
{
    struct tb_atlas atlas;
    if (!tb_atlas_of(&atlas, folder, err))
        return false;
    int at[] = {x, y}, counts[] = {atlas.blocks.width, atlas.blocks.height}, block[2], page[2],
        texel[2];
    for (int axis = 0; axis < 2; axis++) {
        block[axis] = TB_MIN(at[axis] / atlas.stride, counts[axis] - 1);
        page[axis] = block[axis] / atlas.page_blocks;
        texel[axis] = block[axis] % atlas.page_blocks * atlas.block + at[axis] -
                      block[axis] * atlas.stride + atlas.gutter;
    }
    tb_say(folder->files.run, "Atlas    block %d,%d; texel %d,%d of page %d,%d", block[0], block[1],
           texel[0], texel[1], page[0], page[1]);
    json_object_set_new(sample, "atlas",
                        json_pack("{s[ii] s[ii] s[ii]}", "block", block[0], block[1], "page",
                                  page[0], page[1], "texel", texel[0], texel[1]));
    return true;
}

bool tb_describe_sample(struct tb_folder *folder, int x, int y, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_run *run = folder->files.run;
    float height = 0;
    uint8_t weights[TB_MAX_LAYERS] = {0};
    if (!read_sample(folder, "height.tif", x, y, &height, err) ||
        !read_sample(folder, "weights.tif", x, y, weights, err))
        return false;
    tb_say(run, "Sample   %d,%d: %.7g m high", x, y, height);
    json_t *shares = json_array();
    for (int layer = 0, told = 0; layer < terrain->layer_count; layer++) {
        json_array_append_new(shares, json_integer(weights[layer]));
        if (weights[layer] > 0)
            tb_say(run, "%-8s %3d of layer %d, %s", told++ ? "" : "Weights", weights[layer], layer,
                   terrain->layer_names[layer]);
    }
    json_t *sample =
        json_pack("{s[ii] so? so}", "at", x, y, "height", json_real(height), "weights", shares);
    tb_result(run, "sample", sample);
    return (!folder->stages[TB_PACK] || describe_word(folder, x, y, sample, err)) &&
           (!folder->stages[TB_ATLAS] || describe_texel(folder, x, y, sample, err));
}
