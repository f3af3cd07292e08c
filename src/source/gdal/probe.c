/* Some drivers read past the end of a file and carry on, and their headers do not give a length.
 * These are opened once more, through a file system that notices such reads. */
#include "source/gdal/length.h"

#include "base/os/files.h"
#include "base/os/sync.h"

#include <stdlib.h>
#include <string.h>

static const char prefix[] = "/vsiwatched/";

static _Thread_local struct {
    const char *only; /* the one file that is watched, or NULL for all */
    bool fell_short;
} watch;

struct watched {
    VSILFILE *file;
    struct tb_path name;
};

static void *open_watched(void *context, const char *name, const char *access)
{
    (void)context;
    struct watched *watched = strpbrk(access, "wa+") ? NULL : malloc(sizeof *watched);
    if (watched && (watched->file = VSIFOpenL(name, "rb"))) {
        watched->name = tb_path("%s", name);
        return watched;
    }
    free(watched);
    return NULL;
}

static int stat_watched(void *context, const char *name, VSIStatBufL *status, int flags)
{
    (void)context;
    return VSIStatExL(name, status, flags);
}

static vsi_l_offset tell_watched(void *handle)
{
    return VSIFTellL(((struct watched *)handle)->file);
}

static int seek_watched(void *handle, vsi_l_offset offset, int whence)
{
    return VSIFSeekL(((struct watched *)handle)->file, offset, whence);
}

static int is_at_end(void *handle)
{
    return VSIFEofL(((struct watched *)handle)->file);
}

static size_t read_watched(void *handle, void *data, size_t size, size_t count)
{
    const struct watched *watched = handle;
    /* A driver takes whatever there is of a file's start, to see what it is. */
    bool counts = !watch.only ||
                  (strcmp(watched->name.text, watch.only) == 0 && VSIFTellL(watched->file) > 0);
    size_t read = VSIFReadL(data, size, count, watched->file);
    watch.fell_short |= counts && size > 0 && read < count;
    return read;
}

static int close_watched(void *handle)
{
    int status = VSIFCloseL(((struct watched *)handle)->file);
    free(handle);
    return status;
}

static void install(void)
{
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    callbacks->open = open_watched;
    callbacks->stat = stat_watched;
    callbacks->tell = tell_watched;
    callbacks->seek = seek_watched;
    callbacks->eof = is_at_end;
    callbacks->read = read_watched;
    callbacks->close = close_watched;
    VSIInstallPluginHandler(prefix, callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}

static void read_blocks(GDALRasterBandH band, bool every_block)
{
    int width, height;
    GDALGetBlockSize(band, &width, &height);
    int right = GDALGetRasterBandXSize(band) - 1, bottom = GDALGetRasterBandYSize(band) - 1;
    double sample;
    for (int y = bottom; y >= 0 && !watch.fell_short; y = y - y % height - 1)
        for (int x = right; x >= 0; x = x - x % width - 1)
            if (GDALRasterIO(band, GF_Read, x, y, 1, 1, &sample, 1, 1, GDT_Float64, 0, 0) !=
                    CE_None ||
                !every_block)
                return;
}

bool tb_gdal_reads_past_end(const char *name, const char *driver, bool every_block)
{
    static struct tb_once once = TB_ONCE_INIT;
    tb_do_once(&once, install);
    watch.only = strcmp(driver, "ILWIS") == 0 ? "" : name; /* whose own file is lines of text */
    watch.fell_short = false;
    GDALDatasetH dataset = GDALOpenEx(tb_path("%s%s", prefix, name).text, GDAL_OF_RASTER,
                                      (const char *[]){driver, NULL}, NULL, NULL);
    if (!dataset)
        return watch.fell_short;
    double transform[6];
    GDALGetGeoTransform(dataset, transform);
    watch.only = NULL;
    for (int band = 1; band <= GDALGetRasterCount(dataset); band++)
        read_blocks(GDALGetRasterBand(dataset, band), every_block);
    bool fell_short = watch.fell_short;
    GDALClose(dataset);
    CPLErrorReset();
    return fell_short;
}
