/* choice.h: what is drawn for one visible tile at one moment. */
#ifndef TB_COVER_CHOICE_H
#define TB_COVER_CHOICE_H

#include "format/web_tile.h"

enum { TB_DESCENDANT_LEVELS = 2, TB_ANCESTOR_LEVELS = 10 };

struct tb_choice_rules {
    void *context;
    /* When a tile becomes resident: -INFINITY if it always was, INFINITY if it never is. */
    double (*arrival)(void *context, struct tb_web_tile tile);
    /* Whether the tile's ground was in view just before that time. */
    bool (*was_in_view)(void *context, struct tb_web_tile tile, double time);
    double fade; /* seconds */
    bool partition;
};

enum tb_outcome { TB_EXACT, TB_FALLBACK, TB_UNCOVERED };

struct tb_tile_choice {
    enum tb_outcome outcome;
    /* Drawn opaque: the tile itself, one ancestor cut to its area, or descendants. */
    struct tb_web_tile opaque[1 << 2 * TB_DESCENDANT_LEVELS];
    int opaque_count;
    double opacity; /* of the tile itself over those; 0 when it is not drawn so, or only begins */
    bool fading_in, blended;
};

/* `blend` is the tile's opacity over its parent that the zoom calls for: 1 at a whole zoom. */
struct tb_tile_choice tb_choose(const struct tb_choice_rules *rules, struct tb_web_tile tile,
                                double blend, double time);

/* When other tiles are next drawn for it, or on another list; INFINITY if not before `limit`. */
double tb_choice_next_change(const struct tb_choice_rules *rules, struct tb_web_tile tile,
                             double blend, double time, double limit);

#endif
