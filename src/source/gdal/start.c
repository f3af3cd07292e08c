#include "source/gdal/gdal.h"

#include "base/gdal_api.h"
#include "base/os/network.h"

#include <ctype.h>
#include <string.h>

static const char *const remote_prefixes[] = {
    "/vsicurl/",
    "/vsicurl?",
    "/vsicurl_streaming/",
    "/vsis3/",
    "/vsis3_streaming/",
    "/vsigs/",
    "/vsigs_streaming/",
    "/vsiaz/",
    "/vsiadls/",
    "/vsiaz_streaming/",
    "/vsioss/",
    "/vsioss_streaming/",
    "/vsiswift/",
    "/vsiswift_streaming/",
    "/vsiwebhdfs/",
    "/vsihdfs/",
};

/* These reach servers by ways of their own, or only make sense with one. */
static const char *const remote_drivers[] = {
    "HTTP",         "WMS",    "WMTS",       "WCS",           "PostGISRaster", "GeoRaster",
    "DAAS",         "EEDAI",  "PLMOSAIC",   "PLSCENES",      "NGW",           "OGCAPI",
    "STACIT",       "STACTA", "TileDB",     "WFS",           "OAPIF",         "CSW",
    "EEDA",         "Carto",  "AmigoCloud", "Elasticsearch", "PostgreSQL",    "MySQL",
    "MSSQLSpatial", "ODBC",   "OCI",        "HANA",          "MongoDBv3",     "OGR_OGDI",
    NULL,
};

/* Reading an MRF writes its cache to whatever path it names. GDAL pads a short TGA. GPSBabel runs
 * another program. */
static const char *const unsafe_drivers[] = {"MRF", "TGA", "GPSBabel", NULL};

static const char refusal[] = "it names a URL; add --allow-network to fetch it";

bool tb_gdal_is_remote(const char *name)
{
    for (size_t i = 0; i < TB_COUNT(remote_prefixes); i++)
        if (strstr(name, remote_prefixes[i]))
            return true;
    return strstr(name, "://") && strncmp(name, "HDF5:", 5) != 0;
}

bool tb_gdal_is_address(const char *name)
{
    size_t driver = 0;
    while (isupper((unsigned char)name[driver]) || isdigit((unsigned char)name[driver]) ||
           name[driver] == '_')
        driver++;
    return (driver > 2 && name[driver] == ':') || strncmp(name, "/vsi", 4) == 0 ||
           tb_gdal_is_remote(name);
}

static void *refuse_file(void *context, const char *name, const char *access)
{
    (void)context, (void)name, (void)access;
    CPLError(CE_Failure, CPLE_AppDefined, "%s", refusal);
    return NULL;
}

static int refuse_stat(void *context, const char *name, VSIStatBufL *status, int flags)
{
    (void)context, (void)name, (void)status, (void)flags;
    return -1;
}

static CPLHTTPResult *refuse_fetch(const char *url, CSLConstList options, GDALProgressFunc progress,
                                   void *progress_context, CPLHTTPFetchWriteFunc write,
                                   void *write_context, void *context)
{
    (void)url, (void)options, (void)progress, (void)progress_context, (void)write;
    (void)write_context, (void)context;
    CPLHTTPResult *result = CPLCalloc(1, sizeof *result);
    result->nStatus = 1;
    result->pszErrBuf = CPLStrdup(refusal);
    return result;
}

/* tb_vrt_check gives the clear message. This stops whatever other format can name a URL. */
static void shut_network(void)
{
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->open = refuse_file;
    callbacks->stat = refuse_stat;
    for (size_t i = 0; i < TB_COUNT(remote_prefixes); i++)
        VSIInstallPluginHandler(remote_prefixes[i], callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
    CPLHTTPSetFetchCallback(refuse_fetch, NULL);
}

static void configure(const struct tb_run *run)
{
    static const char *const settings[][2] = {
        {"GDAL_VRT_ENABLE_PYTHON", "NO"},
        {"VRT_SHARED_SOURCE", "0"},
        {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"},
        {"GTIFF_REPORT_COMPD_CS", "YES"}, /* for the vertical unit */
        {"GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE"},
        {"GDAL_NUM_THREADS", "1"},
        {"GDAL_ONE_BIG_READ", "NO"}, /* which would give zeros past the end of a short file */
        {"GDAL_READDIR_LIMIT_ON_OPEN", "64"}, /* or each tile of a mosaic lists its whole folder */
    };
    CPLSetErrorHandler(CPLQuietErrorHandler);
    for (size_t i = 0; i < TB_COUNT(settings); i++)
        CPLSetConfigOption(settings[i][0], settings[i][1]);
    GDALSetCacheMax64((GIntBig)(run->memory / 8));
    OSRSetPROJEnableNetwork(0); /* a grid fetched today would change tomorrow's bytes */
    if (!run->allow_network)
        shut_network();
    GDALRegister_GTiff();
}

static void remove_drivers(const char *const *names)
{
    for (; *names; names++) {
        GDALDriverH driver = GDALGetDriverByName(*names);
        if (driver) {
            GDALDeregisterDriver(driver);
            GDALDestroyDriver(driver);
        }
    }
}

bool tb_gdal_start(const struct tb_run *run, const char *subject, bool every_driver,
                   struct tb_error *err)
{
    static struct tb_mutex lock = TB_MUTEX_INIT;
    static bool configured, registered;
    if (!tb_gdal_load(subject, "for this format or coordinate system", err))
        return false;
    tb_lock(&lock);
    if (!configured)
        configure(run);
    configured = true;
    if (every_driver && !registered) {
        GDALAllRegister();
        remove_drivers(unsafe_drivers);
        if (!run->allow_network) {
            remove_drivers(remote_drivers);
            tb_forbid_network(); /* the netCDF library, for one, has a client of its own */
        }
        registered = true;
    }
    tb_unlock(&lock);
    CPLErrorReset();
    return true;
}

bool tb_gdal_fail(const char *path, const char *what, struct tb_error *err)
{
    const char *cause = CPLGetLastErrorMsg();
    enum tb_status status = CPLGetLastErrorNo() == CPLE_OutOfMemory ? TB_SYSTEM : TB_BAD_INPUT;
    return tb_fail(err, status, "%s: %s%s%s%s", path, what, *cause ? " (" : "", cause,
                   *cause ? ")" : "");
}

const char *tb_gdal_identify(const struct tb_run *run, const char *path)
{
    struct tb_error ignored;
    if (!tb_gdal_start(run, path, true, &ignored))
        return NULL;
    GDALDriverH driver = GDALIdentifyDriverEx(path, GDAL_OF_RASTER, NULL, NULL);
    return driver ? GDALGetDriverShortName(driver) : NULL;
}
