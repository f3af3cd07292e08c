/* request.h: what one --shape asks for. */
#ifndef TB_SHAPE_REQUEST_H
#define TB_SHAPE_REQUEST_H

#include "base/os/files.h"
#include "ops/shapes/drawing.h"

extern const char *const tb_figure_kind_names[];

enum tb_dimension { TB_WIDTH, TB_SHOULDER, TB_GRADE, TB_DEPTH, TB_LEVEL, TB_DIMENSIONS };

/* Text that was not given is empty. */
struct tb_shape_request {
    enum tb_figure_kind kind;
    struct tb_path path, where;
    struct tb_phrase table, layer, mask;
    /* Metres or per cent: as given, or the default. That is NAN for a level, and for a shoulder
     * that is as wide as its line. */
    double numbers[TB_DIMENSIONS];
    struct tb_phrase fields[TB_DIMENSIONS]; /* that features have their own in */
};

/* KIND=FILE[,KEY=VALUE]... */
bool tb_parse_shape(const char *text, struct tb_shape_request *request, struct tb_error *err);

/* A number, perhaps with its unit. The message says what is wrong with it, and not where it is. */
bool tb_parse_dimension(enum tb_dimension dimension, const char *text, double *value,
                        struct tb_error *err);

/* For a grid whose samples are `spacing` metres apart. */
struct tb_figure tb_figure_of(const double numbers[TB_DIMENSIONS], double spacing);

#endif
