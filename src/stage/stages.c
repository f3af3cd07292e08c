#include "stage/stages.h"

#include "stage/atlas/atlas.h"
#include "stage/control/quality.h"

static void expect(struct tb_device *device, const struct tb_folder *folder,
                   const struct tb_packing *packing, double texels)
{
    tb_device_expect(device, (struct tb_workload){texels, folder->terrain.layer_count,
                                                  packing->select == TB_SELECT_SMOOTH});
}

static struct tb_control *open_control(struct tb_folder *folder, struct tb_device *device,
                                       const struct tb_packing *packing, struct tb_error *err)
{
    expect(device, folder, packing, (double)folder->terrain.width * folder->terrain.height);
    return tb_control_open(folder, device, packing, err);
}

bool tb_derive(struct tb_folder *folder, struct tb_device *device, const struct tb_packing *packing,
               struct tb_error *err)
{
    tb_folder_outdate(folder, TB_DERIVE);
    tb_packing_record(packing, folder, TB_DERIVE);
    struct tb_control *control = open_control(folder, device, packing, err);
    if (!control)
        return false;
    struct tb_tally tally = {0};
    control->tally = &tally;
    bool ok = tb_folder_write_map(folder, "pairs.tif", tb_control_read_pairs, control, err) &&
              tb_record_quality(folder, control, NULL, err);
    tb_control_close(control);
    return ok;
}

bool tb_pack(struct tb_folder *folder, struct tb_device *device, const struct tb_packing *packing,
             struct tb_error *err)
{
    tb_folder_outdate(folder, TB_PACK);
    tb_packing_record(packing, folder, TB_PACK);
    if (!tb_packing_check(packing, folder, err))
        return false;
    struct tb_control *control = open_control(folder, device, packing, err);
    bool ok = control && tb_folder_write_map(folder, "control.tif", tb_control_read, control, err);
    tb_control_close(control);
    return ok;
}

bool tb_cut_atlas(struct tb_folder *folder, struct tb_device *device, const struct tb_atlas *atlas,
                  struct tb_error *err)
{
    struct tb_packing packing;
    if (!tb_packing_of(&packing, folder, err))
        return false;
    tb_folder_outdate(folder, TB_ATLAS);
    tb_atlas_record(atlas, folder);
    struct tb_changes changes = {0};
    struct tb_control *control = open_control(folder, device, &packing, err);
    bool ok = control && tb_changes_find(&changes, folder, &packing, "it was asked for", err) &&
              tb_stage_atlas(folder, atlas, control, &changes, NULL, err);
    tb_changes_free(&changes);
    tb_control_close(control);
    return ok;
}

/* Where the tiles of control.tif are to be had without making them. */
struct ready_words {
    const struct tb_tile_set *stale;
    const struct tb_collector *collector;
    struct tb_map *earlier;
};

static bool recall_words(void *context, size_t tile, struct tb_stored_tile *stored,
                         struct tb_error *err)
{
    const struct ready_words *ready = context;
    if (ready->stale->marks[tile])
        return tb_collector_recall(ready->collector, tile, stored, err);
    return !ready->earlier || tb_map_read_stored(ready->earlier, tile, stored, err);
}

static bool stage_words(struct tb_folder *folder, struct tb_control *control,
                        const struct tb_changes *changes, const struct tb_collector *collector,
                        struct tb_error *err)
{
    static const char name[] = "control.tif";
    struct ready_words ready = {&changes->tiles[TB_ATLAS_CONTROL], collector, NULL};
    size_t total = tb_tile_set_total(ready.stale), redone = tb_tile_set_count(ready.stale);
    const char *reason = changes->reasons[TB_ATLAS_CONTROL].text;
    if (redone < total && !(ready.earlier = tb_folder_open_earlier_map(folder, name))) {
        redone = total;
        reason = "it was missing or edited";
    }
    tb_run_explain(folder->files.run, name, redone, total, "tile", reason);
    json_t *now = tb_folder_manifest(folder);
    bool moved = !json_equal(json_object_get(now, "georeference"),
                             json_object_get(folder->files.old_manifest, "georeference"));
    json_decref(now);
    struct tb_map_content content = {tb_control_read, control, recall_words, &ready};
    bool ok = redone == 0 && !moved ? tb_publisher_keep(&folder->files, name)
                                    : tb_folder_write_content(folder, name, content, err);
    tb_map_close(ready.earlier);
    return ok;
}

bool tb_bake(struct tb_folder *folder, struct tb_device *device, const struct tb_bake_plan *plan,
             struct tb_error *err)
{
    tb_folder_outdate(folder, TB_DERIVE);
    if (plan->last_stage < TB_PACK)
        return plan->last_stage == TB_IMPORT || tb_derive(folder, device, &plan->packing, err);
    tb_packing_record(&plan->packing, folder, TB_DERIVE);
    tb_packing_record(&plan->packing, folder, TB_PACK);
    struct tb_atlas atlas;
    bool cut = plan->last_stage >= TB_ATLAS;
    if (!tb_packing_check(&plan->packing, folder, err) ||
        (cut && !tb_atlas_plan(&atlas, folder, &plan->atlas, err)) ||
        (plan->last_stage == TB_MIPS && !tb_atlas_plan_mips(&atlas, plan->filter, err)))
        return false;
    if (cut)
        tb_atlas_record(&atlas, folder);

    struct tb_changes changes;
    struct tb_control *control = NULL;
    struct tb_collector *collector = NULL;
    bool ok =
        tb_changes_find(&changes, folder, &plan->packing, plan->force ? "--force" : NULL, err);
    if (ok) {
        const struct tb_tile_set *stale = &changes.tiles[TB_ATLAS_CONTROL];
        expect(device, folder, &plan->packing,
               (double)tb_tile_set_count(stale) * TB_TILE * TB_TILE);
        struct tb_tally tally = {0};
        control = tb_control_open(folder, device, &plan->packing, err);
        if (control && tb_tile_set_count(stale) == tb_tile_set_total(stale))
            control->tally = &tally;
        ok = control && (collector = tb_collector_open(folder, stale, err)) &&
             (!cut || tb_stage_atlas(folder, &atlas, control, &changes, collector, err)) &&
             stage_words(folder, control, &changes, collector, err) &&
             tb_record_quality(folder, control, stale, err);
    }
    tb_collector_close(collector);
    tb_control_close(control);
    tb_changes_free(&changes);
    return ok;
}
