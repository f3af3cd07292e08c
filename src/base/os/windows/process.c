#include "base/os/process.h"

#include "base/grid.h"
#include "base/os/network.h"
#include "base/os/windows/native.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

/* The C library's own parser, as wmain would have it. Unlike the shell's it loads nothing. */
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, /* NOLINT */
                   int expand_wildcards, int *startup);

static void take_arguments(int *count, char ***words)
{
    wchar_t **wide, **environment;
    int startup = 0;
    __wgetmainargs(count, &wide, &environment, false, &startup);
    *words = calloc(*count + 1, sizeof **words);
    for (int i = 0; i < *count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        if (!*words || !((*words)[i] = malloc(size)))
            ExitProcess(TB_SYSTEM);
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, (*words)[i], size, NULL, NULL);
    }
}

/* Ends at once, as a signal does on POSIX; the journal has made that safe. Windows would stop the
 * threads and then have GDAL clean up, which can wait for ever on a lock that one of them held. */
static BOOL WINAPI on_interrupt(DWORD event)
{
    (void)event;
    return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

void tb_process_start(int *count, char ***words)
{
    take_arguments(count, words);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    SetConsoleCtrlHandler(on_interrupt, TRUE);
    SetErrorMode(SEM_FAILCRITICALERRORS); /* a script cannot answer a dialogue */
    SetDllDirectoryW(L"");                /* no DLL is taken from the folder being worked in */
}

long tb_os_process_id(void)
{
    return (long)GetCurrentProcessId();
}

/* NULL for a pipe, a file or NUL. */
static HANDLE console_of(FILE *stream)
{
    HANDLE handle = GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
    DWORD mode;
    return GetConsoleMode(handle, &mode) ? handle : NULL;
}

void tb_print(FILE *stream, const char *text)
{
    HANDLE console = console_of(stream);
    int length = console ? MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) : 0;
    wchar_t *wide = length > 0 ? calloc(length, sizeof *wide) : NULL;
    DWORD written;
    if (wide && MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length))
        WriteConsoleW(console, wide, length - 1, &written, NULL);
    else
        fputs(text, stream);
    free(wide);
    if (stream == stderr) /* which Windows buffers in a pipe */
        fflush(stream);
}

bool tb_stderr_is_terminal(void)
{
    return console_of(stderr);
}

double tb_seconds(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (double)now.QuadPart / (double)rate.QuadPart;
}

void tb_pause(double seconds)
{
    Sleep((DWORD)(seconds * 1000) + 1);
}

void *tb_library_open(const char *name)
{
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *tb_library_function(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

const char *tb_library_failure(void)
{
    static struct tb_phrase reason;
    reason = tb_native_message(GetLastError());
    return reason.text;
}

const char *tb_library_path(const void *function)
{
    static _Thread_local struct tb_path path;
    DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    struct tb_native_path native;
    if (!function || !GetModuleHandleExW(flags, function, &module) ||
        !GetModuleFileNameW(module, native.text, TB_COUNT(native.text)))
        return NULL;
    path = tb_path_from_native(native.text);
    return path.text;
}

/* The GDAL that comes with the program is built with no way to reach a server. */
void tb_forbid_network(void)
{
}
