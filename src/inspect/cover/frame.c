#include "inspect/cover/frame.h"

#include <math.h>
#include <stdlib.h>

/* Two levels are blended while the zoom is within this much of half-way between them. */
static const double blend_reach = 0.25;

static double arrival(void *scene, struct tb_web_tile tile)
{
    return tb_residency_arrival(&((struct tb_cover_scene *)scene)->residency, tile);
}

/* Each view is on screen until the next, and the first was there from the start. */
static bool was_in_view(void *context, struct tb_web_tile tile, double time)
{
    const struct tb_cover_scene *scene = context;
    size_t low = 0, high = scene->view_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (scene->views[middle].time < time)
            low = middle;
        else
            high = middle;
    }
    struct tb_sight sight = tb_view_sight(&scene->views[low], scene->viewport, scene->tile_side);
    return tb_sight_meets(&sight, tile);
}

/* The level to draw, and its opacity over the level above. */
static int level_at(double zoom, bool partition, double *blend)
{
    double share = (zoom - floor(zoom) - 0.5) / (2 * blend_reach) + 0.5;
    *blend = !partition && share > 0 && share < 1 ? share : 1;
    return (int)floor(zoom) + (partition ? share >= 0.5 : share > 0);
}

static struct tb_phrase name_of(struct tb_web_tile tile)
{
    return tb_phrase("%d/%d/%d", tile.z, tile.x, tile.y);
}

/* Draws `source` over the smaller of its own area and the visible tile's. */
static void draw(struct tb_cover_frame *frame, struct tb_cover_scene *scene, json_t *list,
                 struct tb_place visible, struct tb_web_tile source, double opacity)
{
    if (json_array_size(list) == (size_t)scene->options->capacity) {
        frame->counts.dropped++;
        return;
    }
    struct tb_web_tile area = source.z > visible.tile.z ? source : visible.tile;
    double side = ldexp(1, source.z - area.z);
    double u = area.x * side - source.x, v = area.y * side - source.y;
    json_array_append_new(list, json_pack("{ss si ss s[ffff] sf}", "area", name_of(area).text,
                                          "copy", visible.copy, "tile", name_of(source).text, "uv",
                                          u, v, u + side, v + side, "opacity", opacity));
    uint64_t bytes = tb_residency_bytes(&scene->residency, source);
    json_object_set_new(frame->keep, name_of(source).text, json_integer((json_int_t)bytes));
}

static void add_tile(struct tb_cover_frame *frame, struct tb_cover_scene *scene,
                     struct tb_place visible, double blend, double time)
{
    const struct tb_choice_rules rules = {scene, arrival, was_in_view, scene->options->fade,
                                          scene->options->partition};
    struct tb_tile_choice choice = tb_choose(&rules, visible.tile, blend, time);
    for (int i = 0; i < choice.opaque_count; i++)
        draw(frame, scene, frame->opaque, visible, choice.opaque[i], 1);
    if (choice.fading_in || choice.blended)
        draw(frame, scene, frame->fading, visible, visible.tile, choice.opacity);
    frame->animating |= choice.fading_in;
    frame->counts.exact += choice.outcome == TB_EXACT;
    frame->counts.fallback += choice.outcome == TB_FALLBACK;
    frame->counts.uncovered += choice.outcome == TB_UNCOVERED;
    if (choice.outcome == TB_UNCOVERED)
        json_array_append_new(
            frame->uncovered,
            json_pack("{ss si}", "area", name_of(visible.tile).text, "copy", visible.copy));
    if (scene->residency.listed)
        frame->next_change =
            fmin(frame->next_change,
                 tb_choice_next_change(&rules, visible.tile, blend, time, frame->next_change));
}

bool tb_frame_make(struct tb_cover_frame *frame, struct tb_cover_scene *scene,
                   const struct tb_view *view, struct tb_error *err)
{
    double blend;
    *frame =
        (struct tb_cover_frame){.level = level_at(view->zoom, scene->options->partition, &blend),
                                .opaque = json_array(),
                                .fading = json_array(),
                                .uncovered = json_array(),
                                .keep = json_object(),
                                .next_change = INFINITY};
    struct tb_sight sight = tb_view_sight(view, scene->viewport, scene->tile_side);
    struct tb_buffer buffer = {0};
    size_t count = 0;
    bool ok = tb_visible_tiles(&sight, frame->level, &buffer, &count, err);
    const struct tb_place *places = buffer.data;
    const struct tb_web_tiles *set = scene->residency.set;
    for (size_t i = 0; i < count; i++) {
        struct tb_web_tile tile = places[i].tile;
        bool within = !set->has_bounds || tb_web_tiles_reaches(set, tile);
        frame->reaches_set |= within;
        if (within || !scene->options->within_bounds)
            add_tile(frame, scene, places[i], tile.z == frame->level ? blend : 1, view->time);
    }
    free(buffer.data);
    if (scene->residency.failure.status == TB_OK)
        return ok;
    *err = scene->residency.failure;
    return false;
}

void tb_frame_free(struct tb_cover_frame *frame)
{
    json_decref(frame->opaque);
    json_decref(frame->fading);
    json_decref(frame->uncovered);
    json_decref(frame->keep);
}
