#include "stage/control/quality.h"

#include "graph/key.h"

#include <math.h>
#include <stdlib.h>

static const double MANY_FALSE_EDGES = 0.0025; /* of all edges; from here on they catch the eye */

static struct tb_node *judged_pairs(const struct tb_control *control, struct tb_device *device,
                                    struct tb_error *err)
{
    struct tb_derive_rule rule = control->choosing;
    rule.judged = true;
    return tb_derive_pairs(tb_share(control->weights), rule, device, err);
}

/* The published totals, less what the stale tiles held then, plus what they hold now. */
static bool measure(const struct tb_folder *folder, const struct tb_control *control,
                    const struct tb_control *earlier, struct tb_tally *tally, struct tb_error *err)
{
    int jobs = folder->files.run->jobs;
    json_int_t dropped = 0, false_edges = 0;
    bool known =
        earlier && json_unpack(folder->files.old_manifest, "{s{s{sI sI}}}", "stages", "derive",
                               "dropped_sum", &dropped, "false_edge_count", &false_edges) == 0;
    struct tb_node *before = known ? judged_pairs(earlier, control->device, err) : NULL;
    struct tb_node *after = judged_pairs(control, control->device, err);
    struct tb_stale stale = {0};
    bool ok = after && tb_find_stale(&stale, jobs, before, after, "", err);
    bool mends = ok && before && 2 * stale.count < tb_tile_count(&stale.shape);
    ok = ok && (mends ? tb_sweep(jobs, TB_INPUTS(before, after), stale.marks, err)
                      : tb_sweep(jobs, TB_INPUTS(after), NULL, err));
    if (ok)
        *tally = *(const struct tb_tally *)after->fact;
    if (ok && mends) {
        const struct tb_tally *then = before->fact;
        tally->dropped += dropped - then->dropped;
        tally->false_edges += false_edges - then->false_edges;
        tally->texels = tb_area(tb_bounds(after->shape));
    }
    free(stale.marks);
    tb_node_close(before);
    tb_node_close(after);
    return ok;
}

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? round((double)part / (double)whole * 1e8) / 1e8 : 0;
}

static void report(struct tb_folder *folder, enum tb_select select, const struct tb_tally *tally)
{
    uint64_t edges = 2 * tally->texels - folder->terrain.width - folder->terrain.height;
    double false_edges = share_of(tally->false_edges, edges);
    json_t *figures = json_pack("{sf sf sI sI}",                                                 //
                                "dropped_weight", share_of(tally->dropped, 255 * tally->texels), //
                                "false_edges", false_edges,                                      //
                                "dropped_sum", (json_int_t)tally->dropped,                       //
                                "false_edge_count", (json_int_t)tally->false_edges);
    json_object_update(folder->stages[TB_DERIVE], figures);
    json_object_update_new(folder->files.run->results, figures);
    if (select == TB_SELECT_TOP2 && false_edges > MANY_FALSE_EDGES)
        tb_note(folder->files.run, "false-edges",
                "%.2f%% of the edges between texels show a step that nobody painted, where a third "
                "layer comes in; --select smooth removes most of them",
                100 * false_edges);
}

bool tb_record_quality(struct tb_folder *folder, const struct tb_control *control,
                       const struct tb_control *earlier, struct tb_error *err)
{
    struct tb_tally tally = *(const struct tb_tally *)control->pairs->fact;
    if (tally.texels != tb_area(tb_bounds(control->pairs->shape)) &&
        !measure(folder, control, earlier, &tally, err))
        return false;
    report(folder, control->packing.select, &tally);
    return true;
}
