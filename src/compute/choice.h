/* choice.h: the steps that choose pairs with their neighbours in mind, and that judge a choice. */
#ifndef TB_COMPUTE_CHOICE_H
#define TB_COMPUTE_CHOICE_H

#include "compute/program.h"

/* The weights that it takes to choose and judge the pairs of a rectangle. */
struct tb_rect tb_choice_window(struct tb_rect rect, bool smooth);

/* Both hold the window's rows from the first on, and are right within the rectangle. */
struct tb_choice {
    struct tb_planes pairs;
    struct tb_planes verdict; /* see kernels/choice.h */
};

/* `weights` cover a tb_choice_window, and `layers` is as for tb_add_derive. The verdict is an
 * output; top-two pairs are always scratch, and smooth ones go to region `to`. */
struct tb_choice tb_add_choice(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, struct tb_rect window,
                               bool smooth, enum tb_region to);

#endif
