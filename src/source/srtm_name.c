#include "source/srtm_name.h"

#include "source/crs.h"
#include "source/read/gdal.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* The south-west sample, in degrees. */
static bool find_corner(const char *name, double *latitude, double *longitude)
{
    regex_t corner;
    regmatch_t at[2];
    if (regcomp(&corner, "[ns][0-8][0-9]_?([ew])[01][0-9][0-9]", REG_EXTENDED | REG_ICASE) != 0)
        return false;
    bool found = regexec(&corner, name, TB_COUNT(at), at, 0) == 0;
    regfree(&corner);
    if (found) {
        const char *row = name + at[0].rm_so, *column = name + at[1].rm_so;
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
