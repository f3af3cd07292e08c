#include "source/read/srtm_name.h"

#include "base/os/search.h"
#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <stdlib.h>
#include <string.h>

/* The south-west sample, in degrees. */
static bool find_corner(const char *name, double *latitude, double *longitude)
{
    struct tb_match at[TB_MOST_MATCHES];
    bool found = tb_find_pattern(name, "[ns][0-8][0-9]_?([ew])[01][0-9][0-9]", at);
    if (found) {
        const char *row = name + at[0].start, *column = name + at[1].start;
        *latitude = strtod(tb_phrase("%.2s", row + 1).text, NULL) * (strchr("sS", *row) ? -1 : 1);
        *longitude =
            strtod(tb_phrase("%.3s", column + 1).text, NULL) * (strchr("wW", *column) ? -1 : 1);
    }
    return found;
}

bool tb_place_by_srtm_name(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_path name = tb_raster_plain_name(raster);
    const char *path = name.text;
    double south, west;
    if (raster->placed || !tb_ends_with(path, ".hgt") ||
        TB_MIN(raster->width, raster->height) < 2 ||
        !find_corner(tb_path_name(path), &south, &west))
        return true;
    double across = 1.0 / (raster->width - 1), down = 1.0 / (raster->height - 1);
    memcpy(raster->transform,
           (double[]){west - across / 2, across, 0, south + 1 + down / 2, 0, -down},
           sizeof raster->transform);
    raster->placed = true;
    raster->is_picture = false;
    raster->height_unit = 1;
    if (!tb_gdal_start(raster->run, path, false, err))
        return false;
    raster->crs = tb_crs_parse("EPSG:4326", err);
    return raster->crs != NULL;
}
