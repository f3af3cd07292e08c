/* length.h: noticing the short files that GDAL would pad with zeros, or fail on only late. */
#ifndef TB_LENGTH_H
#define TB_LENGTH_H

#include "base/gdal_api.h"

#include <stdbool.h>

/* `name` is what was opened. */
bool tb_gdal_is_short(GDALDatasetH dataset, const char *name);

/* False when the file's length cannot be had. */
bool tb_gdal_is_shorter_than(const char *name, double least);

/* Opens a file again, reads each band's last block or every block, and sees whether any read fell
 * short. */
bool tb_gdal_reads_past_end(const char *name, const char *driver, bool every_block);

#endif
