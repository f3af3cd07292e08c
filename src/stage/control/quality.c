#include "stage/control/quality.h"

#include "base/threads.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdlib.h>

static const double MANY_FALSE_EDGES = 0.0025; /* of all edges; from here on they catch the eye */

struct quality_survey {
    const struct tb_control *control;
    struct tb_map *weights;
    const struct tb_tile_set *tiles; /* NULL for all */
    struct tb_tally *tally;
};

static bool measure_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    const struct quality_survey *survey = context;
    if (survey->tiles && !survey->tiles->marks[tile])
        return true;
    struct tb_job *job = tb_device_job(survey->control->device, worker);
    struct tb_rect rect = tb_tile_rect(tb_map_shape(survey->weights), tile);
    struct tb_weight_planes planes;
    tb_weight_planes_plan(&planes, &job->program, survey->weights, rect,
                          survey->control->packing.select, survey->tally);
    tb_weight_planes_derive(&planes, &job->program, TB_SCRATCH);
    if (!tb_job_open(job, err) || !tb_weight_planes_load(&planes, job, err) ||
        !tb_job_run(job, err))
        return false;
    tb_weight_planes_tally(&planes, job, rect);
    return true;
}

static bool measure(struct quality_survey survey, struct tb_error *err)
{
    return tb_parallel(survey.control->jobs, tb_tile_count(tb_map_shape(survey.weights)),
                       measure_tile, &survey, err);
}

/* The published totals, less what the tiles round the stale ones held then, plus what they hold
 * now. Leaves the tally without texels where that cannot be done or is not worth it. */
static bool mend_totals(struct tb_folder *folder, const struct tb_control *control,
                        const struct tb_tile_set *stale, struct tb_tally *tally,
                        struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_tile_set tiles;
    if (!tb_tile_set_init(&tiles, terrain->width, terrain->height, err))
        return false;
    tb_tile_set_add(&tiles, stale, true);
    json_int_t dropped, false_edges;
    bool worthwhile = 2 * tb_tile_set_count(&tiles) < tb_tile_set_total(&tiles) &&
                      json_unpack(folder->files.old_manifest, "{s{s{sI sI}}}", "stages", "derive",
                                  "dropped_sum", &dropped, "false_edge_count", &false_edges) == 0;
    struct tb_map *earlier = worthwhile ? tb_folder_open_earlier_map(folder, "weights.tif") : NULL;
    struct tb_tally before = {0};
    bool ok = !earlier ||
              (measure((struct quality_survey){control, earlier, &tiles, &before}, err) &&
               measure((struct quality_survey){control, control->weights, &tiles, tally}, err));
    if (earlier) {
        tally->dropped += dropped - before.dropped;
        tally->false_edges += false_edges - before.false_edges;
        tally->texels = (uint64_t)terrain->width * terrain->height;
    }
    tb_map_close(earlier);
    free(tiles.marks);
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

bool tb_record_quality(struct tb_folder *folder, struct tb_control *control,
                       const struct tb_tile_set *stale, struct tb_error *err)
{
    uint64_t area = (uint64_t)folder->terrain.width * folder->terrain.height;
    struct tb_tally own = {0}, *tally = control->tally;
    if (!tally || tally->texels != area)
        tally = &own;
    if (tally->texels != area && stale && !mend_totals(folder, control, stale, tally, err))
        return false;
    if (tally->texels != area &&
        !measure((struct quality_survey){control, control->weights, NULL, tally}, err))
        return false;
    report(folder, control->packing.select, tally);
    return true;
}
