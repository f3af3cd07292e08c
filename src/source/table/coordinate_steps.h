/* coordinate_steps.h: finding the even steps that a column of coordinates keeps to. */
#ifndef TB_COORDINATE_STEPS_H
#define TB_COORDINATE_STEPS_H

#include "base/error.h"

/* Start from {0}, and free `values.data`. */
struct tb_coordinate_lattice {
    struct tb_buffer values; /* the distinct coordinates */
    size_t count, sorted;
    bool broken; /* they are too many, or one is no number */
    double first, last;

    /* Set by tb_lattice_finish. */
    double low, high;
    double step;    /* 0 for a single coordinate; NaN when they keep to none */
    double side;    /* the lines from low to high; NaN with the step */
    double outlier; /* a first or last coordinate that is far from all the others, or NaN */
};

bool tb_lattice_add(struct tb_coordinate_lattice *lattice, double coordinate, struct tb_error *err);
void tb_lattice_finish(struct tb_coordinate_lattice *lattice);

#endif
