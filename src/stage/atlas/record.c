/* An atlas, to and from the manifest. */
#include "stage/atlas/geometry.h"

#include "stage/atlas/samplers.h"

static json_t *maps_json(const struct tb_atlas *atlas)
{
    json_t *maps = json_object();
    for (int i = 0; i < atlas->map_count; i++) {
        const struct tb_atlas_map *map = &atlas->maps[i];
        int safe = tb_atlas_last_safe_level(atlas, map->kind);
        json_object_set_new(
            maps, map->name,
            json_pack("{ss ss si so}",                                              //
                      "format", tb_texel_format_names[map->format],                 //
                      "filter", tb_filter_names[tb_atlas_filter(atlas, map->kind)], //
                      "last_safe_level", safe, "sampler", tb_sampler_json(map->kind, safe)));
    }
    return maps;
}

void tb_atlas_record(const struct tb_atlas *atlas, struct tb_folder *folder)
{
    struct tb_phrase kinds = {""};
    for (int i = 0; i < atlas->map_count; i++)
        if (atlas->maps[i].first_layer == 0)
            kinds = tb_phrase("%s%s%s", kinds.text, i ? "," : "",
                              tb_atlas_kind_names[atlas->maps[i].kind]);
    folder->stages[TB_ATLAS] = json_pack(
        "{si si si ss ss}", "block", atlas->block, "gutter", atlas->gutter, "page", atlas->page,
        "maps", kinds.text, "control_storage", tb_control_storage_names[atlas->control_storage]);
    if (atlas->levels > 1)
        folder->stages[TB_MIPS] = json_pack("{ss}", "filter", tb_filter_names[atlas->filter]);
    folder->atlas =
        json_pack("{si si si si s[ii] s[ii] si si so}",                                //
                  "block", atlas->block,                                               //
                  "gutter", atlas->gutter,                                             //
                  "stride", atlas->stride,                                             //
                  "page_blocks", atlas->page_blocks,                                   //
                  "blocks", atlas->blocks.width, atlas->blocks.height,                 //
                  "pages", atlas->pages.width, atlas->pages.height,                    //
                  "levels", atlas->levels,                                             //
                  "last_safe_level", tb_atlas_last_safe_level(atlas, TB_ATLAS_HEIGHT), //
                  "maps", maps_json(atlas));
    if (atlas->levels > 1)
        json_object_set_new(folder->atlas, "flag_share", json_real(0.75));
}

bool tb_atlas_flags_may_grow(const json_t *record, const struct tb_folder *folder)
{
    return json_integer_value(json_object_get(record, "levels")) > 1 &&
           !json_object_get(record, "flag_share") &&
           (tb_folder_has(folder, "holes.tif") || tb_folder_has(folder, "navigable.tif"));
}

bool tb_atlas_of(struct tb_atlas *atlas, const struct tb_folder *folder, struct tb_error *err)
{
    if (!tb_folder_require(folder, TB_ATLAS, err))
        return false;
    struct tb_atlas_options options;
    const char *storage, *filter;
    json_t *mips = folder->stages[TB_MIPS];
    bool ok = json_unpack(folder->stages[TB_ATLAS], "{si si si ss ss}", "block", &options.block,
                          "gutter", &options.gutter, "page", &options.page, "maps", &options.maps,
                          "control_storage", &storage) == 0 &&
              (options.control_storage = tb_name_index(tb_control_storage_names, storage)) >= 0 &&
              tb_atlas_plan(atlas, folder, &options, err);
    if (ok && mips)
        ok = json_unpack(mips, "{ss}", "filter", &filter) == 0 &&
             tb_name_index(tb_filter_names, filter) >= 0 &&
             tb_atlas_plan_mips(atlas, tb_name_index(tb_filter_names, filter), err);
    return ok ||
           tb_fail(
               err, TB_BAD_INPUT,
               "%s/terrain.json: the atlas's options are not valid; run `terrabake atlas` again",
               folder->files.folder.text);
}
