/* crs.h: coordinate reference systems, as text that GDAL reads. Call tb_gdal_start first.
 * x is always east or longitude, and y north or latitude. */
#ifndef TB_CRS_H
#define TB_CRS_H

#include "base/text.h"

#define TB_DEGREE (3.14159265358979323846 / 180)

struct tb_crs_facts {
    bool on_globe;                         /* it can be related to other systems */
    bool geographic, mercator, transverse; /* the last is a transverse Mercator */
    int south_axis;                        /* where the other runs west, 1 for x or 2 for y; or 0 */
    int utm_zone;                          /* or 0 */
    double unit;                           /* metres, or radians when geographic */
    double radius, flattening;
    struct tb_phrase name;
};

/* NULL stands for plain metres. */
bool tb_crs_describe(const char *crs, struct tb_crs_facts *facts, struct tb_error *err);

/* On the ellipsoid, at a latitude in radians. */
void tb_metres_a_radian(const struct tb_crs_facts *facts, double latitude, double *east,
                        double *north);

/* NULL is the same as any other. */
bool tb_crs_same(const char *a, const char *b);

/* What a CRS says of heights. */
struct tb_vertical {
    double unit; /* in metres; 0 when it says nothing */
    bool downward;
};

struct tb_vertical tb_crs_vertical(const char *text);
struct tb_vertical tb_crs_vertical_of(void *crs); /* as tb_crs_open gives it */

/* GDAL's spatial reference, to be released; or NULL. */
void *tb_crs_open(const char *text, struct tb_error *err);

/* These give WKT to be freed, or NULL. */
char *tb_crs_horizontal(void *spatial_reference);
char *tb_crs_parse(const char *text, struct tb_error *err);
char *tb_crs_geographic(const char *crs, struct tb_error *err); /* in degrees, on the same datum */

/* A projection in metres that is true around a point. `wide` is for a good part of the globe. */
char *tb_crs_local(const char *crs, double longitude, double latitude, bool wide,
                   struct tb_error *err);

/* The metres in a unit of length that a file or a user names, or 0. It needs no GDAL. */
double tb_unit_metres(const char *name);

static inline bool tb_is_foot(double metres)
{
    return metres > 0.304 && metres < 0.306;
}

struct tb_transform;

struct tb_transform *tb_transform_open(const char *from, const char *to, struct tb_error *err);
void tb_transform_close(struct tb_transform *transform); /* takes NULL */

/* A point that has no image becomes NaN. NULL leaves all as they are. Safe from many threads. */
void tb_transform_points(struct tb_transform *transform, int count, double *x, double *y);

/* Between `crs` and degrees on its own datum. */
bool tb_convert_degrees(const char *crs, bool to_degrees, int count, double *x, double *y,
                        struct tb_error *err);

/* Map length over ground length at a point, along the axis where it is further from 1; or 1. */
double tb_crs_stretch(const char *crs, const struct tb_crs_facts *facts, double x, double y);

#endif
