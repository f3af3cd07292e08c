/* netcdf.h: how long a classic netCDF file should be. Its library reads zeros past the end. */
#ifndef TB_NETCDF_H
#define TB_NETCDF_H

#include <stddef.h>
#include <stdint.h>

/* The bytes that the header in `head` promises at the least; 0 for another format. Variables that
 * are described beyond `size` are not counted. */
double tb_netcdf_length(const uint8_t *head, size_t size);

#endif
