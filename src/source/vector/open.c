#include "source/vector/features.h"

#include "base/gdal_api.h"
#include "source/gdal/describe.h"
#include "source/gdal/gdal.h"

#include <string.h>

/* Zipping a folder puts the Shapefiles one level down. */
static struct tb_path place_in_zip(const char *path)
{
    struct tb_path root = tb_path("/vsizip/%s", path), place = root;
    char **members = VSIReadDirRecursive(root.text);
    int places = 0;
    for (char **member = members; member && *member; member++) {
        if (!tb_ends_with(*member, ".shp") || tb_path_name(*member)[0] == '.')
            continue;
        struct tb_path folder = tb_path_folder(tb_path_join(root.text, *member).text);
        places += places == 0 || strcmp(folder.text, place.text) != 0;
        place = folder;
    }
    CSLDestroy(members);
    return places == 1 ? place : root;
}

void *tb_vector_open(struct tb_run *run, const char *path, struct tb_error *err)
{
    static const char *const options[] = {"@WRITE_GFS=NO", NULL}; /* GML's notes beside its file */
    bool exists = tb_path_stamp(path).kind != TB_PATH_ABSENT;
    if (!exists && !(tb_gdal_is_remote(path) && run->allow_network)) {
        tb_error_set(err, TB_BAD_INPUT, "%s: %s", path,
                     tb_gdal_is_remote(path) ? "is a URL; add --allow-network to fetch it"
                                             : "no such file");
        return NULL;
    }
    if (!tb_gdal_start(run, path, true, err))
        return NULL;
    bool is_zipped = exists && tb_ends_with(path, ".zip");
    GDALDatasetH dataset = GDALOpenEx(is_zipped ? place_in_zip(path).text : path,
                                      GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, NULL, options, NULL);
    if (!dataset) {
        tb_gdal_fail(path, "cannot be read as vector data, such as GeoJSON or a GeoPackage", err);
        tb_gdal_check_vector_driver(path, err);
        return NULL;
    }
    tb_run_read(run, path);
    CPLErrorReset();
    char **files = tb_gdal_files(run, dataset, path); /* a VRT opens its sources only now */
    for (char **file = files; file && *file; file++)
        tb_run_read(run, *file);
    CSLDestroy(files);
    if (CPLGetLastErrorType() < CE_Failure)
        return dataset;
    bool is_refused = !run->allow_network && tb_gdal_is_remote(CPLGetLastErrorMsg());
    tb_gdal_fail(path,
                 is_refused ? "names a URL; add --allow-network to fetch it"
                            : "names a file that cannot be read",
                 err);
    GDALClose(dataset);
    return NULL;
}
