/* gdal.h: GDAL, kept quiet, off the network and from writing beside its inputs. */
#ifndef TB_GDAL_H
#define TB_GDAL_H

#include "source/raster.h"

/* Call before any other use. Registering every driver takes time that a TIFF does not need.
 * Fails where GDAL is not installed, and blames the file or option `subject`. */
bool tb_gdal_start(const struct tb_run *run, const char *subject, bool every_driver,
                   struct tb_error *err);

/* Whether a name that is not a file's is one that GDAL may know: a URL, "NETCDF:file:z"... */
bool tb_gdal_is_address(const char *name);
bool tb_gdal_is_remote(const char *name);

/* Fails with this thread's last GDAL error, after `what`. */
bool tb_gdal_fail(const char *path, const char *what, struct tb_error *err);

/* For a file that GDAL did not open: fails if that is for want of a driver. GDAL calls it `name`.
 */
bool tb_gdal_check_raster_driver(const char *path, const char *name, struct tb_error *err);
bool tb_gdal_check_vector_driver(const char *path, struct tb_error *err);

/* Passes the files that a VRT names, at any depth, to tb_run_read. Refuses missing or short ones,
 * and URLs without --allow-network. Does nothing for any other file. It may set the raster's unit,
 * or change `name` to that of a converted copy in memory. */
bool tb_vrt_check(struct tb_raster *raster, struct tb_path *name, struct tb_error *err);

/* Opens a raster with one driver, or with any when that is NULL. */
bool tb_gdal_open(struct tb_raster *raster, const char *driver, struct tb_error *err);

/* For a raster that tb_gdal_open opened: whether a mask or an alpha band marks its voids. */
bool tb_gdal_is_masked(const struct tb_raster *raster);

/* The short name of the driver that takes a file for its own. NULL without one, or GDAL. */
const char *tb_gdal_identify(const struct tb_run *run, const char *path);

/* For a file that another reader decodes: what a world file or .aux.xml beside it says. */
bool tb_gdal_read_sidecars(struct tb_raster *raster, struct tb_error *err);

#endif
