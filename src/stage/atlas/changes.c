#include "stage/atlas/changes.h"

#include "stage/atlas/block_file.h"

#include <stdlib.h>
#include <string.h>

#define KIND(name) (1U << TB_ATLAS_##name)

struct search {
    struct tb_changes *changes;
    struct tb_folder *folder;
    json_t *before, *after; /* the manifests */
};

void tb_changes_free(struct tb_changes *changes)
{
    for (int kind = 0; kind < TB_CHANGE_KINDS; kind++)
        free(changes->tiles[kind].marks);
}

static bool same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

static bool key_changed(const struct search *search, const char *key)
{
    return !same(json_object_get(search->before, key), json_object_get(search->after, key));
}

/* Names the first option of a stage that is not as it was; empty when all are. */
static struct tb_phrase changed_option(const struct search *search, enum tb_stage stage)
{
    const char *name = tb_stage_names[stage], *key;
    json_t *before = json_object_get(json_object_get(search->before, "stages"), name), *value;
    json_t *after = search->folder->stages[stage];
    if (!before != !after)
        return tb_phrase("%s had %s", name, after ? "not been run" : "been run");
    json_object_foreach (after, key, value)
        if (!same(value, json_object_get(before, key))) {
            struct tb_phrase reason = tb_phrase("--%s changed", key);
            for (char *at = reason.text; (at = strchr(at, '_'));)
                *at = '-';
            return reason;
        }
    return (struct tb_phrase){""};
}

static void mark(struct tb_changes *changes, unsigned kinds, const struct tb_tile_set *tiles,
                 bool neighbours, const char *reason)
{
    for (int kind = 0; reason[0] && kind < TB_CHANGE_KINDS; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        if (tiles)
            tb_tile_set_add(&changes->tiles[kind], tiles, neighbours);
        else
            tb_tile_set_fill(&changes->tiles[kind]);
        if (!changes->reasons[kind].text[0])
            changes->reasons[kind] = tb_phrase("%s", reason);
    }
}

/* `near` are the kinds whose texels read this map's sample there; `wider` read around it too. */
static bool compare_map(const struct search *search, const char *name, unsigned near,
                        unsigned wider, struct tb_error *err)
{
    struct tb_folder *folder = search->folder;
    bool had = json_object_get(json_object_get(search->before, "outputs"), name),
         has = tb_folder_has(folder, name);
    if (had == has && !json_object_get(folder->files.staged, name))
        return true;
    struct tb_map *before = has ? tb_folder_open_earlier_map(folder, name) : NULL;
    if (!before) {
        mark(search->changes, near | wider, NULL, false,
             tb_phrase("%s %s", name,
                       !has  ? "is gone"
                       : had ? "could not be compared"
                             : "is new")
                 .text);
        return true;
    }
    struct tb_tile_set tiles = {0};
    struct tb_map *after = tb_folder_open_map(folder, name, err);
    bool ok = after &&
              tb_tile_set_init(&tiles, folder->terrain.width, folder->terrain.height, err) &&
              tb_tile_set_add_changes(&tiles, before, after, folder->files.run->jobs, err);
    if (ok && tb_tile_set_count(&tiles) > 0) {
        struct tb_phrase reason =
            tb_phrase("%zu of %zu tiles of %s changed", tb_tile_set_count(&tiles),
                      tb_tile_set_total(&tiles), name);
        mark(search->changes, near, &tiles, false, reason.text);
        mark(search->changes, wider, &tiles, true, reason.text);
    }
    free(tiles.marks);
    tb_map_close(before);
    tb_map_close(after);
    return ok;
}

static struct tb_phrase reason_to_redo_atlas(const struct search *search)
{
    for (int stage = TB_ATLAS; stage <= TB_MIPS; stage++)
        if (changed_option(search, stage).text[0])
            return changed_option(search, stage);
    const json_t *maps = json_object_get(json_object_get(search->before, "atlas"), "maps");
    if (json_object_size(maps) != json_object_size(json_object_get(search->folder->atlas, "maps")))
        return tb_phrase("the number of weight maps changed");
    if (tb_atlas_flags_may_grow(json_object_get(search->before, "atlas"), search->folder))
        return tb_phrase("an earlier release made the levels of its flags");
    if (!tb_publisher_is_intact(&search->folder->files, TB_BLOCK_FILE))
        return tb_phrase("%s was missing or edited", TB_BLOCK_FILE);
    return (struct tb_phrase){""};
}

static bool compare(const struct search *search, const struct tb_packing *packing,
                    struct tb_error *err)
{
    struct tb_changes *changes = search->changes;
    mark(changes, KIND(HEIGHT), NULL, false,
         key_changed(search, "height_range") ? "the height range changed" : "");
    mark(changes, KIND(NORMAL), NULL, false,
         key_changed(search, "spacing") ? "the spacing changed" : "");
    mark(changes, KIND(CONTROL), NULL, false, changed_option(search, TB_DERIVE).text);
    mark(changes, KIND(CONTROL), NULL, false, changed_option(search, TB_PACK).text);
    changes->atlas_reason = reason_to_redo_atlas(search);

    unsigned looks_around = packing->select == TB_SELECT_SMOOTH ? KIND(CONTROL) : 0;
    bool ok =
        compare_map(search, "height.tif", KIND(HEIGHT), KIND(NORMAL), err) &&
        compare_map(search, "weights.tif", KIND(WEIGHTS) | KIND(CONTROL), looks_around, err) &&
        compare_map(search, "color.tif", KIND(COLOR), 0, err);
    for (int field = TB_ROTATION; ok && field < packing->layout.field_count; field++) {
        unsigned kinds = KIND(CONTROL) | (field == TB_HOLE ? KIND(HOLES) : 0);
        if (field == TB_HOLE || field == TB_NAVIGABLE)
            kinds |= 1U << TB_CHANGED_FLAGS;
        ok = compare_map(search, tb_field_map_name(&packing->layout, field).text, kinds, 0, err);
    }
    return ok;
}

bool tb_changes_find(struct tb_changes *changes, struct tb_folder *folder,
                     const struct tb_packing *packing, const char *start_afresh,
                     struct tb_error *err)
{
    *changes = (struct tb_changes){0};
    for (int kind = 0; kind < TB_CHANGE_KINDS; kind++)
        if (!tb_tile_set_init(&changes->tiles[kind], folder->terrain.width, folder->terrain.height,
                              err))
            return false;
    struct search search = {changes, folder, folder->files.old_manifest,
                            tb_folder_manifest(folder)};
    if (!start_afresh)
        start_afresh = !search.before                      ? "there was no earlier build"
                       : key_changed(&search, "made_with") ? "terrabake or a library changed"
                       : key_changed(&search, "size")      ? "the size changed"
                       : key_changed(&search, "compress")  ? "--compress changed"
                                                           : NULL;
    if (start_afresh) {
        mark(changes, ~0U, NULL, false, start_afresh);
        changes->atlas_reason = tb_phrase("%s", start_afresh);
    }
    bool ok = start_afresh || compare(&search, packing, err);
    json_decref(search.after);
    return ok;
}
