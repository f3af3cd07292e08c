#include "stage/stages.h"

#include "stage/atlas/atlas.h"
#include "stage/control/quality.h"
#include "store/cache/shard.h"

static void expect(struct tb_device *device, const struct tb_folder *folder,
                   const struct tb_packing *packing, double texels)
{
    tb_device_expect(device, (struct tb_workload){texels, folder->terrain.layer_count,
                                                  .smooth = packing->select == TB_SELECT_SMOOTH});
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
    bool ok = tb_control_derive(control, true, err) &&
              tb_folder_write_map(folder, "pairs.tif", tb_share(control->pairs), err) &&
              (tb_is_shard(folder->files.run) || tb_record_quality(folder, control, NULL, err));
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
    bool ok = control && tb_folder_write_map(folder, "control.tif", tb_share(control->words), err);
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
    expect(device, folder, &packing, (double)folder->terrain.width * folder->terrain.height);
    struct tb_atlas_sources sources = {0};
    bool ok = tb_atlas_sources_open(&sources, folder, device, &packing, atlas, err) &&
              tb_atlas_use_words(&sources, tb_folder_open_map(folder, "control.tif", err)) &&
              tb_atlas_find_stale(&sources, folder, "it was asked for", err) &&
              tb_stage_atlas(folder, &sources, NULL, err);
    tb_atlas_sources_close(&sources);
    return ok;
}

/* Where the tiles of control.tif are to be had without making them. */
struct ready_words {
    const struct tb_stale *stale;
    const struct tb_collector *collector;
    struct tb_node *earlier;
};

static bool recall_words(void *context, size_t tile, struct tb_stored_tile *stored,
                         struct tb_error *err)
{
    const struct ready_words *ready = context;
    if (ready->stale->marks[tile])
        return tb_collector_recall(ready->collector, tile, stored, err);
    return !ready->earlier || tb_map_read_stored(ready->earlier, tile, stored, err);
}

static bool stage_words(struct tb_folder *folder, const struct tb_atlas_sources *sources,
                        const struct tb_collector *collector, struct tb_error *err)
{
    static const char name[] = "control.tif";
    struct ready_words ready = {&sources->stale[TB_ATLAS_CONTROL], collector, NULL};
    size_t total = tb_tile_count(&ready.stale->shape), redone = ready.stale->count;
    const char *reason = ready.stale->reason.text;
    if (redone < total && !(ready.earlier = tb_folder_open_earlier_map(folder, name))) {
        redone = total;
        reason = "it was missing or edited";
    }
    tb_run_explain(folder->files.run, name, redone, total, "tile", reason);
    json_t *now = tb_folder_manifest(folder);
    bool moved = !json_equal(json_object_get(now, "georeference"),
                             json_object_get(folder->files.old_manifest, "georeference"));
    json_decref(now);
    struct tb_map_content content = {sources->control->words, &ready, .recall = recall_words};
    bool ok = redone == 0 && !moved ? tb_publisher_keep(&folder->files, name)
                                    : tb_folder_write_content(folder, name, content, err);
    tb_node_close(ready.earlier);
    return ok;
}

/* Pages and the tiles of control.tif are entries of their own, so each makes its own words. */
static bool bake_through_cache(struct tb_folder *folder, struct tb_atlas_sources *sources,
                               struct tb_error *err)
{
    struct tb_control *control = sources->control;
    if (sources->atlas && !tb_stage_atlas(folder, sources, NULL, err))
        return false;
    bool ok = sources->stale[TB_ATLAS_CONTROL].count == 0
                  ? stage_words(folder, sources, NULL, err)
                  : tb_control_derive(control, true, err) &&
                        tb_folder_write_map(folder, "control.tif", tb_share(control->words), err);
    return ok && (tb_is_shard(folder->files.run) ||
                  tb_record_quality(folder, control, sources->earlier, err));
}

/* The atlas makes the finest words on its way, and control.tif takes them from it. When it makes
 * all of them, their quality is judged on the way too. */
static bool bake_stale(struct tb_folder *folder, struct tb_atlas_sources *sources,
                       struct tb_error *err)
{
    struct tb_control *control = sources->control;
    const struct tb_stale *stale = &sources->stale[TB_ATLAS_CONTROL];
    expect(control->device, folder, &control->packing, (double)stale->count * TB_TILE_SAMPLES);
    if (folder->files.run->cache)
        return bake_through_cache(folder, sources, err);
    if (stale->count == tb_tile_count(&stale->shape) &&
        !(tb_control_derive(control, true, err) &&
          tb_atlas_use_words(sources, tb_share(control->words))))
        return false;
    struct tb_collector *collector = tb_collector_open(folder, stale, err);
    bool ok = collector && (!sources->atlas || tb_stage_atlas(folder, sources, collector, err)) &&
              stage_words(folder, sources, collector, err) &&
              tb_record_quality(folder, control, sources->earlier, err);
    tb_collector_close(collector);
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

    struct tb_atlas_sources sources = {0};
    bool ok =
        tb_atlas_sources_open(&sources, folder, device, &plan->packing, cut ? &atlas : NULL, err) &&
        tb_atlas_find_stale(&sources, folder, plan->force ? "--force" : NULL, err) &&
        bake_stale(folder, &sources, err);
    tb_atlas_sources_close(&sources);
    return ok;
}
