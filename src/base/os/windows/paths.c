#include "base/os/paths.h"

#include "base/grid.h"
#include "base/os/windows/native.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

static bool is_slash(char letter)
{
    return letter == '/' || letter == '\\';
}

size_t tb_path_root_length(const char *path)
{
    if (isalpha((unsigned char)path[0]) && path[1] == ':')
        return 2 + is_slash(path[2]);
    if (!is_slash(path[0]) || !is_slash(path[1]))
        return is_slash(path[0]);
    size_t length = 2;
    for (int part = 0; part < 2; part++) { /* the server and the share */
        length += strcspn(path + length, TB_SLASHES);
        length += path[length] != '\0';
    }
    return length;
}

/* Windows drops the dots and spaces that end a name, and a colon picks a drive or a stream. */
bool tb_os_is_entry_name(const char *name, size_t length)
{
    return strspn(name, ". ") < length && !memchr(name, ':', length);
}

struct tb_path tb_path_with_slashes(const char *path)
{
    struct tb_path turned = tb_path("%s", path);
    for (char *at = turned.text; (at = strchr(at, '\\'));)
        *at = '/';
    if (_strnicmp(turned.text, "//?/UNC/", 8) == 0)
        return tb_path("//%s", turned.text + 8);
    bool is_prefixed = strncmp(turned.text, "//?/", 4) == 0;
    return is_prefixed && tb_path_root_length(turned.text + 4) == 3 ? tb_path("%s", turned.text + 4)
                                                                    : turned;
}

static int widen(struct tb_native_path *wide, const char *path)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text,
                               TB_COUNT(wide->text));
}

struct tb_path tb_path_from_native(const wchar_t *native)
{
    struct tb_path path;
    if (!WideCharToMultiByte(CP_UTF8, 0, native, -1, path.text, sizeof path.text, NULL, NULL))
        path.text[0] = '\0';
    return tb_path_with_slashes(path.text);
}

struct tb_path tb_path_folded(const char *path)
{
    struct tb_native_path wide, upper;
    bool ok = widen(&wide, path) && LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, wide.text, -1,
                                                 upper.text, TB_COUNT(upper.text));
    return ok ? tb_path_from_native(upper.text) : tb_path("%s", path);
}

bool tb_path_has_wildcard(const char *typed)
{
    return strpbrk(typed, "*?") && !strstr(typed, "://");
}

struct tb_path tb_temporary_folder(void)
{
    struct tb_native_path folder;
    return GetTempPathW(TB_COUNT(folder.text), folder.text) ? tb_path_from_native(folder.text)
                                                            : tb_path(".");
}

/* With any ending too, as in con.png. Windows 11 allows that, but Git and Windows 10 do not. */
static bool is_device_name(const char *name)
{
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$", NULL};
    struct tb_phrase stem = tb_trimmed(name, strcspn(name, "./"));
    bool is_port = _strnicmp(stem.text, "com", 3) == 0 || _strnicmp(stem.text, "lpt", 3) == 0;
    return tb_name_index(devices, stem.text) >= 0 ||
           (is_port && stem.text[3] >= '1' && stem.text[3] <= '9' && !stem.text[4]);
}

static DWORD fault_in_names(const char *path)
{
    if (!path[0] || strlen(path) + 1 >= sizeof(struct tb_path))
        return ERROR_PATH_NOT_FOUND;
    if (strncmp(path, "//./", 4) == 0)
        return ERROR_BAD_DEVICE;
    const char *names = path + tb_path_root_length(path);
    if (strpbrk(names, "<>:\"|?*"))
        return ERROR_INVALID_NAME;
    for (; *names; names += strspn(names, "/")) {
        if (is_device_name(names))
            return ERROR_BAD_DEVICE;
        names += strcspn(names, "/");
    }
    return ERROR_SUCCESS;
}

/* Windows itself reads . and .. before it looks at the disk, so this is what any program opens. */
static bool complete(struct tb_native_path *full, const char *path)
{
    struct tb_native_path wide;
    DWORD room = sizeof(struct tb_path);
    DWORD length = widen(&wide, path) ? GetFullPathNameW(wide.text, room, full->text, NULL) : 0;
    if (length == 0 || length >= room) {
        SetLastError(ERROR_PATH_NOT_FOUND);
        return false;
    }
    if (length > 3 && full->text[length - 1] == L'\\')
        full->text[length - 1] = L'\0';
    return true;
}

bool tb_native_path(struct tb_native_path *native, const char *path)
{
    struct tb_path plain = tb_path_with_slashes(path);
    struct tb_native_path full;
    DWORD fault = fault_in_names(plain.text);
    SetLastError(fault);
    if (fault || !complete(&full, plain.text))
        return false;
    bool is_prefixed = wcsncmp(full.text, L"\\\\?\\", 4) == 0;
    bool is_share = !is_prefixed && full.text[0] == L'\\';
    const wchar_t *prefix = is_prefixed ? L"" : is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    wcscpy(native->text, prefix);
    wcscat(native->text, full.text + is_share);
    return true;
}

/* Links and junctions followed, and each name in its true case and length. */
static bool resolve(const char *path, struct tb_path *resolved)
{
    HANDLE file = tb_native_open(path, 0, OPEN_EXISTING, 0);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    struct tb_native_path native;
    DWORD length = GetFinalPathNameByHandleW(file, native.text, TB_COUNT(native.text), 0);
    CloseHandle(file);
    if (length == 0 || length >= TB_COUNT(native.text))
        return false;
    *resolved = tb_path_from_native(native.text);
    return true;
}

struct tb_path tb_path_absolute(const char *path)
{
    struct tb_native_path full;
    if (!complete(&full, path[0] ? tb_path_with_slashes(path).text : "."))
        return tb_path("%s", path);
    struct tb_path whole = tb_path_from_native(full.text), known = whole, resolved;
    while (!resolve(known.text, &resolved)) {
        if (strlen(known.text) <= tb_path_root_length(known.text))
            return whole;
        known = tb_path_folder(known.text);
    }
    const char *rest = whole.text + strlen(known.text);
    rest += *rest == '/';
    bool is_root = strlen(resolved.text) <= tb_path_root_length(resolved.text);
    if (!is_root && tb_ends_with(resolved.text, "/"))
        resolved.text[strlen(resolved.text) - 1] = '\0';
    return !*rest ? resolved
                  : tb_path("%s%s%s", resolved.text, tb_ends_with(resolved.text, "/") ? "" : "/",
                            rest);
}
