/* read.h: reading an atlas back. A level is one compressed stream, so it is read from the
 * top down. */
#ifndef TB_READ_H
#define TB_READ_H

#include "format/ktx2.h"
#include "stage/atlas/geometry.h"

/* One level of one map with its pages put back together: atlas->blocks x (block >> level) texels
 * of tb_texel_size(map->format) bytes. It belongs to one thread at a time. */
struct tb_atlas_rows;

struct tb_atlas_rows *tb_atlas_rows_open(const struct tb_folder *folder,
                                         const struct tb_atlas *atlas,
                                         const struct tb_atlas_map *map, int level,
                                         struct tb_error *err);
bool tb_atlas_rows_read(struct tb_atlas_rows *rows, int count, void *texels, struct tb_error *err);
void tb_atlas_rows_close(struct tb_atlas_rows *rows); /* takes NULL */

#endif
