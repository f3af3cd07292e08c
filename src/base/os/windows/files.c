/* Files that are open, and what is known of one by its path. */
#include "base/os/files.h"

#include "base/grid.h"
#include "base/os/windows/native.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <tiffio.h>
#include <winternl.h>

struct tb_phrase tb_native_message(DWORD error)
{
    wchar_t wide[160];
    struct tb_phrase text;
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    if (!FormatMessageW(flags, NULL, error, 0, wide, TB_COUNT(wide), NULL) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text.text, sizeof text.text, NULL, NULL))
        return tb_phrase("error %lu", error);
    return tb_trimmed(text.text, strcspn(text.text, ".\r\n"));
}

static bool is_in_use(DWORD error)
{
    return error == ERROR_SHARING_VIOLATION || error == ERROR_LOCK_VIOLATION ||
           error == ERROR_USER_MAPPED_FILE;
}

static struct tb_phrase cause_and_remedy(DWORD error)
{
    if (is_in_use(error))
        return tb_phrase("another program has it open; close it there, and run this again");
    if (error == ERROR_BAD_DEVICE)
        return tb_phrase("Windows keeps con, prn, aux, nul, com1 and the like for devices, with "
                         "any ending; choose another name");
    if (error == ERROR_INVALID_NAME)
        return tb_phrase("a name on Windows has at most 255 characters, and none of < > : \" | ? "
                         "*; choose another");
    const char *remedy =
        error == ERROR_DISK_FULL || error == ERROR_HANDLE_DISK_FULL    ? "; free some space"
        : error == ERROR_ACCESS_DENIED || error == ERROR_WRITE_PROTECT ? "; check its permissions"
                                                                       : "";
    return tb_phrase("%s%s", tb_native_message(error).text, remedy);
}

bool tb_os_failed(const char *path, const char *action, struct tb_error *err)
{
    DWORD error = GetLastError();
    tb_error_set(err, TB_SYSTEM, "%s: cannot %s: %s", path, action, cause_and_remedy(error).text);
    SetLastError(error);
    return false;
}

/* A file that is being deleted, or scanned for viruses, gives ERROR_ACCESS_DENIED too. */
bool tb_native_may_retry(int *tries)
{
    enum { MOST_TRIES = 30, STEP_MS = 10 }; /* 4.65 s in all */
    DWORD error = GetLastError();
    if ((!is_in_use(error) && error != ERROR_ACCESS_DENIED) || ++*tries > MOST_TRIES)
        return false;
    Sleep(*tries * STEP_MS);
    return true;
}

