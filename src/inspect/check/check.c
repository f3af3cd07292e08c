#include "inspect/check/check.h"

#include <math.h>

struct tb_checker tb_check_start(struct tb_run *run, const struct tb_budgets *budgets)
{
    struct tb_checker checker = {.run = run, .budgets = budgets, .findings = json_array()};
    tb_result(run, "findings", checker.findings);
    return checker;
}

static void check_required(struct tb_checker *checker)
{
    const char *required[] = {"height.tif", "weights.tif",
                              checker->folder->stages[TB_PACK] ? "control.tif" : NULL};
    for (size_t i = 0; i < TB_COUNT(required); i++)
        if (required[i] && !tb_folder_has(checker->folder, required[i]))
            tb_add_finding(checker, "missing", required[i], "%s: is not in the manifest",
                           required[i]);
}

static bool check_dropped(struct tb_checker *checker, struct tb_error *err)
{
    double allowed = checker->budgets->max_dropped;
    if (!isnan(allowed) && !tb_folder_require(checker->folder, TB_DERIVE, err))
        return false;
    double dropped = 100 * json_number_value(json_object_get(checker->folder->stages[TB_DERIVE],
                                                             "dropped_weight"));
    if (dropped > allowed)
        tb_add_finding(
            checker, "dropped-weight", "weights.tif",
            "keeping two layers a texel drops %.3g%% of the weight; --max-dropped allows %g%%",
            dropped, allowed);
    return true;
}

bool tb_check_terrain(struct tb_checker *checker, struct tb_folder *folder, struct tb_error *err)
{
    checker->folder = folder;
    if (!tb_packing_of(&checker->packing, folder, err) || !check_dropped(checker, err) ||
        !tb_check_files(checker, &folder->files, NULL, NULL, err))
        return false;
    check_required(checker);
    return tb_check_maps(checker, err) &&
           (!folder->stages[TB_ATLAS] || tb_check_atlas(checker, err));
}

bool tb_check_finish(struct tb_checker *checker, const char *path, struct tb_error *err)
{
    struct tb_run *run = checker->run;
    double megabytes = (double)checker->bytes / 1e6;
    if (megabytes > checker->budgets->max_size)
        tb_add_finding(checker, "size", checker->folder ? "terrain.json" : ".",
                       "the files take %.4g MB; --max-size allows %g", megabytes,
                       checker->budgets->max_size);
    tb_result(run, "bytes", json_integer((json_int_t)checker->bytes));

    size_t i, count = json_array_size(checker->findings);
    const json_t *finding;
    json_array_foreach (checker->findings, i, finding)
        tb_say(run, "%s [%s]", json_string_value(json_object_get(finding, "message")),
               json_string_value(json_object_get(finding, "id")));
    if (count > 0)
        return tb_fail(err, TB_FOUND, "%s: %zu finding%s", path, count, count == 1 ? "" : "s");
    tb_say(run, "%s: sound; %zu files of %.1f MB checked", path, checker->files, megabytes);
    return true;
}
