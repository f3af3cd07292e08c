/* The `terrabake` of the Linux archive. Linked statically, it starts lib/terrabake with the loader
 * and libraries beside that, so the machine needs none of its own, nor a shell or /proc. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int count, char **words)
{
    enum { SYSTEM_FAILED = 4 };
    char self[PATH_MAX], lib[PATH_MAX + 8], loader[PATH_MAX + 24], program[PATH_MAX + 24];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it */
    if (!realpath((const char *)getauxval(AT_EXECFN), self)) {
        perror("terrabake: cannot find its own folder");
        return SYSTEM_FAILED;
    }
    *strrchr(self, '/') = '\0';
    if (strpbrk(self, ":;")) {
        fprintf(stderr, "terrabake: %s: libraries cannot load from a path with : or ;\n", self);
        return SYSTEM_FAILED;
    }
    snprintf(lib, sizeof lib, "%s/lib", self);
    snprintf(loader, sizeof loader, "%s/loader", lib);
    snprintf(program, sizeof program, "%s/terrabake", lib);

    char *start[] = {loader, "--library-path", lib, program};
    const size_t added = sizeof start / sizeof *start;
    char **all = calloc(added + count, sizeof *all);
    if (all) {
        memcpy(all, start, sizeof start);
        memcpy(all + added, words + 1, count * sizeof *words);
        execv(loader, all);
    }
    fprintf(stderr, "terrabake: %s: %m; keep terrabake beside its lib folder\n", loader);
    free(all);
    return SYSTEM_FAILED;
}