HANDLE tb_native_open(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    struct tb_native_path native;
    if (!tb_native_path(&native, path))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(native.text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       NULL, creation, flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static uint64_t join(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* Windows counts in 100 ns from 1601. A time that the disk does not keep is 0. */
static int64_t nanoseconds(int64_t ticks)
{
    const int64_t ticks_at_1970 = 116444736000000000;
    return TB_CLAMP(ticks - ticks_at_1970, 0, INT64_MAX / 100) * 100;
}

struct tb_stamp tb_path_stamp(const char *path)
{
    HANDLE file = tb_native_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return (struct tb_stamp){.kind = TB_PATH_ABSENT};
    BY_HANDLE_FILE_INFORMATION facts;
    FILE_BASIC_INFO times;
    bool known = GetFileInformationByHandle(file, &facts) &&
                 GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times);
    CloseHandle(file);
    if (!known)
        return (struct tb_stamp){.kind = TB_PATH_OTHER};
    int64_t modified = nanoseconds(times.LastWriteTime.QuadPart);
    int64_t changed = nanoseconds(times.ChangeTime.QuadPart);
    return (struct tb_stamp){
        .kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? TB_PATH_FOLDER : TB_PATH_FILE,
        .size = join(facts.nFileSizeHigh, facts.nFileSizeLow),
        .device = facts.dwVolumeSerialNumber,
        .inode = join(facts.nFileIndexHigh, facts.nFileIndexLow),
        .modified_ns = modified,
        .changed_ns = changed ? changed : modified,
    };
}

int64_t tb_file_clock(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return nanoseconds((int64_t)join(now.dwHighDateTime, now.dwLowDateTime));
}

/* Symbolic links and junctions. OneDrive's files are reparse points too, but lead nowhere else. */
bool tb_path_is_link(const char *path)
{
    HANDLE file =
        tb_native_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    FILE_ATTRIBUTE_TAG_INFO facts;
    bool known = GetFileInformationByHandleEx(file, FileAttributeTagInfo, &facts, sizeof facts);
    CloseHandle(file);
    return known && facts.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(facts.ReparseTag);
}

static bool open_with(struct tb_file *file, const char *path, DWORD access, DWORD creation,
                      DWORD flags)
{
    *file = (struct tb_file){.path = tb_path("%s", path)};
    int tries = 0;
    do
        file->descriptor.handle = tb_native_open(path, access, creation, flags);
    while (file->descriptor.handle == INVALID_HANDLE_VALUE && is_in_use(GetLastError()) &&
           tb_native_may_retry(&tries));
    file->open = file->descriptor.handle != INVALID_HANDLE_VALUE;
    return file->open;
}

bool tb_file_open(struct tb_file *file, const char *path, struct tb_error *err)
{
    if (!open_with(file, path, GENERIC_READ, OPEN_EXISTING, 0)) {
        DWORD error = GetLastError();
        return is_in_use(error) || error == ERROR_ACCESS_DENIED ||
                       tb_path_stamp(path).kind != TB_PATH_ABSENT
                   ? (SetLastError(error), tb_os_failed(path, "open", err))
                   : tb_os_fail_absent(path, err);
    }
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file->descriptor.handle) != FILE_TYPE_DISK ||
        !GetFileInformationByHandle(file->descriptor.handle, &facts) ||
        facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        return tb_os_fail_irregular(file, err);
    file->size = join(facts.nFileSizeHigh, facts.nFileSizeLow);
    return true;
}

bool tb_file_create(struct tb_file *file, const char *path, struct tb_error *err)
{
    const DWORD access = GENERIC_READ | GENERIC_WRITE;
    if (open_with(file, path, access, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT))
        return true;
    if (GetLastError() != ERROR_FILE_EXISTS)
        return tb_os_failed(path, "create", err);
    if (tb_path_is_link(path))
        return tb_fail(err, TB_SYSTEM, "%s: cannot create: it is a link; remove it", path);
    return open_with(file, path, access, TRUNCATE_EXISTING, 0) || tb_os_failed(path, "create", err);
}

bool tb_file_reopen(struct tb_file *file, const char *path, struct tb_error *err)
{
    LARGE_INTEGER size;
    if (!open_with(file, path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING,
                   FILE_FLAG_OPEN_REPARSE_POINT) ||
        !GetFileSizeEx(file->descriptor.handle, &size))
        return tb_os_failed(path, "open", err);
    file->size = size.QuadPart;
    return true;
}

void tb_touch_file(const char *path)
{
    struct tb_file file;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (open_with(&file, path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT))
        SetFileTime(file.descriptor.handle, NULL, NULL, &now);
    tb_file_close(&file);
}

struct tiff *tb_file_open_tiff(const char *path, const char *mode)
{
    struct tb_native_path native;
    return tb_native_path(&native, path) ? TIFFOpenW(native.text, mode) : NULL;
}

bool tb_file_scratch(struct tb_file *file, const char *folder, struct tb_error *err)
{
    static atomic_uint count;
    bool ok;
    do {
        struct tb_phrase name = tb_phrase(".scratch-%ld-%u", tb_os_process_id(), count++);
        ok = open_with(file, tb_path_join(folder, name.text).text, GENERIC_READ | GENERIC_WRITE,
                       CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    } while (!ok && GetLastError() == ERROR_FILE_EXISTS);
    return ok || tb_os_failed(folder, "create a scratch file", err);
}

static OVERLAPPED position(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static DWORD one_call_of(size_t size)
{
    return (DWORD)TB_MIN(size, (size_t)1 << 30);
}

bool tb_file_read(const struct tb_file *file, uint64_t offset, void *data, size_t size,
                  struct tb_error *err)
{
    if (size > 0 && offset > INT64_MAX - size) /* Windows gives such offsets other meanings */
        return tb_os_fail_truncated(file, err);
    for (size_t done = 0; done < size;) {
        OVERLAPPED at = position(offset + done);
        DWORD got = 0;
        if (!ReadFile(file->descriptor.handle, (char *)data + done, one_call_of(size - done), &got,
                      &at) &&
            GetLastError() != ERROR_HANDLE_EOF)
            return tb_os_failed(file->path.text, "read", err);
        if (got == 0)
            return tb_os_fail_truncated(file, err);
        done += got;
    }
    return true;
}

bool tb_file_write(const struct tb_file *file, uint64_t offset, const void *data, size_t size,
                   struct tb_error *err)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED at = position(offset + done);
        DWORD put;
        if (!WriteFile(file->descriptor.handle, (const char *)data + done, one_call_of(size - done),
                       &put, &at))
            return tb_os_failed(file->path.text, "write", err);
        done += put;
    }
    return true;
}

bool tb_file_finish(struct tb_file *file, struct tb_error *err)
{
    file->open = false;
    return CloseHandle(file->descriptor.handle) || tb_os_failed(file->path.text, "write", err);
}

void tb_file_close(struct tb_file *file)
{
    DWORD earlier = GetLastError();
    if (file->open)
        CloseHandle(file->descriptor.handle);
    file->open = false;
    SetLastError(earlier);
}

bool tb_sync_file(const char *path, struct tb_error *err)
{
    struct tb_file file;
    bool ok = (open_with(&file, path, GENERIC_WRITE, OPEN_EXISTING, 0) &&
               FlushFileBuffers(file.descriptor.handle)) ||
              tb_os_failed(path, "write", err);
    tb_file_close(&file);
    return ok;
}

struct tb_phrase tb_boot_id(void)
{
    struct {
        int64_t started, now, zone_bias, zone, clock_changes, slept;
    } times;
    if (NtQuerySystemInformation(SystemTimeOfDayInformation, &times, sizeof times, NULL) != 0)
        return tb_phrase("%s", "");
    return tb_phrase("%" PRId64, times.started - times.clock_changes);
}
