#include "base/os/process.h"

#include "base/os/internal.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

void tb_process_start(int *count, char ***words)
{
    (void)count, (void)words;
    signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    /* Left to itself, malloc hands each tile's scratch back to the system and faults it in again.
     */
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

long tb_os_process_id(void)
{
    return getpid();
}

void tb_print(FILE *stream, const char *text)
{
    fputs(text, stream);
}

bool tb_stderr_is_terminal(void)
{
    return isatty(STDERR_FILENO);
}

double tb_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void tb_pause(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

void *tb_library_open(const char *name)
{
    return dlopen(name, RTLD_LAZY);
}

void *tb_library_function(void *library, const char *name)
{
    return dlsym(library, name);
}

const char *tb_library_failure(void)
{
    return dlerror();
}

const char *tb_library_path(const void *function)
{
    Dl_info info;
    return function && dladdr(function, &info) ? info.dli_fname : NULL;
}
