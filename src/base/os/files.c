/* What is the same on every system. The rest is in posix/ and windows/. */
#include "base/os/files.h"

#include "base/grid.h"
#include "base/os/internal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tb_path tb_path(const char *format, ...)
{
    struct tb_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

struct tb_path tb_path_join(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    if (tb_path_root_length(name) > 0 || length == 0 || strcmp(folder, ".") == 0)
        return tb_path("%s", name);
    return tb_path("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

const char *tb_path_name(const char *path)
{
    const char *name = path + tb_path_root_length(path);
    for (const char *slash; (slash = strpbrk(name, TB_SLASHES));)
        name = slash + 1;
    return name;
}

struct tb_path tb_path_with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(tb_path_name(path), '.');
    return tb_path("%.*s.%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, ending);
}

struct tb_path tb_path_folder(const char *path)
{
    int length = (int)(tb_path_name(path) - path), root = (int)tb_path_root_length(path);
    return length == 0 ? tb_path(".") : tb_path("%.*s", TB_MAX(length - 1, root), path);
}

bool tb_path_stays_inside(const char *path)
{
    for (;;) {
        size_t length = strcspn(path, TB_SLASHES);
        if (!tb_os_is_entry_name(path, length))
            return false;
        if (path[length] == '\0')
            return true;
        path += length + 1;
    }
}

struct tb_path tb_path_draft(const char *path)
{
    struct tb_path name = tb_path(".%ld.%s", tb_os_process_id(), tb_path_name(path));
    return tb_path_join(tb_path_folder(path).text, name.text);
}

struct tb_phrase tb_stamp_text(struct tb_stamp stamp)
{
    return tb_phrase("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64, stamp.device,
                     stamp.inode, stamp.size, stamp.modified_ns, stamp.changed_ns);
}

bool tb_stamp_is_settled(struct tb_stamp stamp)
{
    const int64_t second = 1000000000;
    /* File times tick with the kernel's clock, or every two seconds where they have no fraction. */
    int64_t tick = stamp.changed_ns % second ? second / 50 : 2 * second;
    return tb_file_clock() - stamp.changed_ns > tick;
}

bool tb_file_append(struct tb_file *file, const void *data, size_t size, struct tb_error *err)
{
    file->size += size;
    return tb_file_write(file, file->size - size, data, size, err);
}

bool tb_file_append_from(struct tb_file *file, const struct tb_file *source, uint64_t offset,
                         uint64_t size, struct tb_error *err)
{
    char chunk[1 << 17];
    for (uint64_t done = 0; done < size; done += sizeof chunk) {
        size_t part = TB_MIN(size - done, sizeof chunk);
        if (!tb_file_read(source, offset + done, chunk, part, err) ||
            !tb_file_append(file, chunk, part, err))
            return false;
    }
    return true;
}

char *tb_load_file(const char *path, size_t limit, size_t *size, struct tb_error *err)
{
    struct tb_file file;
    if (!tb_file_open(&file, path, err))
        return NULL;
    char *data = NULL;
    if (file.size > limit)
        tb_error_set(err, TB_BAD_INPUT, "%s: %llu bytes is past the limit of %zu for such a file",
                     path, (unsigned long long)file.size, limit);
    else
        data = tb_alloc(file.size + 1, 1, err);
    if (data && !tb_file_read(&file, 0, data, file.size, err)) {
        free(data);
        data = NULL;
    }
    *size = file.size;
    tb_file_close(&file);
    return data;
}

bool tb_save_file(const char *path, const void *data, size_t size, struct tb_error *err)
{
    struct tb_file file;
    bool ok = tb_file_create(&file, path, err) && tb_file_append(&file, data, size, err) &&
              tb_file_finish(&file, err);
    tb_file_close(&file);
    return ok;
}

bool tb_file_holds(const char *path, const void *data, size_t size)
{
    struct tb_error ignored;
    size_t old_size;
    char *old = tb_load_file(path, size, &old_size, &ignored);
    bool same = old && old_size == size && memcmp(old, data, size) == 0;
    free(old);
    return same;
}

bool tb_file_is_blank(const char *path)
{
    static const char zeros[4096];
    char chunk[sizeof zeros];
    struct tb_error ignored;
    struct tb_file file;
    bool blank = tb_file_open(&file, path, &ignored);
    for (uint64_t done = 0; blank && done < file.size; done += sizeof chunk) {
        size_t part = TB_MIN(file.size - done, sizeof chunk);
        blank = tb_file_read(&file, done, chunk, part, &ignored) && memcmp(chunk, zeros, part) == 0;
    }
    tb_file_close(&file);
    return blank;
}

static bool replace_file(const char *path, const void *data, size_t size, bool durably,
                         struct tb_error *err)
{
    if (tb_file_holds(path, data, size))
        return true;
    struct tb_path draft = tb_path_draft(path);
    if (tb_save_file(draft.text, data, size, err) && (!durably || tb_sync_file(draft.text, err)) &&
        tb_rename(draft.text, path, err))
        return true;
    struct tb_error ignored;
    tb_os_failed(path, "write", err);
    tb_remove_file(draft.text, &ignored);
    return false;
}

bool tb_replace_file(const char *path, const void *data, size_t size, struct tb_error *err)
{
    return replace_file(path, data, size, false, err);
}

bool tb_replace_file_durably(const char *path, const void *data, size_t size, struct tb_error *err)
{
    return replace_file(path, data, size, true, err);
}

bool tb_make_folders(const char *path, struct tb_error *err)
{
    struct tb_path part = tb_path("%s", path);
    for (char *end = part.text + TB_MAX(tb_path_root_length(path), 1); end[-1]; end++) {
        char kept = *end;
        if (kept != '/' && kept != '\0')
            continue;
        *end = '\0';
        enum tb_path_kind kind = tb_path_stamp(part.text).kind;
        if (kind != TB_PATH_ABSENT && kind != TB_PATH_FOLDER)
            return tb_fail(err, TB_SYSTEM, "%s: is a file, not a folder; choose another -o",
                           part.text);
        if (kind == TB_PATH_ABSENT && !tb_os_make_folder(part.text))
            return tb_os_failed(part.text, "create the folder", err);
        *end = kept;
    }
    return true;
}

bool tb_os_fail_truncated(const struct tb_file *file, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT, "%s: truncated; copy or make it again", file->path.text);
}

bool tb_os_fail_absent(const char *path, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT, "%s: no such file; check the path", path);
}

bool tb_os_fail_irregular(struct tb_file *file, struct tb_error *err)
{
    tb_file_close(file);
    return tb_fail(err, TB_BAD_INPUT, "%s: not a regular file; name a file instead",
                   file->path.text);
}
