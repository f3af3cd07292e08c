#include "export/key.h"

#include "base/hash.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

static const char grid_name[] = "the grid, height range or layer list";

/* pairs.tif is no target's input: `build` may leave it out, and must still give the same bytes. */
static bool is_input(const char *name, enum tb_stage needs)
{
    if (strncmp(name, "atlas/", 6) == 0)
        return needs >= TB_ATLAS;
    return strcmp(name, "control.tif") == 0 ? needs >= TB_PACK : strcmp(name, "pairs.tif") != 0;
}

static json_t *hash_of(const json_t *value)
{
    return json_string(tb_hash_text(tb_hash_json(value)).text);
}

/* The manifest, less the stages that cannot have a bearing on this export. */
static json_t *terrain_hash(const struct tb_export *export, const struct tb_folder *folder)
{
    enum tb_stage needs = tb_export_needs(export);
    int last = needs >= TB_ATLAS ? TB_MIPS : export->target->packs ? TB_PACK : (int)needs;
    json_t *manifest = tb_folder_manifest(folder);
    for (int stage = 0; stage < TB_STAGE_COUNT; stage++)
        if (stage == TB_IMPORT || stage > last)
            json_object_del(json_object_get(manifest, "stages"), tb_stage_names[stage]);
    if (needs < TB_ATLAS)
        json_object_del(manifest, "atlas");
    /* Where imported Terrain3D regions lay is the one part of import's record that exports read. */
    json_object_set(manifest, "regions", json_object_get(folder->stages[TB_IMPORT], "regions"));
    json_t *hash = hash_of(manifest);
    json_decref(manifest);
    return hash;
}

/* What the maps' samples mean, whichever stages have run. */
static json_t *grid_hash(const struct tb_folder *folder)
{
    static const char *const parts[] = {"size", "spacing", "height_range", "layers",
                                        "georeference"};
    json_t *manifest = tb_folder_manifest(folder), *grid = json_array();
    for (size_t i = 0; i < TB_COUNT(parts); i++)
        json_array_append(grid, json_object_get(manifest, parts[i]));
    json_t *hash = hash_of(grid);
    json_decref(grid);
    json_decref(manifest);
    return hash;
}

static json_t *sources_key(const struct tb_folder *folder, enum tb_stage needs)
{
    json_t *key = json_object(), *pages = json_object(), *hash;
    const char *name;
    json_object_foreach (folder->files.outputs, name, hash)
        if (is_input(name, needs))
            json_object_set(strchr(name, '/') ? pages : key, name, hash);
    if (json_object_size(pages) > 0)
        json_object_set_new(key, "atlas", hash_of(pages));
    json_decref(pages);
    json_object_set_new(key, grid_name, grid_hash(folder));
    return key;
}

json_t *tb_export_key(const struct tb_export *export, const struct tb_folder *folder)
{
    json_t *key = json_pack("{ss ss}", "version", TB_VERSION, "options",
                            tb_hash_text(export->options_hash).text);
    json_object_update_new(key, sources_key(folder, tb_export_needs(export)));
    json_object_set_new(key, "terrain.json", terrain_hash(export, folder));
    return key;
}

struct tb_phrase tb_export_change(json_t *key, const struct tb_folder *folder)
{
    json_t *now = sources_key(folder, TB_ATLAS), *hash;
    struct tb_phrase change = {""};
    const char *name;
    /* What later stages made may come and go, and the export is still of this terrain. */
    json_object_foreach (now, name, hash) {
        json_t *then = json_object_get(key, name);
        bool imported = tb_ends_with(name, ".tif") && is_input(name, TB_IMPORT);
        if (!change.text[0] && (then ? !json_equal(then, hash) : imported))
            change = tb_phrase("%s %s", name, then ? "has changed" : "is new");
    }
    json_object_foreach (key, name, hash)
        if (!change.text[0] && tb_ends_with(name, ".tif") && is_input(name, TB_IMPORT) &&
            !json_object_get(now, name))
            change = tb_phrase("%s is gone", name);
    json_decref(now);
    return change;
}
