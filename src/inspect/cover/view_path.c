#include "inspect/cover/view_path.h"

#include "inspect/cover/table.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_VIEWS = 100000 };

static const struct tb_table_shape view_shape = {
    .count = 6,
    .required = 3,
    .on_the_globe = true,
    .columns = {{{"lon", "longitude", "lng", "long"}, -3600, 3600},
                {{"lat", "latitude"}, -90, 90},
                {{"zoom", "z"}, 0, TB_MAX_ZOOM},
                {{"bearing", "heading", "yaw"}, -3600, 3600},
                {{"pitch", "tilt"}, 0, TB_MAX_PITCH},
                {{"time", "timestamp", "t", "seconds"}, -1e12, 1e12}},
};

static double value_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static struct tb_view view_in_row(const struct tb_table_row *row, double default_time)
{
    const double *value = row->values;
    return (struct tb_view){.longitude = value[0],
                            .latitude = value[1],
                            .zoom = value[2],
                            .bearing = value_or(value[3], 0),
                            .pitch = value_or(value[4], 0),
                            .time = value_or(value[5], default_time)};
}

static double mix(double from, double to, double share)
{
    return from + (to - from) * share;
}

/* A straight line on the map, the short way round both the world and the compass. */
static struct tb_view between(struct tb_view from, struct tb_view to, double share)
{
    return (struct tb_view){
        .longitude = from.longitude + remainder(to.longitude - from.longitude, 360) * share,
        .latitude = tb_web_latitude(mix(tb_web_y(from.latitude), tb_web_y(to.latitude), share)),
        .zoom = mix(from.zoom, to.zoom, share),
        .bearing = from.bearing + remainder(to.bearing - from.bearing, 360) * share,
        .pitch = mix(from.pitch, to.pitch, share),
        .time = mix(from.time, to.time, share),
    };
}

static bool fill_views(const struct tb_cover_options *options, const struct tb_table *table,
                       struct tb_view *views, struct tb_error *err)
{
    const struct tb_table_row *rows = table->rows.data;
    views[0] = view_in_row(&rows[0], options->time);
    for (size_t i = 1; i < table->count; i++, views += options->steps) {
        struct tb_view from = views[0], to = view_in_row(&rows[i], from.time + 1);
        if (to.time < from.time && rows[i].line)
            return tb_fail(err, TB_BAD_INPUT, "%s: line %d: time runs backwards; sort the views",
                           options->path_file, rows[i].line);
        if (to.time < from.time)
            return tb_fail(err, TB_USAGE, "--view %s: time runs backwards; sort the views",
                           options->views.items[i]);
        for (int step = 1; step < options->steps; step++)
            views[step] = between(from, to, (double)step / options->steps);
        views[options->steps] = to;
    }
    return true;
}

static bool read_rows(const struct tb_cover_options *options, struct tb_table *table,
                      struct tb_error *err)
{
    if ((options->views.count > 0) == (options->path_file != NULL))
        return tb_fail(err, TB_USAGE, "give either --view LON,LAT,ZOOM or --path FILE");
    if (!tb_table_gather(table, &view_shape, "view", options->views, options->path_file, err))
        return false;
    return (table->count - 1) * options->steps < MOST_VIEWS ||
           tb_fail(err, TB_BAD_INPUT,
                   "the path is past the limit of %d views; split it, or lower --steps",
                   MOST_VIEWS);
}

struct tb_view *tb_view_path(struct tb_run *run, const struct tb_cover_options *options,
                             size_t *count, struct tb_error *err)
{
    struct tb_table table = {.run = run};
    struct tb_view *views = NULL;
    if (read_rows(options, &table, err)) {
        *count = (table.count - 1) * options->steps + 1;
        views = tb_alloc(*count, sizeof *views, err);
        if (table.count > 1)
            tb_run_used(run, "steps");
        if (isnan(((const struct tb_table_row *)table.rows.data)->values[5]))
            tb_run_used(run, "time");
    }
    if (views && !fill_views(options, &table, views, err)) {
        free(views);
        views = NULL;
    }
    free(table.rows.data);
    return views;
}
