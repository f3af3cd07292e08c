/* frame.h: the draw lists of one view. */
#ifndef TB_FRAME_H
#define TB_FRAME_H

#include "inspect/cover/choice.h"
#include "inspect/cover/cover.h"
#include "inspect/cover/residency.h"
#include "inspect/cover/view.h"

struct tb_cover_scene {
    const struct tb_cover_options *options;
    struct tb_residency residency;
    struct tb_size viewport;
    int tile_side;
    struct tb_view *views;
    size_t view_count;
};

struct tb_cover_counts {
    json_int_t exact, fallback, uncovered, dropped;
};

struct tb_cover_frame {
    int level;
    struct tb_cover_counts counts;
    json_t *opaque, *fading, *uncovered; /* arrays, as docs/cover.md describes them */
    json_t *keep;                        /* {"Z/X/Y": bytes} */
    bool reaches_set; /* a visible tile is within its bounds, or it states none */
    bool animating;
    double next_change; /* INFINITY for never */
};

/* Free the frame whether or not this succeeds. */
bool tb_frame_make(struct tb_cover_frame *frame, struct tb_cover_scene *scene,
                   const struct tb_view *view, struct tb_error *err);
void tb_frame_free(struct tb_cover_frame *frame);

#endif
