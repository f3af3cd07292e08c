/* pixels.h: arithmetic on one square tile of heights, where NaN is ground that no source has. */
#ifndef TB_PIXELS_H
#define TB_PIXELS_H

#include "source/mosaic/dem.h"

size_t tb_count_voids(const float *heights, size_t count);

/* Each result is the mean of those of its 2 x 2 heights that are there. */
void tb_halve_heights(const float *heights, int side, float *half);

/* A void beside known heights takes their mean, and any other is interpolated from the zoom above:
 * `coarse` is the same ground and one pixel more all round, side / 2 + 2 pixels a side. `given`
 * is a copy of the heights. */
void tb_fill_from_coarse(float *heights, const float *given, int side, const float *coarse);

/* Fills the voids from the tile's own heights, of which there must be one. */
bool tb_fill_from_itself(float *heights, int side, struct tb_error *err);

struct tb_height_code {
    double offset, per_metre; /* a colour's three bytes hold (height + offset) * per_metre */
    double step;              /* heights are first rounded to this many metres; 0 for not */
};

struct tb_height_code tb_height_code(enum tb_encoding encoding, double step);

/* Invented heights need no last bits, which are most of a tile's bytes. This rounds those that are
 * void in `given` by too little to show on pixels so many metres wide, within the tile's range. */
void tb_round_filled(float *heights, const float *given, size_t count, struct tb_height_code code,
                     double pixel_width);

/* Writes RGB, and gives the number of heights that lay beyond the encoding's range. */
size_t tb_encode_heights(const float *heights, size_t count, struct tb_height_code code,
                         uint8_t *rgb);

#endif
