/* Changing, listing and locking folders. */
#include "base/grid.h"
#include "base/hash.h"
#include "base/os/windows/native.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static bool found_nothing(void)
{
    DWORD error = GetLastError();
    return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
}

bool tb_may_replace(const char *path, struct tb_error *err)
{
    int tries = 0;
    do {
        HANDLE file = tb_native_open(path, DELETE, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
        if (file != INVALID_HANDLE_VALUE)
            return CloseHandle(file);
    } while (tb_native_may_retry(&tries));
    return found_nothing() || tb_os_failed(path, "replace", err);
}

/* Version control leaves files read-only, which on POSIX does not stop their removal. */
static bool delete_file(const wchar_t *path)
{
    if (DeleteFileW(path))
        return true;
    DWORD error = GetLastError(), attributes = GetFileAttributesW(path);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY)
        return SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL) && DeleteFileW(path);
    SetLastError(error);
    return false;
}

/* A file that anyone has open cannot be replaced, even by the program that reads it to make the new
 * one. If it is shared for deleting, it can still be moved out of the way. */
static bool move_over(const wchar_t *from, const wchar_t *to, const char *path)
{
    static atomic_uint count;
    if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    DWORD error = GetLastError();
    struct tb_native_path aside;
    struct tb_path name = tb_path_draft(tb_path("%s.old%u", path, count++).text);
    if (error != ERROR_ACCESS_DENIED || tb_path_stamp(path).kind != TB_PATH_FILE ||
        !tb_native_path(&aside, name.text)) {
        SetLastError(error);
        return false;
    }
    if (!MoveFileExW(to, aside.text, MOVEFILE_REPLACE_EXISTING))
        return false;
    bool ok = MoveFileExW(from, to, 0);
    error = GetLastError();
    if (ok)
        delete_file(aside.text);
    else
        MoveFileExW(aside.text, to, 0);
    SetLastError(error);
    return ok;
}

bool tb_rename(const char *from, const char *to, struct tb_error *err)
{
    struct tb_native_path source, target;
    if (!tb_native_path(&source, from) || !tb_native_path(&target, to))
        return tb_os_failed(to, "replace", err);
    int tries = 0;
    while (!move_over(source.text, target.text, to))
        if (!tb_native_may_retry(&tries))
            return tb_os_failed(to, "replace", err);
    return true;
}

bool tb_remove_file(const char *path, struct tb_error *err)
{
    struct tb_native_path native;
    if (!tb_native_path(&native, path))
        return true;
    int tries = 0;
    while (!delete_file(native.text) && !found_nothing())
        if (!tb_native_may_retry(&tries))
            return tb_os_failed(path, "remove", err);
    return true;
}

bool tb_os_make_folder(const char *path)
{
    struct tb_native_path native;
    return tb_native_path(&native, path) &&
           (CreateDirectoryW(native.text, NULL) || GetLastError() == ERROR_ALREADY_EXISTS);
}

void tb_remove_empty_folder(const char *path)
{
    struct tb_native_path native;
    if (!tb_path_is_link(path) && tb_native_path(&native, path)) /* it would take a junction */
        RemoveDirectoryW(native.text);
}

static bool remove_entry(void *folder, const char *name, struct tb_error *err)
{
    (void)err;
    tb_remove_tree(tb_path_join(folder, name).text);
    return true;
}

void tb_remove_tree(const char *path)
{
    struct tb_native_path native;
    struct tb_error ignored;
    DWORD attributes =
        tb_native_path(&native, path) ? GetFileAttributesW(native.text) : INVALID_FILE_ATTRIBUTES;
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return;
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        delete_file(native.text);
        return;
    }
    if (!tb_path_is_link(path))
        tb_list_folder(path, remove_entry, (void *)path, &ignored);
    RemoveDirectoryW(native.text);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Adds a pointer to `names` for each entry, to be freed. */
static bool read_names(const char *path, struct tb_buffer *names, size_t *size,
                       struct tb_error *err)
{
    struct tb_native_path pattern;
    if (!tb_native_path(&pattern, path))
        return tb_os_failed(path, "list", err);
    wcscat(pattern.text, pattern.text[wcslen(pattern.text) - 1] == L'\\' ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern.text, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                     NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE) /* an empty drive has not even . and .. */
        return GetLastError() == ERROR_FILE_NOT_FOUND || tb_os_failed(path, "list", err);
    bool ok = true;
    do {
        char *name = _strdup(tb_path_from_native(entry.cFileName).text);
        ok = name ? tb_append(names, size, &name, sizeof name, err)
                  : tb_fail(err, TB_SYSTEM, "%s: out of memory", path);
        if (!ok)
            free(name);
    } while (ok && FindNextFileW(search, &entry));
    ok = ok && (GetLastError() == ERROR_NO_MORE_FILES || tb_os_failed(path, "list", err));
    FindClose(search);
    return ok;
}

bool tb_list_folder(const char *path,
                    bool (*visit)(void *context, const char *name, struct tb_error *err),
                    void *context, struct tb_error *err)
{
    struct tb_buffer buffer = {0};
    size_t size = 0;
    bool ok = read_names(path, &buffer, &size, err);
    char **names = buffer.data;
    size_t count = size / sizeof *names;
    qsort(names, count, sizeof *names, by_bytes);
    for (size_t i = 0; i < count; i++) {
        if (ok && tb_path_stays_inside(names[i]))
            ok = visit(context, names[i], err);
        free(names[i]);
    }
    free(names);
    return ok;
}

/* A number that stands for a folder by whatever path it is reached, or 0 if it is not there. */
static uint64_t identity(const char *path)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    const uint64_t parts[] = {stamp.device, stamp.inode};
    return stamp.kind == TB_PATH_FOLDER ? tb_hash(parts, sizeof parts, 0) >> 2 | 1 : 0;
}

/* Windows locks no folders, and a reader may be unable to write a file in one. So each folder has a
 * byte of one empty file that the machine's users share. Locking needs only the right to read. */
bool tb_lock_folder(struct tb_file *lock, const char *path, bool exclusive, struct tb_error *err)
{
    const wchar_t *shared = _wgetenv(L"ProgramData");
    const struct tb_path places[] = {shared ? tb_path_from_native(shared) : tb_temporary_folder(),
                                     tb_temporary_folder()};
    *lock = (struct tb_file){.path = tb_path("%s", path)};
    struct tb_path locks;
    for (size_t i = 0; !lock->open && i < TB_COUNT(places); i++) {
        locks = tb_path_join(places[i].text, "terrabake.lock");
        lock->descriptor.handle = tb_native_open(locks.text, GENERIC_READ, OPEN_ALWAYS, 0);
        lock->open = lock->descriptor.handle != INVALID_HANDLE_VALUE;
    }
    if (!lock->open)
        return tb_os_failed(locks.text, "open", err);
    uint64_t byte = lock->descriptor.locked_folder = identity(path);
    OVERLAPPED at = {.Offset = (DWORD)byte, .OffsetHigh = (DWORD)(byte >> 32)};
    return LockFileEx(lock->descriptor.handle, exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0, 0, 1, 0,
                      &at) ||
           tb_os_failed(path, "lock", err);
}

bool tb_file_is_at_its_path(const struct tb_file *lock)
{
    return lock->descriptor.locked_folder &&
           identity(lock->path.text) == lock->descriptor.locked_folder;
}
