/* subject.h: what can be shown of a terrain: the maps that it takes, its colours and its legend. */
#ifndef TB_PREVIEW_SUBJECT_H
#define TB_PREVIEW_SUBJECT_H

#include "compute/layout.h"
#include "inspect/preview/lattice.h"
#include "inspect/preview/preview.h"

enum tb_input_role {
    TB_IN_HEIGHTS,
    TB_IN_WORDS,
    TB_IN_HOLES,
    TB_IN_CHANNELS, /* weights, normals or colours; an atlas has a map for every four layers */
    TB_INPUT_COUNT = TB_IN_CHANNELS + 64,
};

struct tb_subject {
    enum tb_show show;
    int layer; /* the only one to show, or TB_UNSET */
    int field; /* of the layout */
    struct tb_range scales;
    struct tb_layout layout;
    const struct tb_palette *palette;
    const struct tb_lattice *lattice;
    struct tb_input inputs[TB_INPUT_COUNT];
};

/* Sums over texels. */
struct tb_census {
    double shares[256], quantity, holes, blocked;
    struct tb_peak worst;
};

static inline void tb_raise_peak(struct tb_peak *peak, struct tb_peak other)
{
    bool earlier = other.y < peak->y || (other.y == peak->y && other.x < peak->x);
    if (other.value > peak->value || (other.value == peak->value && earlier))
        *peak = other;
}

/* Start from {0}, with palette and lattice set. Close it whether or not this succeeds. */
bool tb_subject_open(struct tb_subject *subject, const struct tb_preview_options *options,
                     bool needs_heights, struct tb_error *err);
void tb_subject_close(struct tb_subject *subject);

struct tb_pair {
    uint8_t base, overlay;
    float blend, error;
};

/* A part of the lattice, with room for one worker. Free each buffer's data at the end. */
struct tb_patch {
    struct tb_rect part;
    struct tb_scene_cell *cells;
    uint32_t *words;
    float *values;
    struct tb_pair *pairs;
    struct tb_buffer memory, scratch;
};

/* Fills patch->cells for a part of the inputs' current band. */
bool tb_subject_read(const struct tb_subject *subject, struct tb_rect part, struct tb_patch *patch,
                     struct tb_census *census, struct tb_error *err);

/* Averages `factor` x `factor` texels into each cell, and the census over all of them. */
bool tb_subject_survey(struct tb_subject *subject, int factor, struct tb_scene *scene,
                       struct tb_census *means, struct tb_error *err);

/* Sets the picture's shares and mean, and the legend's title, keys and ramp. */
void tb_subject_describe(const struct tb_subject *subject, const struct tb_census *means,
                         struct tb_preview_picture *picture);

enum { TB_HOLE_COLOR = 0xe5484d, TB_BLOCKED_COLOR = 0xe8a33d, TB_OPEN_COLOR = 0x56705f };

#endif
