/* overlay.h: a raster laid on a terrain's grid: by position where both have one, else fitted. */
#ifndef TB_OVERLAY_H
#define TB_OVERLAY_H

#include "source/gather.h"
#include "source/geo/regrid.h"

/* What overlays are laid on. */
struct tb_frame {
    struct tb_sources *sources;
    struct tb_grid terrain;
    struct tb_grid heights; /* the source's, before cropping and resampling */
    double spacing;
    bool placed;
    struct tb_raw_options raw;
    struct tb_arrangement arrangement;
    /* For a terrain that is cut from more ground: all of that, in the terrain's samples, and where
     * the terrain starts on it. Otherwise both are zero. */
    struct tb_rect reach;
    int64_t origin[2];
};

struct tb_overlay {
    struct tb_raster *raster;
    struct tb_regrid regrid;
    bool direct; /* it covers the terrain sample for sample, from dx, dy */
    int dx, dy;
    bool alpha_is_cover; /* its other bands have no value where it is transparent */
};

bool tb_frame_gather(const struct tb_frame *frame, struct tb_gathering *gathering,
                     struct tb_list paths, enum tb_role role, struct tb_error *err);

/* Both take the raster. Start from {0}, and close whether or not they succeed. */
bool tb_overlay_place(struct tb_overlay *overlay, const struct tb_frame *frame,
                      struct tb_raster *raster, enum tb_resampling method, struct tb_error *err);
bool tb_overlay_open(struct tb_overlay *overlay, const struct tb_frame *frame, const char *path,
                     enum tb_role role, enum tb_resampling method, struct tb_error *err);
/* A band of numbers, from 0, with that band's own nodata. */
bool tb_overlay_open_numbers(struct tb_overlay *overlay, const struct tb_frame *frame,
                             const char *path, int band, struct tb_error *err);
void tb_overlay_close(struct tb_overlay *overlay);

/* The overlay must outlast these nodes, which lie on the terrain's grid. */

/* Floats, void for nodata and where the raster does not reach. */
struct tb_node *tb_overlay_values(const struct tb_overlay *overlay, struct tb_error *err);

/* The stored cells; only for a direct overlay. */
struct tb_node *tb_overlay_cells(const struct tb_overlay *overlay, struct tb_error *err);

/* The bits of 32-bit cells, or RGBA8 with red lowest, untouched. `absent` where it has none. */
struct tb_node *tb_overlay_words(const struct tb_overlay *overlay, uint32_t absent,
                                 struct tb_error *err);

#endif
