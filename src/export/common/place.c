#include "export/common/place.h"

#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <math.h>
#include <string.h>

/* From longitude and latitude to the terrain's CRS, or back. False where there is no such point. */
static bool convert(const struct tb_folder *folder, bool to_degrees, double point[2])
{
    const char *crs = folder->terrain.georef.crs;
    struct tb_error ignored;
    struct tb_crs_facts facts;
    if (!crs[0] || !tb_crs_describe(crs, &facts, &ignored) || !facts.on_globe)
        return false;
    return tb_convert_degrees(crs, to_degrees, 1, &point[0], &point[1], &ignored) &&
           isfinite(point[0] + point[1]);
}

static int ways_given(const struct tb_export_options *options)
{
    return !isnan(options->place[0]) + !isnan(options->anchor[0]) +
           !isnan(options->anchor_degrees[0]);
}

bool tb_place_is_fixed(const struct tb_export_options *options)
{
    return ways_given(options) > 0;
}

/* The north-west sample's place, from either anchor. */
static bool follow_anchor(const struct tb_folder *folder, const struct tb_export_options *options,
                          double place[2], struct tb_error *err)
{
    const struct tb_georef *georef = &folder->terrain.georef;
    const char *path = folder->files.folder.text;
    const double *degrees = options->anchor_degrees;
    if (!georef->known)
        return tb_fail(err, TB_USAGE,
                       "%s: has no place on a map for an anchor to refer to; give --place instead",
                       path);
    double anchor[] = {options->anchor[0], options->anchor[1]};
    if (!isnan(degrees[0])) {
        anchor[0] = degrees[1];
        anchor[1] = degrees[0];
        if (fabs(degrees[0]) > 90 || !convert(folder, false, anchor))
            return tb_fail(err, TB_USAGE,
                           "%s: its CRS has no point at latitude %g and longitude %g; put the "
                           "latitude first, or give --anchor",
                           path, degrees[0], degrees[1]);
    }
    place[0] = ((georef->west - anchor[0]) / georef->step + 0.5) * folder->terrain.spacing;
    place[1] = ((anchor[1] - georef->north) / georef->step + 0.5) * folder->terrain.spacing;
    return true;
}

bool tb_place_corner(const struct tb_fit *fit, const struct tb_folder *folder,
                     const struct tb_export_options *options, double corner[2],
                     struct tb_error *err)
{
    if (ways_given(options) > 1)
        return tb_fail(err, TB_USAGE,
                       "--place, --anchor and --anchor-degrees each fix the place; give one");
    if (folder->terrain.georef.crs[0] &&
        !tb_gdal_start(folder->files.run, folder->files.folder.text, false, err))
        return false;
    if (ways_given(options) == 0) {
        corner[0] = -(fit->x.size - 1) * fit->x.spacing / 2;
        corner[1] = -(fit->y.size - 1) * fit->y.spacing / 2;
        return true;
    }
    double place[] = {options->place[0], options->place[1]};
    if (isnan(place[0]) && !follow_anchor(folder, options, place, err))
        return false;
    corner[0] = place[0] + fit->x.first * folder->terrain.spacing;
    corner[1] = place[1] + fit->y.first * folder->terrain.spacing;
    return true;
}

/* In metres from the terrain's middle; NAN where the CRS has no such point. */
static double distance_to(const struct tb_folder *folder, double latitude, double longitude)
{
    const struct tb_terrain *terrain = &folder->terrain;
    const struct tb_georef *georef = &terrain->georef;
    double point[] = {longitude, latitude};
    if (fabs(latitude) > 90 || !convert(folder, false, point))
        return NAN;
    return terrain->spacing *
           hypot((point[0] - georef->west) / georef->step - terrain->width / 2.0,
                 (georef->north - point[1]) / georef->step - terrain->height / 2.0);
}

static void warn_of_swapped_degrees(struct tb_export_job *job)
{
    const double far = 1000e3, near = 100e3, *typed = job->options->anchor_degrees;
    if (!isnan(typed[0]) && distance_to(job->folder, typed[0], typed[1]) > far &&
        distance_to(job->folder, typed[1], typed[0]) < near)
        tb_warn(job->run, "swapped-degrees",
                "--anchor-degrees takes LAT,LON, and only the swapped pair is near the terrain; "
                "write it as %.10g%c,%.10g%c",
                fabs(typed[1]), typed[1] < 0 ? 'S' : 'N', fabs(typed[0]), typed[0] < 0 ? 'W' : 'E');
}

void tb_place_report(struct tb_export_job *job, const struct tb_fit *fit, const double corner[2])
{
    static const char advice[] = "  To keep another crop in this place:";
    const struct tb_georef *georef = &job->folder->terrain.georef;
    if (!georef->known)
        return;
    warn_of_swapped_degrees(job);
    double spacing = job->folder->terrain.spacing;
    double origin[] = {georef->west + (fit->x.first + 0.5 - corner[0] / spacing) * georef->step,
                       georef->north - (fit->y.first + 0.5 - corner[1] / spacing) * georef->step};
    json_object_set_new(job->settings, "anchor", json_pack("[ff]", origin[0], origin[1]));
    /* Import makes a local CRS for each crop, so a point in one means nothing to the next. */
    if (!strstr(georef->crs, "[\"Local ")) {
        tb_say(job->run, "%s --anchor %.12g,%.12g", advice, origin[0], origin[1]);
    } else if (convert(job->folder, true, origin)) {
        /* Rounded to a tenth of a millimetre, past which processors' trigonometry differs. */
        double latitude = rint(origin[1] * 1e9) / 1e9, longitude = rint(origin[0] * 1e9) / 1e9;
        json_object_set_new(job->settings, "anchor_degrees",
                            json_pack("[ff]", latitude, longitude));
        tb_say(job->run, "%s --anchor-degrees %.9f,%.9f", advice, latitude, longitude);
    }
}
