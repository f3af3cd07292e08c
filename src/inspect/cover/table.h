/* table.h: text tables of numbers, as people type them and spreadsheets save them.
 *
 * Cells are parted by commas, semicolons, tabs, bars or spaces. A header names the columns in any
 * order, and may have a title above it; without one, columns come in the order of `columns`. */
#ifndef TB_TABLE_H
#define TB_TABLE_H

#include "base/grid.h"
#include "base/run.h"

enum { TB_TABLE_COLUMNS = 6 };

struct tb_table_column {
    const char *names[8]; /* the first is its own; ends with NULL */
    double min, max;
};

struct tb_table_shape {
    int count, required; /* the first `required` columns must be there */
    struct tb_table_column columns[TB_TABLE_COLUMNS];
    bool on_the_ground; /* whether the columns are two of a scene's three axes */
    bool on_the_globe;  /* whether the first two are a longitude and a latitude */
    bool tile_paths;    /* whether the first three may share a cell: tiles/12/654/1583.png */
};

struct tb_table_row {
    double values[TB_TABLE_COLUMNS]; /* NAN where left out */
    int line;                        /* 0 for an option's value */
    unsigned doubtful[2]; /* a bit for each column whose point, or comma, may mark thousands */
};

/* Start from {0} and free rows.data at the end. */
struct tb_table {
    struct tb_run *run; /* for warnings; may be NULL */
    struct tb_buffer rows;
    size_t count;
};

/* Adds to the table. */
bool tb_table_load(struct tb_table *table, const struct tb_table_shape *shape, const char *path,
                   struct tb_error *err);

/* At least one row, from an option's values, as in --view 7.6,45.9,12, and a file or NULL. */
bool tb_table_gather(struct tb_table *table, const struct tb_table_shape *shape, const char *option,
                     struct tb_list values, const char *path, struct tb_error *err);

#endif
