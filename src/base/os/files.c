#include "base/os/files.h"

#include "base/grid.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool system_failed(const char *path, const char *action, struct tb_error *err)
{
    int cause = errno;
    const char *remedy = cause == ENOSPC || cause == EDQUOT ? "; free some space"
                         : cause == EACCES || cause == EPERM || cause == EROFS
                             ? "; check its permissions"
                             : "";
    return tb_fail(err, TB_SYSTEM, "%s: cannot %s: %s%s", path, action, strerror(cause), remedy);
}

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
    if (name[0] == '/' || length == 0 || strcmp(folder, ".") == 0)
        return tb_path("%s", name);
    return tb_path("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name);
}

const char *tb_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct tb_path tb_path_with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(tb_path_name(path), '.');
    return tb_path("%.*s.%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, ending);
}

struct tb_path tb_path_folder(const char *path)
{
    int length = (int)(tb_path_name(path) - path);
    return length == 0 ? tb_path(".") : tb_path("%.*s", TB_MAX(length - 1, 1), path);
}

bool tb_path_stays_inside(const char *path)
{
    for (;;) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") == length)
            return false;
        if (path[length] == '\0')
            return true;
        path += length + 1;
    }
}

struct tb_path tb_path_draft(const char *path)
{
    struct tb_path name = tb_path(".%ld.%s", (long)getpid(), tb_path_name(path));
    return tb_path_join(tb_path_folder(path).text, name.text);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

struct tb_stamp tb_path_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct tb_stamp){.kind = TB_PATH_ABSENT};
    return (struct tb_stamp){
        .kind = S_ISREG(status.st_mode)   ? TB_PATH_FILE
                : S_ISDIR(status.st_mode) ? TB_PATH_FOLDER
                                          : TB_PATH_OTHER,
        .size = status.st_size,
        .device = status.st_dev,
        .inode = status.st_ino,
        .modified_ns = nanoseconds(status.st_mtim),
        .changed_ns = nanoseconds(status.st_ctim),
    };
}

struct tb_phrase tb_stamp_text(struct tb_stamp stamp)
{
    return tb_phrase("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64, stamp.device,
                     stamp.inode, stamp.size, stamp.modified_ns, stamp.changed_ns);
}

int64_t tb_file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

bool tb_stamp_is_settled(struct tb_stamp stamp)
{
    const int64_t second = 1000000000;
    /* File times tick with the kernel's clock, or every two seconds where they have no fraction. */
    int64_t tick = stamp.changed_ns % second ? second / 50 : 2 * second;
    return tb_file_clock() - stamp.changed_ns > tick;
}

bool tb_path_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool open_with(struct tb_file *file, const char *path, int flags)
{
    *file = (struct tb_file){.path = tb_path("%s", path)};
    file->descriptor = open(path, flags | O_CLOEXEC, 0666);
    file->open = file->descriptor >= 0;
    return file->open;
}

bool tb_file_open(struct tb_file *file, const char *path, struct tb_error *err)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    if (!open_with(file, path, O_RDONLY | O_NONBLOCK))
        return errno == ENOENT || errno == ENOTDIR
                   ? tb_fail(err, TB_BAD_INPUT, "%s: no such file; check the path", path)
                   : system_failed(path, "open", err);
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        tb_file_close(file);
        return tb_fail(err, TB_BAD_INPUT, "%s: not a regular file; name a file instead", path);
    }
    file->size = status.st_size;
    return true;
}

bool tb_file_create(struct tb_file *file, const char *path, struct tb_error *err)
{
    return open_with(file, path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW) ||
           system_failed(path, "create", err);
}

bool tb_file_scratch(struct tb_file *file, const char *folder, struct tb_error *err)
{
    *file = (struct tb_file){.path = tb_path_join(folder, ".scratch-XXXXXX")};
    file->descriptor = mkostemp(file->path.text, O_CLOEXEC);
    if (file->descriptor < 0)
        return system_failed(folder, "create a scratch file", err);
    file->open = true;
    unlink(file->path.text);
    return true;
}

