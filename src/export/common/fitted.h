/* fitted.h: a terrain's maps on a fitted grid. Reading is safe from many threads, and a sample
 * does not depend on the rectangle that it is read in, so tiles agree along their edges.
 * Padding repeats the last sample of ground, and is a hole. */
#ifndef TB_FITTED_H
#define TB_FITTED_H

#include "export/common/fit.h"

/* Start from {0}, and close it whatever happens. */
struct tb_fitted {
    struct tb_fit fit;
    const struct tb_terrain *terrain;
    struct tb_map *height, *weights;
    struct tb_map *holes, *color; /* NULL when the terrain has none */
};

bool tb_fitted_open(struct tb_fitted *fitted, struct tb_folder *folder, const struct tb_fit *fit,
                    struct tb_error *err);
void tb_fitted_close(struct tb_fitted *fitted);
bool tb_fitted_has_holes(const struct tb_fitted *fitted);

/* One band of any of the terrain's maps, in its own sample type; never blended unless `smooth`. */
bool tb_fitted_band(const struct tb_fit *fit, struct tb_map *map, int band, bool smooth,
                    struct tb_rect rect, void *samples, struct tb_error *err);

/* Heights as 0 to 65535, which stand for `low` to `high` metres. */
bool tb_fitted_steps(const struct tb_fitted *fitted, double low, double high, struct tb_rect rect,
                     uint16_t *steps, struct tb_error *err);

/* A plane for each layer, summing to 255. Free it. */
uint8_t *tb_fitted_weights(const struct tb_fitted *fitted, struct tb_rect rect,
                           struct tb_error *err);

/* The same as interleaved RGBA maps, of four layers each. */
bool tb_fitted_weight_maps(const struct tb_fitted *fitted, struct tb_rect rect, void *const *maps,
                           struct tb_error *err);

/* 255 for a hole, 0 for ground. */
bool tb_fitted_holes(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err);

/* Interleaved RGBA. The terrain must have a colour map. */
bool tb_fitted_color(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *rgba,
                     struct tb_error *err);

/* Interleaves up to four planes of `texels` bytes; missing channels are zero. */
void tb_interleave(uint8_t *rgba, const uint8_t *planes, size_t texels, int count);

/* Spreads the `inner` part of `outer`, which lies unpadded at the start of samples, over the whole:
 * beyond it the nearest sample repeats. */
void tb_repeat_edges(void *samples, size_t sample_size, struct tb_rect inner, struct tb_rect outer);

/* The part of a rectangle that is ground or, along an axis where none is, the nearest line. */
struct tb_rect tb_nearest_ground(const struct tb_fit *fit, struct tb_rect rect);

/* The metres from 0 to 65535: never zero, since engines divide by it. */
double tb_height_span(const struct tb_terrain *terrain);

/* Warns of heights that the terrain's range cannot hold. */
bool tb_warn_of_clamping(struct tb_run *run, const struct tb_fitted *fitted, struct tb_error *err);

#endif
