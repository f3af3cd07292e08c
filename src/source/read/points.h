/* points.h: rows of x, y and z in a text file, with any separator, decimal mark and line end. */
#ifndef TB_POINTS_H
#define TB_POINTS_H

#include "base/error.h"

/* z is NaN where a row leaves it empty. */
typedef bool tb_point_visitor(void *context, const double point[3], size_t line,
                              struct tb_error *err);

/* Titles may come first, and a header may name the columns; otherwise they are the first three. */
bool tb_read_points(const char *path, tb_point_visitor *visit, void *context, struct tb_error *err);

/* From a file's first bytes. `named` says that its name claims so. */
bool tb_looks_like_points(const char *head, size_t size, bool named);

#endif
