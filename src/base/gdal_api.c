#include "base/gdal_api.h"

#include "base/grid.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/os/sync.h"

#include <stdatomic.h>
#include <string.h>

#define DEFINE(name) __typeof__(tb_gdal_##name) tb_gdal_##name;
TB_GDAL_FUNCTIONS(DEFINE)

#define ROW(name) {#name, &tb_gdal_##name},
static const struct {
    const char *name;
    void *pointer;
} functions[] = {TB_GDAL_FUNCTIONS(ROW)};

static char failure[512];
static void *_Atomic loaded;

/* An archive of terrabake brings a GDAL of its own. The data and plug-ins that the environment
 * names are then another release's, as QGIS and PostGIS leave them. */
static void use_own_data(void *library)
{
    const char *path = tb_library_path(tb_library_function(library, "GDALAllRegister"));
    struct tb_path data = tb_path_join(tb_path_folder(path ? path : "").text, "terrabake-data");
    if (!path || tb_path_stamp(data.text).kind != TB_PATH_FOLDER)
        return;
    OSRSetPROJSearchPaths((const char *const[]){data.text, NULL});
    CPLSetConfigOption("GDAL_DATA", data.text);
    CPLSetConfigOption("GDAL_DRIVER_PATH", "disable");
}

static void load(void)
{
    void *library = tb_library_open(TB_GDAL_LIBRARY), *found = library;
    for (size_t i = 0; found && i < TB_COUNT(functions); i++) {
        found = tb_library_function(library, functions[i].name);
        memcpy(functions[i].pointer, &found, sizeof found);
    }
    if (!found) {
        snprintf(failure, sizeof failure, "%s", tb_library_failure());
        return;
    }
    use_own_data(library);
    loaded = library;
}

bool tb_gdal_load(const char *subject, const char *need, struct tb_error *err)
{
    static struct tb_once once = TB_ONCE_INIT;
    tb_do_once(&once, load);
    return !failure[0] || tb_fail(err, TB_SYSTEM,
                                  "%s: GDAL is needed %s, and cannot be loaded (%s); install GDAL "
                                  "%d.%d, " TB_GDAL_WHENCE,
                                  subject, need, failure, GDAL_VERSION_MAJOR, GDAL_VERSION_MINOR);
}

json_t *tb_library_stamp(const char *path)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    return json_pack("[II]", (json_int_t)stamp.size, (json_int_t)stamp.modified_ns);
}

json_t *tb_gdal_libraries(void)
{
    static const char *const one_of_each[] = {"GDALAllRegister", "proj_info"};
    json_t *libraries = json_object();
    for (size_t i = 0; loaded && i < TB_COUNT(one_of_each); i++) {
        const char *path = tb_library_path(tb_library_function(loaded, one_of_each[i]));
        if (path)
            json_object_set_new(libraries, path, tb_library_stamp(path));
    }
    return libraries;
}
