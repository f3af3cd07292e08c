#include "source/read/srtm_name.h"

#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The digits after one of two letters, negative after the second, or NAN if they are not there. */
static double read_degrees(const char *text, const char *letters, int digits, int limit)
{
    const char *letter = *text ? strchr(letters, tolower((unsigned char)*text)) : NULL;
    if (!letter || strspn(text + 1, "0123456789") < (size_t)digits)
        return NAN;
    double degrees = strtod(tb_phrase("%.*s", digits, text + 1).text, NULL);
    return degrees >= limit ? NAN : letter == letters ? degrees : -degrees;
}

/* The south-west sample, in degrees, from N45E006 or n45_e006. */
static bool find_corner(const char *name, double *latitude, double *longitude)
{
    for (; *name; name++)
        if (!isnan(*latitude = read_degrees(name, "ns", 2, 90)) &&
            !isnan(*longitude = read_degrees(name + 3 + (name[3] == '_'), "ew", 3, 200)))
            return true;
    return false;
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
