#include "store/journal.h"

#include "base/json.h"

#include <string.h>

struct tb_path tb_staging_path(const char *folder)
{
    return tb_path_join(folder, ".terrabake-staging");
}

struct tb_path tb_staged_path(const char *folder, const char *name)
{
    return tb_path("%s/new/%s", tb_staging_path(folder).text, name);
}

static struct tb_path journal_path(const char *folder)
{
    return tb_path_join(tb_staging_path(folder).text, "journal.json");
}

bool tb_check_output_name(const char *folder, const char *name, struct tb_error *err)
{
    if (!name || !tb_path_stays_inside(name))
        return tb_fail(err, TB_BAD_INPUT, "%s: the output \"%s\" would lie outside this folder",
                       folder, name ? name : "");
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct tb_path part = tb_path("%s/%.*s", folder, (int)(slash - name), name);
        if (tb_path_is_link(part.text))
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: is a link, and outputs stay inside their folder; remove it",
                           part.text);
    }
    return true;
}

static bool may_replace_all(const char *folder, const json_t *names, struct tb_error *err)
{
    size_t i;
    const json_t *name;
    json_array_foreach (names, i, name)
        if (!tb_may_replace(tb_path_join(folder, json_string_value(name)).text, err))
            return false;
    return true;
}

bool tb_journal_write(const char *folder, const char *manifest_name, json_t *renames,
                      json_t *removals, struct tb_error *err)
{
    struct tb_path path = journal_path(folder), draft = tb_path_draft(path.text);
    json_t *journal = json_pack("{ss sO sO}", "manifest", manifest_name, "renames", renames,
                                "removals", removals);
    bool ok = tb_sync_file(tb_staged_path(folder, manifest_name).text, err) &&
              tb_json_save(draft.text, journal, err) && tb_sync_file(draft.text, err) &&
              may_replace_all(folder, renames, err) && may_replace_all(folder, removals, err) &&
              tb_may_replace(tb_path_join(folder, manifest_name).text, err) &&
              tb_rename(draft.text, path.text, err);
    json_decref(journal);
    return ok;
}

bool tb_journal_exists(const char *folder)
{
    return !tb_path_is_link(tb_staging_path(folder).text) &&
           tb_path_stamp(journal_path(folder).text).kind == TB_PATH_FILE;
}

static bool is_staged(const char *folder, const char *name)
{
    return tb_path_stamp(tb_staged_path(folder, name).text).kind != TB_PATH_ABSENT;
}

static bool move_in(const char *folder, const char *name, struct tb_error *err)
{
    if (!tb_check_output_name(folder, name, err))
        return false;
    struct tb_path from = tb_staged_path(folder, name), to = tb_path_join(folder, name);
    struct tb_path from_here = tb_staged_path(".", name);
    return !is_staged(folder, name) || (tb_check_output_name(folder, from_here.text, err) &&
                                        tb_make_folders(tb_path_folder(to.text).text, err) &&
                                        tb_rename(from.text, to.text, err));
}

static bool take_out(const char *folder, const char *name, struct tb_error *err)
{
    if (!tb_check_output_name(folder, name, err) ||
        !tb_remove_file(tb_path_join(folder, name).text, err))
        return false;
    for (struct tb_path part = tb_path("%s", name); strchr(part.text, '/');) {
        part = tb_path_folder(part.text);
        tb_remove_empty_folder(tb_path_join(folder, part.text).text);
    }
    return true;
}

static bool apply(const char *folder, const json_t *journal, struct tb_error *err)
{
    const char *manifest = json_string_value(json_object_get(journal, "manifest"));
    if (!tb_check_output_name(folder, manifest, err))
        return false;
    if (!is_staged(folder, manifest))
        return true; /* it moves last, so all is done */
    bool ok = take_out(folder, manifest, err);
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(journal, "removals"), i, name)
        ok = ok && take_out(folder, json_string_value(name), err);
    json_array_foreach (json_object_get(journal, "renames"), i, name)
        ok = ok && move_in(folder, json_string_value(name), err);
    return ok && move_in(folder, manifest, err);
}

bool tb_journal_replay(const char *folder, struct tb_error *err)
{
    struct tb_path path = journal_path(folder);
    if (tb_file_is_blank(path.text))
        return tb_remove_file(path.text, err);
    json_t *journal = tb_json_load(path.text, err);
    bool ok = journal && apply(folder, journal, err) && tb_remove_file(path.text, err);
    json_decref(journal);
    return ok;
}
