/* Covers each view of a path with a tile set, and reports the result. */
#include "base/degrees.h"
#include "inspect/cover/frame.h"
#include "inspect/cover/view_path.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_SIDE = 256, BYTES_A_TEXEL = 4, MOST_SAID = 8, MOST_ITEMS = 500000 };

struct totals {
    bool reaches_set;
    struct tb_cover_counts counts;
    json_t *views, *keep;
    json_int_t peak_bytes, peak_tiles;
    size_t items, first_bad_view; /* from 1; 0 for none */
};

static json_int_t bytes_of(const json_t *keep)
{
    json_int_t sum = 0;
    const char *name;
    const json_t *bytes;
    json_object_foreach ((json_t *)keep, name, bytes)
        sum += json_integer_value(bytes);
    return sum;
}

static json_int_t decoded_bytes(const struct tb_cover_scene *scene, json_int_t tiles)
{
    return tiles * scene->tile_side * scene->tile_side * BYTES_A_TEXEL;
}

static json_t *keep_json(const struct tb_cover_scene *scene, json_t *keep)
{
    return json_pack("{sO sI sI}", "tiles", keep, "bytes", bytes_of(keep), "decoded_bytes",
                     decoded_bytes(scene, (json_int_t)json_object_size(keep)));
}

static json_t *counts_json(struct tb_cover_counts counts)
{
    return json_pack("{sI sI sI sI}", "exact", counts.exact, "fallback", counts.fallback,
                     "uncovered", counts.uncovered, "dropped", counts.dropped);
}

static json_t *frame_json(const struct tb_cover_scene *scene, const struct tb_view *view,
                          const struct tb_cover_frame *frame)
{
    json_t *next = isfinite(frame->next_change) ? json_real(frame->next_change) : json_null();
    return json_pack("{sf sf sf sf sf sf si so sO sO sO so sb so}", "lon", view->longitude, "lat",
                     view->latitude, "zoom", view->zoom, "bearing", view->bearing, "pitch",
                     view->pitch, "time", view->time, "level", frame->level, "counts",
                     counts_json(frame->counts), "opaque", frame->opaque, "fading", frame->fading,
                     "uncovered", frame->uncovered, "keep", keep_json(scene, frame->keep),
                     "animating", frame->animating, "next_change", next);
}

static void say_list(struct tb_run *run, const char *label, const json_t *list, size_t most)
{
    size_t count = json_array_size(list);
    for (size_t i = 0; i < TB_MIN(count, most); i++) {
        const char *area, *tile = NULL;
        int copy;
        double uv[4] = {0}, opacity = 1;
        json_unpack(json_array_get(list, i), "{ss si s?s s?[ffff] s?f}", "area", &area, "copy",
                    &copy, "tile", &tile, "uv", &uv[0], &uv[1], &uv[2], &uv[3], "opacity",
                    &opacity);
        struct tb_phrase line = tb_phrase("  %-9s %s", label, area);
        if (copy != 0)
            line = tb_phrase("%s (world copy %d)", line.text, copy);
        if (tile && uv[2] - uv[0] < 1)
            line = tb_phrase("%s from %s, uv %.10g,%.10g to %.10g,%.10g", line.text, tile, uv[0],
                             uv[1], uv[2], uv[3]);
        if (opacity < 1)
            line = tb_phrase("%s at opacity %.2f", line.text, opacity);
        tb_say(run, "%s", line.text);
    }
    if (count > most)
        tb_say(run, "  %-9s and %zu more; --json lists all", label, count - most);
}

static void say_frame(struct tb_run *run, const struct tb_cover_scene *scene, size_t index,
                      const struct tb_cover_frame *frame)
{
    const struct tb_view *view = &scene->views[index];
    struct tb_cover_counts counts = frame->counts;
    tb_say(run,
           "View %zu (%.5f, %.5f, zoom %.4g, at %.10g s): %lld exact, %lld fallback, "
           "%lld uncovered, %lld dropped",
           index + 1, view->longitude, view->latitude, view->zoom, view->time, counts.exact,
           counts.fallback, counts.uncovered, counts.dropped);
    if (scene->view_count == 1) {
        say_list(run, "opaque", frame->opaque, SIZE_MAX);
        say_list(run, "fading", frame->fading, SIZE_MAX);
    }
    say_list(run, "uncovered", frame->uncovered, scene->view_count == 1 ? SIZE_MAX : MOST_SAID);
    if (isfinite(frame->next_change))
        tb_say(run, "  The cover next changes at %.10g s.", frame->next_change);
    else if (scene->view_count == 1)
        tb_say(run, "  The cover stays so until the view moves.");
}

static bool add_frame(struct totals *totals, const struct tb_cover_scene *scene, size_t index,
                      const struct tb_cover_frame *frame, struct tb_error *err)
{
    totals->reaches_set |= frame->reaches_set;
    totals->counts.exact += frame->counts.exact;
    totals->counts.fallback += frame->counts.fallback;
    totals->counts.uncovered += frame->counts.uncovered;
    totals->counts.dropped += frame->counts.dropped;
    if (!totals->first_bad_view && frame->counts.uncovered + frame->counts.dropped > 0)
        totals->first_bad_view = index + 1;
    totals->peak_bytes = TB_MAX(totals->peak_bytes, bytes_of(frame->keep));
    totals->peak_tiles = TB_MAX(totals->peak_tiles, (json_int_t)json_object_size(frame->keep));
    json_object_update(totals->keep, frame->keep);
    json_array_append_new(totals->views, frame_json(scene, &scene->views[index], frame));
    totals->items += json_array_size(frame->opaque) + json_array_size(frame->fading) +
                     json_array_size(frame->uncovered);
    return totals->items <= MOST_ITEMS ||
           tb_fail(err, TB_BAD_INPUT,
                   "by view %zu the lists are past the limit of %d items in all; split the path, "
                   "or lower --steps",
                   index + 1, MOST_ITEMS);
}

