#include "export/tiles/tiles.h"

#include "base/json.h"
#include "export/tiles/pyramid.h"

#include <math.h>
#include <string.h>

/* The height where no source has one, or NAN to extend the ground. */
static bool read_outside(const struct tb_tiles_options *options, double *outside,
                         struct tb_error *err)
{
    const char *voids = options->dem.voids, *text = options->outside;
    if (voids && strcasecmp(voids, "hole") == 0)
        return tb_fail(err, TB_USAGE,
                       "--voids hole: a web tile has no holes, and clients draw a transparent "
                       "pixel as a pit; use --voids fill, or a height such as --voids 0");
    if (text ? tb_parse_numbers(text, "", 1, outside) && fabs(*outside) < 1e7
             : voids && tb_parse_numbers(voids, "", 1, outside))
        return true;
    *outside = NAN;
    return !text || strcasecmp(text, "extend") == 0 ||
           tb_fail(err, TB_USAGE, "--outside: \"%s\" is not extend or a height in metres", text);
}

static double to_seven_places(double degrees)
{
    return round(degrees * 1e7) / 1e7;
}

static struct tb_pmtiles_facts facts_of(const struct tb_quadtree *tree)
{
    struct tb_web_bounds box = tree->bounds;
    bool crosses = box.east < box.west;
    /* TileJSON forbids bounds that wrap, and clients load nothing for them. */
    return (struct tb_pmtiles_facts){
        .min_zoom = tree->min_zoom,
        .max_zoom = tree->max_zoom,
        .bounds = {crosses ? -180 : to_seven_places(box.west), to_seven_places(box.south),
                   crosses ? 180 : to_seven_places(box.east), to_seven_places(box.north)},
        .center_longitude =
            to_seven_places(remainder((box.west + box.east) / 2 + (crosses ? 180 : 0), 360)),
        .center_latitude = to_seven_places((box.south + box.north) / 2),
        .center_zoom = tree->min_zoom,
    };
}

static json_t *bounds_json(struct tb_web_bounds box)
{
    return json_pack("[ffff]", box.west, box.south, box.east, box.north);
}

static json_t *describe(const struct tb_tiles_options *options,
                        const struct tb_pmtiles_facts *facts, bool as_tilejson)
{
    json_t *description = json_object();
    if (as_tilejson) {
        const char *base = options->base_url ? options->base_url : "";
        struct tb_path url =
            tb_path("%s%s{z}/{x}/{y}.png", base, !base[0] || tb_ends_with(base, "/") ? "" : "/");
        json_object_update_new(
            description,
            json_pack("{ss s[o] ss si si so s[ffi]}", "tilejson", "3.0.0", "tiles",
                      tb_json_string(url.text), "scheme", "xyz", "minzoom", facts->min_zoom,
                      "maxzoom", facts->max_zoom, "bounds", bounds_json(facts->bounds), "center",
                      facts->center_longitude, facts->center_latitude, facts->center_zoom));
    }
    /* Clients know Terrain-RGB by its maker's name. */
    json_object_update_new(
        description, json_pack("{ss ss si ss so*}", "format", "png", "encoding",
                               options->encoding == TB_TERRARIUM ? "terrarium" : "mapbox",
                               "tileSize", options->side, "generator", "terrabake", "attribution",
                               options->attribution ? tb_json_string(options->attribution) : NULL));
    return description;
}

static void report(struct tb_run *run, const struct tb_tiles_options *options,
                   const struct tb_pmtiles_facts *facts, const struct tb_tile_sink *sink)
{
    const char *encoding = tb_encoding_names[options->encoding];
    json_t *results =
        json_pack("{sI sI s[ii] si ss so s[ff]}", "tiles", (json_int_t)sink->tiles, "bytes",
                  (json_int_t)sink->bytes, "zoom", facts->min_zoom, facts->max_zoom, "tile_size",
                  options->side, "tile_encoding", encoding, "bounds", bounds_json(facts->bounds),
                  "center", facts->center_longitude, facts->center_latitude);
    json_object_update_new(run->results, results);
    tb_say(run, "%s: %zu %s tiles of %d pixels, zooms %d to %d, %.1f MB", sink->path.text,
           sink->tiles, encoding, options->side, facts->min_zoom, facts->max_zoom,
           (double)sink->bytes / 1e6);
    tb_say(run, "The centre is at longitude %.5f, latitude %.5f.", facts->center_longitude,
           facts->center_latitude);
    tb_say(run, "In a MapLibre raster-dem source, set \"encoding\": \"%s\" and \"tileSize\": %d.",
           options->encoding == TB_TERRARIUM ? "terrarium" : "mapbox", options->side);
}

static bool publish(const struct tb_pyramid *pyramid, const struct tb_tiles_options *options,
                    const char *first_source, struct tb_error *err)
{
    struct tb_tile_sink *sink = pyramid->sink;
    if (sink->tiles == 0)
        return tb_fail(
            err, TB_BAD_INPUT,
            "%s: no heights were found within the web map; check --nodata and --source-crs",
            first_source);
    tb_dem_report(pyramid->dem);
    if (pyramid->clamped > 0)
        tb_warn(pyramid->run, "heights-clamped",
                "%zu pixels lie beyond the %.0f to %.0f m that %s holds, and were clamped; check "
                "--nodata and --z-scale",
                pyramid->clamped, -pyramid->code.offset,
                0xFFFFFF / pyramid->code.per_metre - pyramid->code.offset,
                tb_encoding_names[options->encoding]);
    struct tb_pmtiles_facts facts = facts_of(pyramid->tree);
    json_t *description = describe(options, &facts, !sink->archive);
    bool ok = tb_tile_sink_commit(sink, &facts, description, err);
    json_decref(description);
    if (ok)
        report(pyramid->run, options, &facts, sink);
    return ok;
}

bool tb_write_tiles(struct tb_run *run, struct tb_list sources,
                    const struct tb_tiles_options *options, struct tb_error *err)
{
    struct tb_range zooms;
    struct tb_tile_sink sink;
    struct tb_quadtree tree = {0};
    struct tb_pyramid pyramid = {.run = run,
                                 .tree = &tree,
                                 .sink = &sink,
                                 .code = tb_height_code(options->encoding, options->height_step)};
    if (options->side != 256 && options->side != 512)
        return tb_fail(err, TB_USAGE, "--tile %d: web tiles are 256 or 512 pixels wide",
                       options->side);
    if (!tb_parse_zooms(options->zoom, options->side, &zooms, err) ||
        !read_outside(options, &pyramid.outside, err))
        return false;
    if (tb_tile_sink_open(&sink, run, options->output, err))
        pyramid.dem = tb_dem_open(run, sources, &options->dem, sink.scratch.text, err);
    bool ok = pyramid.dem &&
              tb_quadtree_plan(&tree, run, pyramid.dem, options->side, zooms, sink.most_tiles, err);
    double started = tb_seconds();
    ok = ok && tb_pyramid_make(&pyramid, err);
    tb_run_timed(run, "tiles", started);
    ok = ok && publish(&pyramid, options, sources.items[0], err);
    tb_quadtree_free(&tree);
    tb_dem_close(pyramid.dem);
    tb_tile_sink_close(&sink);
    return ok;
}
