#include "stage/import/kept_reads.h"

#include "graph/parts.h"
#include "graph/work.h"
#include "store/cache/entry.h"

#include <stdlib.h>

static bool recall(struct tb_work *work, struct tb_disk_cache *cache, uint64_t key,
                   const struct tb_witnesses *witnesses)
{
    struct tb_entry entry = {0};
    bool found = tb_entry_find(cache, key, &entry) && entry.slice_count == 1 &&
                 entry.size == work->count * sizeof(float) &&
                 tb_entry_try_read(cache, &entry, 0, 1, work->out) &&
                 tb_replay_parts(entry.notes.data, entry.notes_size, witnesses);
    tb_entry_free(&entry);
    return found;
}

/* Other threads may be opening more of a mosaic. */
static bool are_sources_unchanged(struct tb_run *run)
{
    tb_lock(&run->lock);
    bool unchanged = !tb_run_changed_input(run);
    tb_unlock(&run->lock);
    return unchanged;
}

static bool make(struct tb_work *work, struct tb_disk_cache *cache, uint64_t key,
                 const struct tb_witnesses *witnesses)
{
    struct tb_reports reports = {0};
    struct tb_entry entry = {.place.key = key};
    struct tb_work reporting = *work;
    reporting.reports = &reports;
    bool ok = tb_read_input(&reporting, 0, work->area, 0, work->out) &&
              tb_entry_add(&entry, work->out, work->count * sizeof(float), work->err);
    if (ok && key != TB_NO_KEY &&
        tb_pack_parts(&reports, witnesses, &entry.notes, &entry.notes_size) &&
        are_sources_unchanged(cache->run))
        tb_entry_store(cache, &entry);
    tb_entry_free(&entry);
    free(reports.bytes.data);
    return ok;
}

static bool fill(struct tb_work *work)
{
    struct tb_disk_cache *cache = (struct tb_disk_cache *)work->node->state;
    struct tb_witnesses witnesses = {0};
    uint64_t key = tb_key(work->node, work->area, &witnesses);
    bool ok = recall(work, cache, key, &witnesses) || make(work, cache, key, &witnesses);
    free(witnesses.nodes.data);
    return ok;
}

static const struct tb_op op = {"the ground under the shapes", .fill = fill};

struct tb_node *tb_kept_reads(struct tb_run *run, struct tb_node *heights, struct tb_error *err)
{
    if (!run->cache)
        return heights;
    return tb_with_state(
        tb_node_new(&op, tb_shape_of(heights), TB_INPUTS(heights), TB_NO_PARAMS, err), run->cache);
}
