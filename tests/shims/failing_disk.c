/* Preloaded by the tests. The FAULT_AT-th call that changes the disk is where things go wrong:
 * with FAULT=kill the process dies there, and otherwise the disk is full from then on. With
 * FAULT_UNDER, only writes to files in that folder count. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fails(void)
{
    static atomic_long calls;
    const char *at = getenv("FAULT_AT"), *fault = getenv("FAULT");
    if (!at || ++calls < strtol(at, NULL, 10))
        return false;
    if (fault && strcmp(fault, "kill") == 0)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool is_watched(int descriptor)
{
    const char *folder = getenv("FAULT_UNDER");
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return !folder || (readlink(link, path, sizeof path - 1) > 0 && strstr(path, folder) == path);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    return is_watched(descriptor) && fails() ? -1 : REAL(pwrite)(descriptor, data, size, offset);
}

int rename(const char *from, const char *to)
{
    return is_watched(-1) && fails() ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    return is_watched(-1) && fails() ? -1 : REAL(unlink)(path);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
