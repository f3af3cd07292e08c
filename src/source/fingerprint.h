/* fingerprint.h: hashes that change when what a source gives does, found without decoding it. */
#ifndef TB_FINGERPRINT_H
#define TB_FINGERPRINT_H

#include "base/hash.h"
#include "source/mosaic/mosaic.h"

enum { TB_NO_FINGERPRINT = 0 };

/* Of the stored bytes behind a rectangle: its own chunks where the format has them, or else the
 * whole file. Safe from many threads. */
uint64_t tb_fingerprint_samples(struct tb_raster *raster, struct tb_rect rect);

/* Each of the rest goes on from `hash`, with what decides how stored samples are understood. */
uint64_t tb_fingerprint_header(const struct tb_raster *raster, uint64_t hash);
uint64_t tb_fingerprint_grid(const struct tb_grid *grid, uint64_t hash);
uint64_t tb_fingerprint_dem(const struct tb_dem *dem, uint64_t hash);

/* Every file that the run has read and that is no raster itself: sidecars, tables and rules. */
uint64_t tb_fingerprint_other_files(struct tb_sources *sources, uint64_t hash);

#endif
