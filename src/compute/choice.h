/* choice.h: the steps that choose pairs with their neighbours in mind, and that judge a choice. */
#ifndef TB_COMPUTE_CHOICE_H
#define TB_COMPUTE_CHOICE_H

#include "compute/program.h"

/* The weights that it takes to choose and judge the pairs of a rectangle. */
struct tb_rect tb_choice_window(struct tb_rect rect, bool smooth);

/* Planes as kernels/choice.h lists them. They start where the window does and have its pitch, and
 * are right within the rectangle that it was made for. */
struct tb_choice {
    struct tb_rect window;
    struct tb_planes survey, chosen;
};

/* `weights` cover a tb_choice_window, and `layers` is as for tb_add_derive. */
struct tb_choice tb_add_choice(struct tb_program *program, struct tb_planes weights,
                               struct tb_planes layers, int layer_count, struct tb_rect window,
                               bool smooth);

/* A verdict with the window's pitch, as an output. */
struct tb_planes tb_add_judge(struct tb_program *program, const struct tb_choice *choice);

/* The part of planes of bytes that lies in `rect`, with no padding. */
struct tb_planes tb_add_crop(struct tb_program *program, struct tb_planes planes,
                             struct tb_rect held, struct tb_rect rect, enum tb_region to);

#endif
