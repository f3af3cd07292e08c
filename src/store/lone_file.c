#include "store/lone_file.h"

#include "base/grid.h"
#include "base/os/files.h"
#include "base/os/search.h"

#include <string.h>

static bool is_ours(const char *path, const char *banner)
{
    const char *mark = banner ? banner : TB_DRAWN_MARK;
    struct tb_error ignored;
    struct tb_file file = {0};
    char start[256];
    bool opened = tb_file_open(&file, path, &ignored);
    size_t size = TB_MIN(file.size, banner ? TB_MIN(strlen(banner), sizeof start) : sizeof start);
    bool found = opened && tb_file_read(&file, 0, start, size, &ignored) &&
                 tb_find_bytes(start, size, mark, strlen(mark));
    tb_file_close(&file);
    return found;
}

bool tb_write_lone_file(struct tb_run *run, const char *path, const void *data, size_t size,
                        struct tb_error *err)
{
    if (!tb_run_make_folders(run, tb_path_folder(path).text, err) ||
        !tb_replace_file_durably(path, data, size, err))
        return false;
    tb_run_wrote(run, path);
    return true;
}

bool tb_save_lone_file(struct tb_run *run, const char *path, const char *banner, const void *data,
                       size_t size, struct tb_error *err)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    bool may_replace = run->overwrite || stamp.kind == TB_PATH_ABSENT ||
                       (stamp.kind == TB_PATH_FILE && (stamp.size == 0 || is_ours(path, banner)));
    if (!may_replace)
        return tb_fail(
            err, TB_USAGE,
            "%s: exists, and this command did not write it; choose another -o, or replace "
            "it with --overwrite",
            path);
    return tb_run_may_publish(run, err) && tb_write_lone_file(run, path, data, size, err);
}
