/* Preloaded by the tests. As an artist would, it saves SAVE_FROM over SAVE_TO, in place, when the
 * program first writes to a file; or at every write, if SAVE_ALWAYS is set. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void save(const char *from_path, const char *to_path)
{
    FILE *from = fopen(from_path, "rb"), *to = fopen(to_path, "r+b");
    if (!from || !to)
        abort();
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, from)) > 0;)
        fwrite(chunk, 1, size, to);
    fclose(from);
    fclose(to);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset)
{
    static atomic_long calls;
    const char *from = getenv("SAVE_FROM"), *to = getenv("SAVE_TO");
    if (from && to && (calls++ == 0 || getenv("SAVE_ALWAYS")))
        save(from, to);
    return ((__typeof__(&pwrite))dlsym(RTLD_NEXT, "pwrite"))(descriptor, data, size, offset);
}
