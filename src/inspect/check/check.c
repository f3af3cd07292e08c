#include "inspect/check/check.h"

#include "base/hash.h"
#include "inspect/check/findings.h"
#include "inspect/info.h"

#include <math.h>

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

static bool check_budgets(struct tb_checker *checker, const struct tb_budgets *budgets,
                          struct tb_error *err)
{
    struct tb_folder *folder = checker->folder;
    if (!isnan(budgets->max_dropped) && !tb_folder_require(folder, TB_DERIVE, err))
        return false;
    double dropped =
        100 * json_number_value(json_object_get(folder->stages[TB_DERIVE], "dropped_weight"));
    double megabytes = (double)tb_folder_size(folder) / 1e6;
    if (dropped > budgets->max_dropped)
        tb_add_finding(
            checker, "dropped-weight", "weights.tif",
            "keeping two layers a texel drops %.3g%% of the weight; --max-dropped allows %g%%",
            dropped, budgets->max_dropped);
    if (megabytes > budgets->max_size)
        tb_add_finding(checker, "size", "terrain.json",
                       "the files take %.4g MB; --max-size allows %g", megabytes,
                       budgets->max_size);
    return true;
}

bool tb_check(struct tb_folder *folder, const struct tb_budgets *budgets, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_checker checker = {.folder = folder, .findings = json_array()};
    tb_result(run, "findings", checker.findings);
    if (!tb_packing_of(&checker.packing, folder, err) || !check_budgets(&checker, budgets, err) ||
        !check_hashes(&checker, err) || !tb_check_maps(&checker, err) ||
        (folder->stages[TB_ATLAS] && !tb_check_atlas(&checker, err)))
        return false;
    uint64_t size = tb_folder_size(folder);
    tb_result(run, "bytes", json_integer((json_int_t)size));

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
