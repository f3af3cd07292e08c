/* gdal_api.h: GDAL's functions, found at run time. Include this in place of GDAL's own headers.
 *
 * GDAL brings a hundred libraries with it, and loading them takes longer than a small build. So the
 * program is not linked with it: each name below stands for a pointer that tb_gdal_load fills in.
 * scripts/list-gdal-functions finds the names in the source; CPLFree is a macro for VSIFree. */
#ifndef TB_GDAL_API_H
#define TB_GDAL_API_H

#include "base/error.h"

#include <cpl_conv.h>
#include <cpl_error.h>
#include <cpl_http.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include <jansson.h>
#include <ogr_srs_api.h>

/* Call before any of them, from any thread. `need` ends the sentence "GDAL is needed ...". */
bool tb_gdal_load(const char *subject, const char *need, struct tb_error *err);

/* {path: stamp} for the files of GDAL and PROJ, or {} until they are loaded. A later run can tell
 * an upgrade by tb_library_stamp, without loading them. Both give a new reference. */
json_t *tb_gdal_libraries(void);
json_t *tb_library_stamp(const char *path);

#include <gdal_functions.h>

#endif