static bool set_holds(const struct tb_web_tiles *set, double longitude, double latitude)
{
    struct tb_web_bounds bounds = set->bounds;
    double east = bounds.east < bounds.west ? bounds.east + 360 : bounds.east;
    longitude -= 360 * floor((longitude - bounds.west) / 360);
    return longitude <= east && latitude >= bounds.south && latitude <= bounds.north;
}

/* Empty unless no view is centred on the set, and some would be with latitude first. */
static struct tb_phrase swap_hint(const struct tb_cover_scene *scene)
{
    const struct tb_web_tiles *set = scene->residency.set;
    struct tb_phrase hint = {""};
    for (size_t i = scene->view_count; set->has_bounds && i-- > 0;) {
        double longitude = scene->views[i].longitude, latitude = scene->views[i].latitude;
        if (set_holds(set, longitude, latitude))
            return (struct tb_phrase){""};
        if (set_holds(set, latitude, longitude))
            hint = tb_phrase("; the two look swapped, so write %s",
                             tb_place_text(longitude, latitude).text);
    }
    return hint;
}

static bool conclude(struct tb_run *run, const struct tb_cover_scene *scene, const char *path,
                     const struct totals *totals, struct tb_error *err)
{
    struct tb_cover_counts counts = totals->counts;
    json_int_t peak_decoded = decoded_bytes(scene, totals->peak_tiles);
    tb_result(run, "tile_size", json_integer(scene->tile_side));
    tb_result(run, "counts", counts_json(counts));
    tb_result(run, "keep", keep_json(scene, totals->keep));
    tb_result(run, "peak_bytes", json_integer(totals->peak_bytes));
    tb_result(run, "peak_decoded_bytes", json_integer(peak_decoded));
    tb_result(run, "views", json_incref(totals->views));
    tb_say(run, "Keep resident: %zu tiles, %lld bytes as stored", json_object_size(totals->keep),
           bytes_of(totals->keep));
    tb_say(run, "At most at once: %lld bytes as stored, %lld decoded", totals->peak_bytes,
           peak_decoded);
    struct tb_phrase hint = swap_hint(scene);
    if (!totals->reaches_set)
        tb_warn(run, "nothing-in-view",
                "%s: no view reaches the set's bounds; a view is LON,LAT,ZOOM, longitude first%s",
                path, hint.text);
    else if (hint.text[0])
        tb_note(run, "swapped-degrees",
                "%s: no view is centred on the set; a view is LON,LAT,ZOOM, longitude first%s",
                path, hint.text);
    if (counts.uncovered > 0)
        return tb_fail(err, TB_FOUND,
                       "%s: %lld visible tiles have nothing to draw, and %lld are dropped, from "
                       "view %zu on; each needs itself or an ancestor within 10 levels to be "
                       "resident, so add or preload one%s",
                       path, counts.uncovered, counts.dropped, totals->first_bad_view,
                       scene->options->within_bounds
                           ? ""
                           : ", or leave out what lies beyond the set with --within-bounds");
    if (counts.dropped > 0)
        return tb_fail(err, TB_FOUND,
                       "%s: %lld tiles do not fit the draw lists, from view %zu on; raise "
                       "--capacity",
                       path, counts.dropped, totals->first_bad_view);
    return true;
}

static bool cover_views(struct tb_run *run, struct tb_cover_scene *scene, const char *path,
                        struct tb_error *err)
{
    struct totals totals = {.views = json_array(), .keep = json_object()};
    bool ok = true;
    for (size_t i = 0; ok && i < scene->view_count; i++) {
        struct tb_cover_frame frame;
        ok = tb_frame_make(&frame, scene, &scene->views[i], err) &&
             add_frame(&totals, scene, i, &frame, err);
        if (ok)
            say_frame(run, scene, i, &frame);
        tb_frame_free(&frame);
    }
    ok = ok && conclude(run, scene, path, &totals, err);
    json_decref(totals.views);
    json_decref(totals.keep);
    return ok;
}

static bool set_scene(struct tb_run *run, struct tb_cover_scene *scene, const char *path,
                      struct tb_error *err)
{
    const struct tb_cover_options *options = scene->options;
    const struct tb_web_tiles *set = scene->residency.set;
    if (options->within_bounds && !set->has_bounds)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: states no bounds; add them to a tiles.json, or drop --within-bounds",
                       path);
    scene->viewport = options->viewport;
    if (scene->viewport.height == 0)
        scene->viewport.height = scene->viewport.width;
    scene->tile_side = options->tile != TB_UNSET ? options->tile : set->tile_side;
    if (scene->tile_side == 0) {
        scene->tile_side = USUAL_SIDE;
        tb_note(run, "assumed-tile-size", "%s: taking tiles to be %d pixels wide; --tile sets that",
                path, USUAL_SIDE);
    }
    if (options->resident && !options->partition)
        tb_run_used(run, "fade");
    scene->views = tb_view_path(run, options, &scene->view_count, err);
    return scene->views && (!options->resident ||
                            tb_residency_load(&scene->residency, run, options->resident, err));
}

bool tb_cover_tile_set(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                       struct tb_error *err)
{
    struct tb_web_tiles set;
    struct tb_cover_scene scene = {.options = options, .residency.set = &set};
    bool ok = tb_web_tiles_open(&set, run, path, err) && set_scene(run, &scene, path, err) &&
              cover_views(run, &scene, path, err);
    free(scene.views);
    tb_residency_free(&scene.residency);
    tb_web_tiles_close(&set);
    return ok;
}
