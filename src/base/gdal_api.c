#include "base/gdal_api.h"

#include "base/grid.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define DEFINE(name) __typeof__(tb_gdal_##name) tb_gdal_##name;
TB_GDAL_FUNCTIONS(DEFINE)

#define ROW(name) {#name, &tb_gdal_##name},
static const struct {
    const char *name;
    void *pointer;
} functions[] = {TB_GDAL_FUNCTIONS(ROW)};

static char failure[512];

static void load(void)
{
    void *library = dlopen(TB_GDAL_LIBRARY, RTLD_LAZY), *found = library;
    for (size_t i = 0; found && i < TB_COUNT(functions); i++) {
        found = dlsym(library, functions[i].name);
        memcpy(functions[i].pointer, &found, sizeof found);
    }
    if (!found)
        snprintf(failure, sizeof failure, "%s", dlerror());
}

bool tb_gdal_load(const char *subject, const char *need, struct tb_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return !failure[0] ||
           tb_fail(err, TB_SYSTEM,
                   "%s: GDAL is needed %s, and cannot be loaded (%s); install GDAL %d.%d, which "
                   "Debian and Ubuntu call " TB_GDAL_PACKAGE,
                   subject, need, failure, GDAL_VERSION_MAJOR, GDAL_VERSION_MINOR);
}
