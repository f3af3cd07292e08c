/* fitted.h: a terrain's maps on a fitted grid. Reading is safe from many threads, and a sample
 * does not depend on the rectangle that it is read in, so tiles agree along their edges.
 * Padding repeats the last sample of ground, and is a hole. */
#ifndef TB_FITTED_H
#define TB_FITTED_H

#include "export/common/fit.h"
#include "stage/atlas/atlas.h"

/* Start from {0}, and close it whatever happens. */
struct tb_fitted {
    struct tb_fit fit;
    const struct tb_terrain *terrain;
    struct tb_node *height, *weights; /* the weights sum to 255 */
    struct tb_node *holes, *color;    /* NULL when the terrain has none */
};

bool tb_fitted_open(struct tb_fitted *fitted, struct tb_folder *folder, const struct tb_fit *fit,
                    struct tb_error *err);
void tb_fitted_close(struct tb_fitted *fitted);
bool tb_fitted_has_holes(const struct tb_fitted *fitted);

/* Takes any node on the terrain's grid, and gives it on the fitted one, with the same cells. It is
 * never blended unless `smooth`. */
struct tb_node *tb_fit_map(const struct tb_fit *fit, struct tb_node *map, bool smooth,
                           struct tb_error *err);
struct tb_node *tb_fit_weights(const struct tb_fit *fit, struct tb_node *map, struct tb_error *err);

/* Takes a node on the fitted grid, and has it end where the ground does. */
struct tb_node *tb_pad_ground(const struct tb_fit *fit, struct tb_node *fitted,
                              struct tb_error *err);

/* Heights as 0 to 65535, which stand for `low` to `high` metres. */
bool tb_fitted_steps(const struct tb_fitted *fitted, double low, double high, struct tb_rect rect,
                     uint16_t *steps, struct tb_error *err);

/* A plane for each layer. Free it. */
uint8_t *tb_fitted_weights(const struct tb_fitted *fitted, struct tb_rect rect,
                           struct tb_error *err);

/* 255 for a hole, 0 for ground. */
bool tb_fitted_holes(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err);

/* Interleaves up to four planes of `texels` bytes; missing channels are zero. */
void tb_interleave(uint8_t *rgba, const uint8_t *planes, size_t texels, int count);

/* Bands of bytes as such pictures, of four bands each. */
bool tb_read_rgba(struct tb_node *node, struct tb_rect rect, void *const *pictures,
                  struct tb_error *err);

/* The metres from 0 to 65535: never zero, since engines divide by it. */
double tb_height_span(const struct tb_terrain *terrain);

#endif
