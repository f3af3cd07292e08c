#include "source/read/prj.h"

#include "base/gdal_api.h"
#include "source/crs.h"
#include "source/read/gdal.h"

#include <string.h>

enum { LARGEST_PRJ = 1 << 16 };

static bool exists(const char *name)
{
    VSIStatBufL status;
    /* Only GDAL makes such names, for what is in an archive, so it has been started. */
    if (strncmp(name, "/vsi", 4) == 0)
        return VSIStatL(name, &status) == 0 && VSI_ISREG(status.st_mode);
    return tb_path_stamp(name).kind == TB_PATH_FILE;
}

bool tb_read_prj(struct tb_raster *raster, const char *name, struct tb_error *err)
{
    struct tb_path beside = tb_path_with_ending(name, "prj");
    if (!exists(beside.text))
        beside = tb_path_with_ending(name, "PRJ");
    if (!exists(beside.text))
        return true;
    if (tb_path_stamp(beside.text).kind == TB_PATH_FILE)
        tb_run_read(raster->run, beside.text);
    if (!tb_gdal_start(raster->run, beside.text, false, err))
        return false;
    GByte *bytes = NULL;
    if (VSIIngestFile(NULL, beside.text, &bytes, NULL, LARGEST_PRJ)) {
        const char *text = (const char *)bytes;
        raster->crs = tb_crs_parse(text + strspn(text, "\xEF\xBB\xBF \r\n"), err);
    }
    VSIFree(bytes);
    return raster->crs ||
           tb_fail(err, TB_BAD_INPUT, "%s: is not a CRS in WKT; remove it and give --source-crs",
                   beside.text);
}
