#include "export/check.h"

#include "export/earlier.h"
#include "export/key.h"
#include "inspect/stream/stream.h"

/* `source` is the terrain, where the export is known to be of it as it is now. */
static bool check_files(struct tb_checker *checker, const struct tb_target *target,
                        const char *directory, const char *shown_folder, struct tb_folder *source,
                        struct tb_error *err)
{
    struct tb_phrase name = tb_export_manifest_name(target);
    struct tb_path shown =
        shown_folder ? tb_path_join(shown_folder, name.text) : tb_path("%s", name.text);
    struct tb_publisher files;
    bool ok = true;
    if (!tb_publisher_open(&files, checker->run, directory, name.text, TB_READ, err))
        ok = tb_add_unreadable(checker, shown.text, err);
    else if (!files.old_manifest)
        tb_add_finding(checker, "missing", shown.text, "%s: was written, and is gone", shown.text);
    else
        ok = tb_check_files(checker, &files, shown_folder, target->editable, err);
    struct tb_path stream = tb_path_join(directory, TB_STREAM_NAME);
    if (ok && tb_publisher_has(&files, TB_STREAM_NAME) &&
        tb_path_stamp(stream.text).kind == TB_PATH_FILE) {
        shown = shown_folder ? tb_path_join(shown_folder, TB_STREAM_NAME) : tb_path(TB_STREAM_NAME);
        ok = tb_check_stream(checker, stream.text, shown.text, source, err);
    }
    tb_publisher_close(&files);
    return ok;
}

static bool check_export(void *context, const struct tb_earlier_export *export,
                         struct tb_error *err)
{
    struct tb_checker *checker = context;
    const char *shown = export->from_terrain.text;
    struct tb_phrase change = {""};
    if (export->key)
        change = tb_export_change(export->key, checker->folder);
    if (change.text[0])
        tb_add_finding(checker, "stale", shown,
                       "%s: is out of date, since %s; export to it again, or delete it", shown,
                       change.text);
    return check_files(checker, export->target, export->directory.text, shown,
                       export->key && !change.text[0] ? checker->folder : NULL, err);
}

bool tb_check_exports(struct tb_checker *checker, struct tb_error *err)
{
    return tb_visit_exports(checker->folder, check_export, checker, err);
}

static bool holds(const char *folder, const char *name)
{
    return tb_path_stamp(tb_path_join(folder, name).text).kind == TB_PATH_FILE;
}

bool tb_is_export_folder(const char *path)
{
    bool any = false;
    for (const struct tb_target *const *target = tb_targets; *target; target++)
        any |= holds(path, tb_export_manifest_name(*target).text);
    return any && !holds(path, "terrain.json");
}

bool tb_check_export_folder(struct tb_checker *checker, const char *path, struct tb_error *err)
{
    for (const struct tb_target *const *target = tb_targets; *target; target++)
        if (holds(path, tb_export_manifest_name(*target).text) &&
            !check_files(checker, *target, path, NULL, NULL, err))
            return false;
    return true;
}
