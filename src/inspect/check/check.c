#include "inspect/check/check.h"

#include "base/hash.h"
#include "base/threads.h"
#include "inspect/check/findings.h"
#include "inspect/info.h"
#include "stage/control.h"
#include "store/tile_codec.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Reads every byte: a remembered hash would not notice a disk that has gone bad. */
static bool check_hashes(struct tb_checker *checker, struct tb_error *err)
{
    const struct tb_publisher *files = &checker->folder->files;
    const char *name;
    json_t *expected;
    json_object_foreach (files->outputs, name, expected) {
        struct tb_path path = tb_publisher_path(files, name);
        uint64_t hash;
        if (tb_path_stamp(path.text).kind != TB_PATH_FILE)
            tb_add_finding(checker, "missing", name,
                           "%s: is in the manifest, and not in the folder", name);
        else if (!tb_hash_file(path.text, &hash, err))
            return false;
        else if (hash != tb_hash_from_text(json_string_value(expected)))
            tb_add_finding(checker, "hash", name, "%s: has changed since it was written", name);
    }
    const char *required[] = {"height.tif", "weights.tif",
                              checker->folder->stages[TB_PACK] ? "control.tif" : NULL};
    for (size_t i = 0; i < TB_COUNT(required); i++)
        if (required[i] && !tb_publisher_has(files, required[i]))
            tb_add_finding(checker, "missing", required[i], "%s: is not in the manifest",
                           required[i]);
    return true;
}

struct weighing {
    struct tb_control *control;
    _Atomic uint64_t kept;
};

static bool weigh_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    struct weighing *weighing = context;
    struct tb_control *control = weighing->control;
    const struct tb_map_shape *shape = tb_map_shape(control->weights);
    struct tb_rect rect = tb_tile_rect(shape, tile);
    size_t area = tb_area(rect);
    uint8_t *pairs = tb_reserve(&control->scratch[worker], 5 * area, err);
    if (!pairs || !tb_control_read_pairs(control, rect, pairs, worker, err))
        return false;
    uint8_t *weights = pairs + 4 * area;
    uint64_t kept = 0;
    for (int layer = 0; layer < shape->bands; layer++) {
        if (!tb_map_read(control->weights, rect, layer, weights, err))
            return false;
        for (size_t i = 0; i < area; i++)
            kept += pairs[i] == layer || pairs[area + i] == layer ? weights[i] : 0;
    }
    weighing->kept += kept;
    return true;
}

static bool check_dropped(struct tb_checker *checker, struct tb_device *device, double most,
                          struct tb_error *err)
{
    struct tb_folder *folder = checker->folder;
    struct weighing weighing = {.control = tb_control_open(folder, device, &checker->packing, err)};
    bool ok =
        weighing.control &&
        tb_parallel(folder->files.run->jobs, tb_tile_count(tb_map_shape(weighing.control->weights)),
                    weigh_tile, &weighing, err);
    tb_control_close(weighing.control);
    if (!ok)
        return tb_add_unreadable(checker, "weights.tif", err);
    double all = (double)UINT8_MAX * folder->terrain.width * folder->terrain.height;
    double percent = 100 * (all - (double)weighing.kept) / all;
    tb_result(folder->files.run, "dropped_percent", json_real(percent));
    if (percent > most)
        tb_add_finding(
            checker, "dropped-weight", "weights.tif",
            "keeping two layers a texel drops %.3g%% of the weight; --max-dropped allows %g%%",
            percent, most);
    return true;
}

bool tb_check(struct tb_folder *folder, struct tb_device *device, const struct tb_budgets *budgets,
              struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_checker checker = {.folder = folder, .findings = json_array()};
    tb_result(run, "findings", checker.findings);
    if (!tb_packing_of(&checker.packing, folder, err) || !check_hashes(&checker, err) ||
        !tb_check_maps(&checker, err) ||
        (folder->stages[TB_ATLAS] && !tb_check_atlas(&checker, err)) ||
        (!isnan(budgets->max_dropped) &&
         !check_dropped(&checker, device, budgets->max_dropped, err)))
        return false;
    uint64_t size = tb_folder_size(folder);
    tb_result(run, "bytes", json_integer((json_int_t)size));
    if (size / 1e6 > budgets->max_size)
        tb_add_finding(&checker, "size", "terrain.json",
                       "the files take %.4g MB; --max-size allows %g", size / 1e6,
                       budgets->max_size);

    size_t i, count = json_array_size(checker.findings);
    const json_t *finding;
    json_array_foreach (checker.findings, i, finding)
        tb_say(run, "%s [%s]", json_string_value(json_object_get(finding, "message")),
               json_string_value(json_object_get(finding, "id")));
    if (count > 0)
        return tb_fail(err, TB_FOUND, "%s: %zu finding%s", folder->files.folder.text, count,
                       count == 1 ? "" : "s");
    tb_say(run, "%s: sound; %zu files of %.1f MB checked", folder->files.folder.text,
           json_object_size(folder->files.outputs), size / 1e6);
    return true;
}
