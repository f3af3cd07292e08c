#include "base/os/files.h"

#include "base/grid.h"
#include "base/os/internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tiffio.h>
#include <time.h>
#include <unistd.h>

bool tb_os_failed(const char *path, const char *action, struct tb_error *err)
{
    int cause = errno;
    const char *remedy = cause == ENOSPC || cause == EDQUOT ? "; free some space"
                         : cause == EACCES || cause == EPERM || cause == EROFS
                             ? "; check its permissions"
                             : "";
    return tb_fail(err, TB_SYSTEM, "%s: cannot %s: %s%s", path, action, strerror(cause), remedy);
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

int64_t tb_file_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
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
        return errno == ENOENT || errno == ENOTDIR ? tb_os_fail_absent(path, err)
                                                   : tb_os_failed(path, "open", err);
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return tb_os_fail_irregular(file, err);
    file->size = status.st_size;
    return true;
}

bool tb_file_create(struct tb_file *file, const char *path, struct tb_error *err)
{
    return open_with(file, path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW) ||
           tb_os_failed(path, "create", err);
}

bool tb_file_reopen(struct tb_file *file, const char *path, struct tb_error *err)
{
    struct stat status;
    if (!open_with(file, path, O_RDWR | O_NOFOLLOW) || fstat(file->descriptor, &status) != 0)
        return tb_os_failed(path, "open", err);
    file->size = status.st_size;
    return true;
}

void tb_touch_file(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

struct tiff *tb_file_open_tiff(const char *path, const char *mode)
{
    return TIFFOpen(path, mode);
}

bool tb_file_scratch(struct tb_file *file, const char *folder, struct tb_error *err)
{
    *file = (struct tb_file){.path = tb_path_join(folder, ".scratch-XXXXXX")};
    file->descriptor = mkostemp(file->path.text, O_CLOEXEC);
    if (file->descriptor < 0)
        return tb_os_failed(folder, "create a scratch file", err);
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
            return tb_os_fail_truncated(file, err);
        if (got < 0 && errno != EINTR)
            return tb_os_failed(file->path.text, "read", err);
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
            return tb_os_failed(file->path.text, "write", err);
        done += TB_MAX(put, 0);
    }
    return true;
}

bool tb_file_finish(struct tb_file *file, struct tb_error *err)
{
    file->open = false;
    return close(file->descriptor) == 0 || tb_os_failed(file->path.text, "write", err);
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

bool tb_sync_file(const char *path, struct tb_error *err)
{
    struct tb_file file;
    /* EINVAL is from a file system that has nothing to wait for. */
    bool ok = (open_with(&file, path, O_WRONLY) &&
               (fdatasync(file.descriptor) == 0 || errno == EINVAL)) ||
              tb_os_failed(path, "write", err);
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

bool tb_may_replace(const char *path, struct tb_error *err)
{
    (void)path, (void)err;
    return true;
}

bool tb_rename(const char *from, const char *to, struct tb_error *err)
{
    return rename(from, to) == 0 || tb_os_failed(to, "replace", err);
}

bool tb_remove_file(const char *path, struct tb_error *err)
{
    return unlink(path) == 0 || errno == ENOENT || tb_os_failed(path, "remove", err);
}

bool tb_os_make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST;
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
        return tb_os_failed(path, "list", err);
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
        return tb_os_failed(path, "open", err);
    while (flock(lock->descriptor, exclusive ? LOCK_EX : LOCK_SH) != 0)
        if (errno != EINTR)
            return tb_os_failed(path, "lock", err);
    return true;
}
