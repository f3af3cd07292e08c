/* not_a_raster.h: files that turn up in a source's place, and are called what they are.
 *
 * `head` holds a file's first bytes and ends with a NUL. These fail when they know the file. */
#ifndef TB_NOT_A_RASTER_H
#define TB_NOT_A_RASTER_H

#include "base/error.h"

/* Before any reader: what no raster could begin like, such as a Git LFS pointer or a web page. */
bool tb_check_not_stand_in(const char *path, const char *head, size_t size, struct tb_error *err);

/* After the readers: archives, vectors, point clouds, meshes, sidecars and any other text. */
bool tb_check_not_stray(const char *path, const char *head, size_t size, struct tb_error *err);

/* For a file that should be a table. */
bool tb_check_is_text(const char *path, const char *head, size_t size, struct tb_error *err);

bool tb_is_printable(const char *head, size_t size);

/* Whether the bytes are words and lines, which samples that happen to be printable are not. */
bool tb_is_prose(const char *head, size_t size);

/* What a file is and what to do with it, by its name alone; or NULL. */
const char *tb_stray_by_name(const char *name);

#endif
