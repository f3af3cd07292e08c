/* Checking a manifest's files against their hashes. */
#include "base/hash.h"
#include "base/json.h"
#include "base/os/search.h"
#include "format/godot_region.h"
#include "inspect/check/findings.h"

#include <stdlib.h>
#include <string.h>

/* What little can be asked of a file that someone else has saved. */
static bool is_whole(const char *path, struct tb_error *err)
{
    size_t size = tb_path_stamp(path).size;
    bool whole = size > 0 || tb_fail(err, TB_BAD_INPUT, "%s: is empty", path);
    if (whole && tb_ends_with(path, ".res")) {
        struct tb_region_file region = {0};
        whole = tb_region_load(&region, path, err);
        tb_region_free(&region);
    } else if (whole && tb_ends_with(path, ".json")) {
        json_t *json = tb_json_load(path, err);
        whole = json;
        json_decref(json);
    } else if (whole && tb_ends_with(path, ".png")) {
        char *bytes = tb_load_file(path, INT32_MAX, &size, err);
        whole = bytes && (tb_find_bytes(bytes, size, "IEND\xAE\x42\x60\x82", 8) ||
                          tb_fail(err, TB_BAD_INPUT, "%s: is not a whole PNG", path));
        free(bytes);
    }
    return whole;
}

/* Reads every byte: a remembered hash would not notice a disk that has gone bad. */
static bool check_file(struct tb_checker *checker, const char *path, const char *shown,
                       uint64_t expected, bool editable, struct tb_error *err)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    uint64_t hash;
    checker->files++;
    if (stamp.kind != TB_PATH_FILE) {
        tb_add_finding(checker, "missing", shown, "%s: is in the manifest, and not in the folder",
                       shown);
        return true;
    }
    checker->bytes += stamp.size;
    if (!tb_hash_file(path, &hash, err))
        return false;
    if (hash == expected)
        return true;
    if (!editable)
        tb_add_finding(checker, "hash", shown, "%s: has changed since it was written", shown);
    else if (!is_whole(path, err))
        return tb_add_unreadable(checker, shown, err);
    else
        tb_note(checker->run, "edited-file", "%s: was edited, as it may be", shown);
    return true;
}

bool tb_check_files(struct tb_checker *checker, const struct tb_publisher *files,
                    const char *shown_folder, const char *const *editable, struct tb_error *err)
{
    const char *name;
    json_t *hash;
    json_object_foreach (files->outputs, name, hash) {
        struct tb_path shown =
            shown_folder ? tb_path_join(shown_folder, name) : tb_path("%s", name);
        bool may_differ = false;
        for (const char *const *pattern = editable; pattern && *pattern; pattern++)
            may_differ |= tb_matches_wildcard(name, *pattern);
        if (!check_file(checker, tb_publisher_path(files, name).text, shown.text,
                        tb_hash_from_text(json_string_value(hash)), may_differ, err))
            return false;
    }
    return true;
}
