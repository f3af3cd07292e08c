#include "stage/import/cached_flow.h"

#include "base/hash.h"
#include "graph/key.h"
#include "ops/drainage/basin.h"
#include "ops/drainage/drainage.h"
#include "store/cache/pass.h"

#include <stdlib.h>

enum { LEVELS, INFLOWS, RIM_SLICES };

struct rim_settling {
    struct tb_node *heights;
    int jobs;
    size_t size; /* of each slice */
};

static double effort(void *context, size_t item)
{
    (void)context, (void)item;
    return 1;
}

static uint64_t key_of(void *context, size_t item, int worker)
{
    (void)item, (void)worker;
    static const char name[] = "rims";
    struct tb_node *heights = ((const struct rim_settling *)context)->heights;
    return tb_key_with(tb_hash(name, sizeof name, 0), heights, tb_bounds(heights->shape));
}

static bool settle(void *context, size_t item, int worker, struct tb_entry *entry,
                   struct tb_error *err)
{
    (void)item, (void)worker;
    const struct rim_settling *settling = context;
    struct tb_rims *rims = tb_settle_rims(settling->heights, settling->jobs, err);
    bool ok = rims && tb_entry_add(entry, rims->levels, settling->size, err) &&
              tb_entry_add(entry, rims->inflows, settling->size, err);
    tb_rims_free(rims);
    return ok;
}

static bool has_rims(void *context, size_t item, int worker, const struct tb_entry *entry)
{
    (void)item, (void)worker;
    size_t size = ((const struct rim_settling *)context)->size;
    return entry->slice_count == RIM_SLICES && tb_entry_slice(entry, LEVELS)->size == size &&
           tb_entry_slice(entry, INFLOWS)->size == size;
}

struct tb_node *tb_cached_flow(struct tb_run *run, struct tb_node *heights, struct tb_error *err)
{
    if (!heights || !run->cache)
        return tb_flow(heights, heights ? tb_settle_rims(heights, run->jobs, err) : NULL, err);
    struct rim_settling settling = {heights, run->jobs,
                                    tb_tile_count(&heights->shape) * TB_RIM * sizeof(uint64_t)};
    struct tb_pass pass = {
        .name = "drainage",
        .count = 1,
        .samples = (double)tb_area(tb_bounds(heights->shape)),
        .graph = heights,
        .context = &settling,
        .effort = effort,
        .key = key_of,
        .make = settle,
        .accept = has_rims,
    };
    struct tb_pass_results *results = tb_run_pass(run, &pass, err);
    const struct tb_entry *entry =
        results && tb_end_round(run, err) ? tb_entry_of(results, 0, err) : NULL;
    struct tb_rims *rims = entry && (has_rims(&settling, 0, 0, entry) ||
                                     tb_entry_lost(run->cache, entry->place.key, err))
                               ? tb_rims_new(heights->shape, err)
                               : NULL;
    if (rims && !(tb_entry_read(run->cache, entry, LEVELS, 1, rims->levels, err) &&
                  tb_entry_read(run->cache, entry, INFLOWS, 1, rims->inflows, err))) {
        tb_rims_free(rims);
        rims = NULL;
    }
    tb_pass_results_free(results);
    return tb_flow(heights, rims, err);
}
