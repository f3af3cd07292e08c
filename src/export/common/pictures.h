/* pictures.h: writing several images of one grid, whole or in tiles, a strip of rows at a time.
 * Strips are computed in parallel, and each file is compressed by a thread of its own. */
#ifndef TB_PICTURES_H
#define TB_PICTURES_H

#include "export/common/picture_file.h"

enum tb_numbering {
    TB_UNNUMBERED,
    TB_FROM_NORTH,   /* height_2_0 */
    TB_FROM_SOUTH,   /* the same, with y counting north */
    TB_WITH_LETTERS, /* height_x2_y0 */
};

/* What follows a stem, as a person is told it: "_X_Y". */
const char *tb_tile_pattern(enum tb_numbering numbering);

/* Fills the rectangle of every picture. Called from many threads. */
typedef bool tb_strip_filler(void *context, struct tb_rect rect, void *const *pictures, int worker,
                             struct tb_error *err);

struct tb_pictures {
    const struct tb_picture *items;
    int count;
    struct tb_size size;
    enum tb_numbering numbering;
    struct tb_size tile; /* unless TB_UNNUMBERED; those at the far edges may be smaller */
    int shared;          /* 1 when neighbours both hold the line between them */
    const struct tb_georef *georef; /* may be NULL */
    tb_strip_filler *fill;
    void *context;
};

struct tb_size tb_pictures_tiles(const struct tb_pictures *pictures);
bool tb_pictures_write(struct tb_export_job *job, const struct tb_pictures *pictures,
                       struct tb_error *err);

/* Refuses a tile size that would bury a folder in files. */
bool tb_check_tile_count(struct tb_size tiles, struct tb_error *err);

#endif
