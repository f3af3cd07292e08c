/* lattice.h: the texels that a picture shows, and reading any map at them.
 *
 * A lattice is a window of one level, laid out either as the ground is, with each block boundary
 * once, or as the atlas stores it. */
#ifndef TB_PREVIEW_LATTICE_H
#define TB_PREVIEW_LATTICE_H

#include "stage/atlas/read.h"

/* A column or a row. */
struct tb_line {
    int texel;       /* in the atlas's level */
    int first, span; /* the samples that it stands for, which may lie past the terrain's edge */
};

struct tb_lattice {
    struct tb_folder *folder;
    const struct tb_atlas *atlas; /* NULL to read the folder's maps alone, at level 0 */
    int level;
    int width, height;
    struct tb_line *columns, *rows;
    double spacing; /* metres */
};

/* Set folder, atlas and level first. `window` is in samples; as stored, it grows to whole blocks.
 */
bool tb_lattice_lay(struct tb_lattice *lattice, struct tb_rect window, bool as_stored,
                    struct tb_error *err);
void tb_lattice_free(struct tb_lattice *lattice);

/* One map, read from the top down in bands of rows. Start from {0}. */
struct tb_input {
    bool open;
    const struct tb_lattice *lattice;
    struct tb_node *map;
    const struct tb_atlas_map *atlas_map;
    struct tb_atlas_rows *rows;
    int rows_read, band_top;
    struct tb_buffer row, band;
};

/* Takes the atlas's map if it has that one, else the folder's, else stays closed. Either name may
 * be NULL. */
bool tb_input_open(struct tb_input *input, const struct tb_lattice *lattice, const char *atlas_name,
                   const char *map_name, struct tb_error *err);
void tb_input_close(struct tb_input *input);
bool tb_input_next_band(struct tb_input *input, int top, int rows, struct tb_error *err);

/* These read a part of the current band, and are safe from many threads. */

/* A folder's map must be read at level 0: words cannot be averaged. */
bool tb_input_words(const struct tb_input *input, struct tb_rect part, uint32_t *words,
                    struct tb_error *err);

/* Metres for heights, else 0 to 255. A folder's map gives the mean of each texel's samples. */
bool tb_input_values(const struct tb_input *input, struct tb_rect part, int channel, float *values,
                     struct tb_buffer *scratch, struct tb_error *err);

#endif
