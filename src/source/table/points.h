/* points.h: a table of points in a text file: where its rows start, and which column is which. */
#ifndef TB_POINTS_H
#define TB_POINTS_H

#include "source/raster.h"
#include "source/table/split.h"

enum tb_point_axis { TB_X, TB_Y, TB_Z };

struct tb_point_table {
    char separator;
    size_t first_line; /* of points, from 1 */
    int width;         /* the cells in a row */
    bool numeric[TB_MOST_CELLS];
    struct tb_text_row header, units; /* empty where the file has none */
    char *text;                       /* which holds them, to be freed */
};

/* Titles, a header and a row of units may come before the points. */
bool tb_find_point_table(const struct tb_raster *raster, struct tb_point_table *table,
                         struct tb_error *err);

/* From a file's first bytes, which end with a NUL. */
bool tb_looks_like_points(const char *head);

/* How sure it is that x runs east and y north. */
enum tb_certainty {
    TB_BY_POSITION,
    TB_BY_LETTER, /* headed x and y, which surveyors and game engines use otherwise */
    TB_BY_NAME,
    TB_BY_OPTION,
};

struct tb_point_columns {
    int at[3];
    enum tb_certainty certainty;
    bool z_is_guessed;
    bool has_other_pair; /* of headed coordinates, such as lon and lat beside x and y */
    int other_pair[2];
    bool in_degrees;  /* they are headed longitude and latitude */
    bool y_runs_down; /* it is headed row */
    bool holds_depths;
    double units[3]; /* in metres; 0 where the header does not say */
};

/* From --columns, the header, or the order. Fails where these leave a choice. */
bool tb_choose_point_columns(const struct tb_raster *raster, const struct tb_point_table *table,
                             struct tb_point_columns *columns, struct tb_error *err);

/* Whether a row's words name an axis on the ground, as a header's do and a title's do not. */
bool tb_names_an_axis(const struct tb_text_row *row);

#endif
