/* native.h: between our UTF-8 and Windows' UTF-16. */
#ifndef TB_OS_NATIVE_H
#define TB_OS_NATIVE_H

#include "base/os/internal.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Absolute, and begun with \\?\, which lifts the limit of 260 characters. */
struct tb_native_path {
    wchar_t text[sizeof(struct tb_path) + 16];
};

/* Fails, with the last error set, for a name that is a device's or that no file can have. */
bool tb_native_path(struct tb_native_path *native, const char *path);
struct tb_path tb_path_from_native(const wchar_t *native);

/* CreateFile, sharing everything as POSIX does. Opens folders too. */
HANDLE tb_native_open(const char *path, DWORD access, DWORD creation, DWORD flags);

/* After a failure that another program's open file can cause, waits a little and gives true, until
 * a few seconds have gone by. Start `tries` from 0. */
bool tb_native_may_retry(int *tries);

/* Windows' words for an error, with no full stop. */
struct tb_phrase tb_native_message(DWORD error);

#endif