bool tb_file_read(const struct tb_file *file, uint64_t offset, void *data, size_t size,
                  struct tb_error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)data + done, size - done, offset + done);
        if (got == 0 || (got < 0 && errno == EINVAL))
            return tb_fail(err, TB_BAD_INPUT, "%s: truncated; copy or make it again",
                           file->path.text);
        if (got < 0 && errno != EINTR)
            return system_failed(file->path.text, "read", err);
        done += TB_MAX(got, 0);
    }
    return true;
}

bool tb_file_write(const struct tb_file *file, uint64_t offset, const void *data, size_t size,
                   struct tb_error *err)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        ssize_t put = pwrite(file->descriptor, rest, size - done, offset + done);
        if (put < 0 && errno != EINTR)
            return system_failed(file->path.text, "write", err);
        done += TB_MAX(put, 0);
    }
    return true;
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

bool tb_file_finish(struct tb_file *file, struct tb_error *err)
{
    file->open = false;
    return close(file->descriptor) == 0 || system_failed(file->path.text, "write", err);
}

void tb_file_close(struct tb_file *file)
{
    if (file->open)
        close(file->descriptor);
    file->open = false;
}

bool tb_file_is_at_its_path(const struct tb_file *file)
{
    struct stat opened, named;
    return fstat(file->descriptor, &opened) == 0 && stat(file->path.text, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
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

bool tb_sync_file(const char *path, struct tb_error *err)
{
    struct tb_file file;
    /* EINVAL is from a file system that has nothing to wait for. */
    bool ok = (open_with(&file, path, O_WRONLY) &&
               (fdatasync(file.descriptor) == 0 || errno == EINVAL)) ||
              system_failed(path, "write", err);
    tb_file_close(&file);
    return ok;
}

struct tb_phrase tb_boot_id(void)
{
    struct tb_phrase id = {""};
    struct tb_file file;
    if (open_with(&file, "/proc/sys/kernel/random/boot_id", O_RDONLY) &&
        read(file.descriptor, id.text, sizeof id.text - 1) > 0)
        id = tb_trimmed(id.text, strlen(id.text));
    tb_file_close(&file);
    return id;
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
    system_failed(path, "write", err);
    unlink(draft.text);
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

bool tb_rename(const char *from, const char *to, struct tb_error *err)
{
    return rename(from, to) == 0 || system_failed(to, "replace", err);
}

bool tb_remove_file(const char *path, struct tb_error *err)
{
    return unlink(path) == 0 || errno == ENOENT || system_failed(path, "remove", err);
}

bool tb_make_folders(const char *path, struct tb_error *err)
{
    struct tb_path part = tb_path("%s", path);
    for (char *end = part.text + 1; end[-1]; end++) {
        char kept = *end;
        if (kept != '/' && kept != '\0')
            continue;
        *end = '\0';
        enum tb_path_kind kind = tb_path_stamp(part.text).kind;
        if (kind != TB_PATH_ABSENT && kind != TB_PATH_FOLDER)
            return tb_fail(err, TB_SYSTEM, "%s: is a file, not a folder; choose another -o",
                           part.text);
        if (kind == TB_PATH_ABSENT && mkdir(part.text, 0777) != 0 && errno != EEXIST)
            return system_failed(part.text, "create the folder", err);
        *end = kept;
    }
    return true;
}

void tb_remove_empty_folder(const char *path)
{
    rmdir(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void tb_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool tb_list_folder(const char *path,
                    bool (*visit)(void *context, const char *name, struct tb_error *err),
                    void *context, struct tb_error *err)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, alphasort); /* the program keeps the C locale */
    if (count < 0)
        return system_failed(path, "list", err);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        if (ok && tb_path_stays_inside(entries[i]->d_name))
            ok = visit(context, entries[i]->d_name, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool tb_lock_folder(struct tb_file *lock, const char *path, bool exclusive, struct tb_error *err)
{
    if (!open_with(lock, path, O_RDONLY | O_DIRECTORY))
        return system_failed(path, "open", err);
    while (flock(lock->descriptor, exclusive ? LOCK_EX : LOCK_SH) != 0)
        if (errno != EINTR)
            return system_failed(path, "lock", err);
    return true;
}
