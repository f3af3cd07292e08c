#include "inspect/cover/choice.h"

#include <math.h>
#include <string.h>

struct moment {
    const struct tb_choice_rules *rules;
    double time;
    double
        next_event; /* the first later time at which anything that was asked turns out otherwise */
};

static bool has_passed(struct moment *moment, double event)
{
    if (event > moment->time)
        moment->next_event = fmin(moment->next_event, event);
    return event <= moment->time;
}

static bool is_resident(struct moment *moment, struct tb_web_tile tile)
{
    return has_passed(moment, moment->rules->arrival(moment->rules->context, tile));
}

/* Adds the coarsest resident descendants, and says whether they leave no gap. */
static bool add_descendants(struct moment *moment, struct tb_web_tile tile, int levels,
                            struct tb_tile_choice *choice)
{
    if (levels == 0 || tile.z == TB_MAX_ZOOM)
        return false;
    bool complete = true;
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        struct tb_web_tile child = tb_web_child(tile, quadrant);
        if (is_resident(moment, child))
            choice->opaque[choice->opaque_count++] = child;
        else
            complete &= add_descendants(moment, child, levels - 1, choice);
    }
    return complete;
}

static struct tb_tile_choice only(struct tb_web_tile tile, enum tb_outcome outcome)
{
    return (struct tb_tile_choice){.outcome = outcome, .opaque = {tile}, .opaque_count = 1};
}

static struct tb_tile_choice fall_back(struct moment *moment, struct tb_web_tile tile)
{
    struct tb_tile_choice choice = {.outcome = TB_FALLBACK};
    if (add_descendants(moment, tile, TB_DESCENDANT_LEVELS, &choice))
        return choice;
    for (int up = 1; up <= TB_ANCESTOR_LEVELS && up <= tile.z; up++)
        if (is_resident(moment, tb_web_ancestor(tile, up)))
            return only(tb_web_ancestor(tile, up), TB_FALLBACK);
    choice.outcome = TB_UNCOVERED;
    if (!moment->rules->partition) /* a partition draws every point that it can */
        choice.opaque_count = 0;
    return choice;
}

/* A tile fades in only over something that was on screen when it arrived. */
static bool replaces_another_level(const struct tb_choice_rules *rules, struct tb_web_tile tile,
                                   double arrival)
{
    struct moment before = {rules, nextafter(arrival, -INFINITY), INFINITY};
    return fall_back(&before, tile).outcome == TB_FALLBACK &&
           rules->was_in_view(rules->context, tile, arrival);
}

static struct tb_tile_choice choose(struct moment *moment, struct tb_web_tile tile, double blend)
{
    const struct tb_choice_rules *rules = moment->rules;
    double arrival = rules->arrival(rules->context, tile);
    if (!has_passed(moment, arrival))
        return fall_back(moment, tile);
    if (rules->partition)
        return only(tile, TB_EXACT);
    /* In whole microseconds, so that a fade of 0.2 from 0.1 is over at 0.3. */
    double faded = fmax(arrival, round((arrival + rules->fade) * 1e6) / 1e6);
    bool fading_in = rules->fade > 0 && !has_passed(moment, faded) &&
                     replaces_another_level(rules, tile, arrival);
    bool blended = blend < 1 && tile.z > 0 && is_resident(moment, tb_web_ancestor(tile, 1));
    if (!fading_in && !blended)
        return only(tile, TB_EXACT);
    struct tb_tile_choice choice =
        blended ? only(tb_web_ancestor(tile, 1), fading_in ? TB_FALLBACK : TB_EXACT)
                : fall_back(moment, tile);
    choice.fading_in = fading_in;
    choice.blended = blended;
    choice.opacity =
        (fading_in ? (moment->time - arrival) / rules->fade : 1) * (blended ? blend : 1);
    return choice;
}

struct tb_tile_choice tb_choose(const struct tb_choice_rules *rules, struct tb_web_tile tile,
                                double blend, double time)
{
    return choose(&(struct moment){rules, time, INFINITY}, tile, blend);
}

static bool draws_the_same(const struct tb_tile_choice *a, const struct tb_tile_choice *b)
{
    return a->fading_in == b->fading_in && a->blended == b->blended &&
           a->opaque_count == b->opaque_count &&
           memcmp(a->opaque, b->opaque, a->opaque_count * sizeof a->opaque[0]) == 0;
}

double tb_choice_next_change(const struct tb_choice_rules *rules, struct tb_web_tile tile,
                             double blend, double time, double limit)
{
    struct moment moment = {rules, time, INFINITY};
    struct tb_tile_choice now = choose(&moment, tile, blend);
    /* Not every arrival shows: one child of four replaces nothing. */
    while (moment.next_event < limit) {
        moment = (struct moment){rules, moment.next_event, INFINITY};
        struct tb_tile_choice later = choose(&moment, tile, blend);
        if (!draws_the_same(&now, &later))
            return moment.time;
    }
    return INFINITY;
}
