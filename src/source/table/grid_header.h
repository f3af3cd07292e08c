/* grid_header.h: the lines above the values of an Esri, GRASS or Surfer ASCII grid. */
#ifndef TB_GRID_HEADER_H
#define TB_GRID_HEADER_H

#include "source/read/input.h"
#include "source/table/numbers.h"

enum { TB_GRID_KEYS = 14 };
enum tb_grid_dialect { TB_GRID_ESRI, TB_GRID_GRASS, TB_GRID_SURFER };

/* Start from {0}. */
struct tb_grid_header {
    enum tb_grid_dialect dialect; /* Surfer's rows run from the south */
    bool has[TB_GRID_KEYS];
    struct tb_number values[TB_GRID_KEYS];
    struct tb_notation notation;
    char void_word[16]; /* a nodata value that is no number */
    char separator;
    const struct tb_number *nodata; /* or NULL */
};

/* From a file's first bytes, which end with a NUL. */
bool tb_is_grid_header(const char *head);

/* Sets the raster's format and size, and leaves *line at the first line of values. */
bool tb_read_grid_header(struct tb_raster *raster, struct tb_grid_header *header,
                         struct tb_lines *lines, char **line, struct tb_error *err);

/* Sets its place and scale, once the header's notation is settled. */
bool tb_place_by_grid_header(struct tb_raster *raster, const struct tb_grid_header *header,
                             struct tb_error *err);

#endif
