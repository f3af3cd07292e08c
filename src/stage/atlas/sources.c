#include "stage/atlas/sources.h"

#include "ops/ops.h"
#include "stage/atlas/block_file.h"

#include <stdlib.h>
#include <string.h>

static struct tb_node *open_flags(const struct tb_control *control, struct tb_folder *folder,
                                  int field, const char *name, struct tb_error *err)
{
    if (control && control->maps[field])
        return tb_share(control->maps[field]);
    return tb_folder_has(folder, name) ? tb_folder_open_map(folder, name, err)
                                       : tb_constant(tb_folder_map_shape(folder, name), 0, err);
}

/* It goes on after a failure, since what is left of an earlier build is still worth comparing. */
static bool open_nodes(struct tb_atlas_sources *sources, struct tb_folder *folder,
                       struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    const struct tb_control *control = sources->control;
    struct tb_node **nodes = sources->nodes;
    bool wanted[TB_ATLAS_SOURCES] = {[TB_ATLAS_CONTROL] = true};
    for (int i = 0; sources->atlas && i < sources->atlas->map_count; i++)
        wanted[sources->atlas->maps[i].kind] = true;
    if (control) {
        nodes[TB_ATLAS_CONTROL] = tb_share(control->words);
        nodes[TB_ATLAS_WEIGHTS] = wanted[TB_ATLAS_WEIGHTS] ? tb_share(control->weights) : NULL;
    }
    if (!sources->atlas)
        return control;

    wanted[TB_HOLE_FLAGS] = wanted[TB_NAVIGABLE_FLAGS] = true;
    nodes[TB_HOLE_FLAGS] = open_flags(control, folder, TB_HOLE, "holes.tif", err);
    nodes[TB_NAVIGABLE_FLAGS] = open_flags(control, folder, TB_NAVIGABLE, "navigable.tif", err);
    if (wanted[TB_ATLAS_HOLES])
        nodes[TB_ATLAS_HOLES] = tb_flags(tb_share(nodes[TB_HOLE_FLAGS]), UINT8_MAX, 0, err);
    if (wanted[TB_ATLAS_COLOR])
        nodes[TB_ATLAS_COLOR] = tb_folder_open_map(folder, "color.tif", err);
    struct tb_node *heights = wanted[TB_ATLAS_HEIGHT] || wanted[TB_ATLAS_NORMAL]
                                  ? tb_folder_open_map(folder, "height.tif", err)
                                  : NULL;
    if (wanted[TB_ATLAS_HEIGHT])
        nodes[TB_ATLAS_HEIGHT] =
            tb_height_steps(tb_share(heights), terrain->height_min, terrain->height_max, err);
    if (wanted[TB_ATLAS_NORMAL])
        nodes[TB_ATLAS_NORMAL] = tb_normals(tb_share(heights), terrain->spacing, err);
    tb_node_close(heights);

    bool complete = true;
    for (int i = 0; i < TB_ATLAS_SOURCES; i++)
        complete &= !wanted[i] || nodes[i];
    return complete;
}

bool tb_atlas_sources_open(struct tb_atlas_sources *sources, struct tb_folder *folder,
                           struct tb_device *device, const struct tb_packing *packing,
                           const struct tb_atlas *atlas, struct tb_error *err)
{
    sources->terrain = &folder->terrain;
    sources->atlas = atlas;
    return (sources->control = tb_control_open(folder, device, packing, err)) &&
           open_nodes(sources, folder, err);
}

void tb_atlas_sources_close(struct tb_atlas_sources *sources)
{
    for (int i = 0; i < TB_ATLAS_SOURCES; i++) {
        tb_node_close(sources->nodes[i]);
        free(sources->stale[i].marks);
    }
    tb_control_close(sources->control);
    tb_control_close(sources->earlier);
}

bool tb_atlas_use_words(struct tb_atlas_sources *sources, struct tb_node *words)
{
    tb_node_close(sources->nodes[TB_ATLAS_CONTROL]);
    return (sources->nodes[TB_ATLAS_CONTROL] = words);
}

static const char *reason_to_start_afresh(const struct tb_folder *folder)
{
    static const char *const keys[][2] = {{"made_with", "terrabake or a library changed"},
                                          {"size", "the size changed"},
                                          {"compress", "--compress changed"}};
    json_t *before = folder->files.old_manifest, *after = tb_folder_manifest(folder);
    const char *reason = before ? NULL : "there was no earlier build";
    for (size_t i = 0; !reason && i < TB_COUNT(keys); i++)
        if (!json_equal(json_object_get(before, keys[i][0]), json_object_get(after, keys[i][0])))
            reason = keys[i][1];
    json_decref(after);
    return reason;
}

static struct tb_phrase reason_to_redo_pages(struct tb_folder *folder,
                                             const struct tb_folder *earlier)
{
    for (int stage = TB_ATLAS; stage <= TB_MIPS; stage++) {
        json_t *before = earlier->stages[stage], *after = folder->stages[stage];
        if (!before != !after)
            return tb_phrase("%s had %s", tb_stage_names[stage],
                             after ? "not been run" : "been run");
        struct tb_phrase change = tb_first_change(before, after);
        for (char *at = change.text; (at = strchr(at, '_'));)
            *at = '-';
        if (change.text[0])
            return tb_phrase("--%s", change.text);
    }
    if (json_object_size(json_object_get(earlier->atlas, "maps")) !=
        json_object_size(json_object_get(folder->atlas, "maps")))
        return tb_phrase("the number of weight maps changed");
    if (tb_atlas_flags_may_grow(earlier->atlas, folder))
        return tb_phrase("an earlier release made the levels of its flags");
    if (!tb_publisher_is_intact(&folder->files, TB_BLOCK_FILE))
        return tb_phrase("%s was missing or edited", TB_BLOCK_FILE);
    return (struct tb_phrase){""};
}

static void open_earlier(struct tb_atlas_sources *before, struct tb_folder *earlier)
{
    struct tb_error ignored;
    struct tb_packing packing;
    if (earlier->stages[TB_PACK] && tb_packing_of(&packing, earlier, &ignored))
        before->control = tb_control_open(earlier, NULL, &packing, &ignored);
    if (before->control && !tb_control_derive(before->control, false, &ignored)) {
        tb_control_close(before->control);
        before->control = NULL;
    }
    open_nodes(before, earlier, &ignored);
}

bool tb_atlas_find_stale(struct tb_atlas_sources *sources, struct tb_folder *folder,
                         const char *start_afresh, struct tb_error *err)
{
    start_afresh = start_afresh ? start_afresh : reason_to_start_afresh(folder);
    struct tb_folder *earlier = start_afresh ? NULL : tb_folder_open_earlier(folder);
    struct tb_atlas_sources before = {.atlas = sources->atlas};
    const char *reason = start_afresh ? start_afresh : "the last build could not be compared";
    sources->reason = earlier ? reason_to_redo_pages(folder, earlier) : tb_phrase("%s", reason);
    if (earlier)
        open_earlier(&before, earlier);
    bool ok = true;
    for (int i = 0; ok && i < TB_ATLAS_SOURCES; i++)
        ok = !sources->nodes[i] || tb_find_stale(&sources->stale[i], folder->files.run->jobs,
                                                 before.nodes[i], sources->nodes[i], reason, err);
    sources->earlier = before.control;
    before.control = NULL;
    tb_atlas_sources_close(&before);
    tb_folder_close_earlier(earlier);
    return ok;
}
