/* The nodes that the stream's own reader chooses along a camera's path, and what they take. */
#include "inspect/cover/table.h"
#include "inspect/stream/stream.h"

#include <math.h>
#include <stdlib.h>

enum { EYE_METRES = 2, MOST_STEPS = 10000 };

static const struct tb_table_shape camera_shape = {
    .count = 3,
    .required = 2,
    .on_the_ground = true,
    .columns = {{{"x", "east"}, -1e9, 1e9},
                {{"y", "south"}, -1e9, 1e9},
                {{"height", "up", "altitude", "elevation"}, -1e9, 1e9}},
};

struct flight {
    struct tb_stream_file stream;
    struct tbs_camera camera;
    struct tb_buffer chosen;
    json_t *seen;          /* the nodes that have been needed, by name */
    json_int_t node_bytes; /* once decoded */
    json_int_t stored_bytes;
    int count, peak;
    double peak_at[3];
};

/* With no height, the camera stands on the ground: where there is none, on the highest. */
static void move_to(struct flight *flight, const double *place)
{
    struct tbs_file *reader = flight->stream.reader;
    const struct tbs_terrain *terrain = flight->stream.terrain;
    struct tbs_node root = {0};
    float ground;
    flight->camera.east = place[0];
    flight->camera.south = place[1];
    flight->camera.height = place[2];
    if (!isnan(place[2]))
        return;
    if (!tbs_height_at(reader, terrain->finest, place[0], place[1], &ground)) {
        tbs_head(reader, terrain->levels - 1, 0, 0, &root);
        ground = root.bounds.high;
    }
    flight->camera.height = ground + EYE_METRES;
}

/* A node is reached through its ancestors, so they are read too. */
static bool note_node(struct flight *flight, const struct tbs_choice *choice, struct tb_error *err)
{
    for (struct tb_node_place at = {choice->level, choice->x, choice->y};
         at.level < flight->stream.terrain->levels; at.level++, at.x /= 2, at.y /= 2) {
        struct tb_phrase name = tb_phrase("%d/%d/%d", at.level, at.x, at.y);
        struct tbs_node node;
        if (json_object_get(flight->seen, name.text))
            break;
        if (!tbs_head(flight->stream.reader, at.level, at.x, at.y, &node))
            return tb_stream_damaged(&flight->stream, at, err);
        json_object_set_new(flight->seen, name.text, json_true());
        flight->stored_bytes += (json_int_t)node.size;
    }
    return true;
}

static bool look(struct flight *flight, struct tb_error *err)
{
    const struct tbs_camera *camera = &flight->camera;
    for (int room = -1; flight->count > room;) {
        room = TB_MAX(flight->count, 1);
        struct tbs_choice *chosen = tb_reserve(&flight->chosen, room * sizeof *chosen, err);
        if (!chosen)
            return false;
        if ((flight->count = tbs_select(flight->stream.reader, camera, chosen, room)) < 0)
            return tb_fail(err, TB_BAD_INPUT, "%s: is damaged; copy or export it again",
                           flight->stream.file.path.text);
    }
    for (int i = 0; i < flight->count; i++)
        if (!note_node(flight, (struct tbs_choice *)flight->chosen.data + i, err))
            return false;
    if (flight->count > flight->peak) {
        flight->peak = flight->count;
        flight->peak_at[0] = camera->east;
        flight->peak_at[1] = camera->south;
        flight->peak_at[2] = camera->height;
    }
    return true;
}

/* Unless told how often, it looks four times as it crosses a finest node. */
static bool fly(struct flight *flight, const double *from, const double *to, int steps,
                struct tb_error *err)
{
    const struct tbs_terrain *terrain = flight->stream.terrain;
    bool walks = isnan(from[2]) && isnan(to[2]);
    move_to(flight, from);
    const struct tbs_camera start = flight->camera;
    move_to(flight, to);
    const double way[] = {to[0] - from[0], to[1] - from[1], flight->camera.height - start.height};
    double quarters =
        4 * hypot(hypot(way[0], way[1]), way[2]) / ((terrain->side - 1) * terrain->spacing);
    if (steps == 0 || quarters == 0)
        steps = (int)TB_CLAMP(ceil(quarters), 1, MOST_STEPS);
    for (int step = 1; step <= steps; step++) {
        double share = (double)step / steps;
        const double place[] = {from[0] + share * way[0], from[1] + share * way[1],
                                walks ? NAN : start.height + share * way[2]};
        move_to(flight, step == steps ? to : place);
        if (!look(flight, err))
            return false;
    }
    return true;
}

static bool follow(struct tb_run *run, struct flight *flight, const struct tb_table *path,
                   int steps, struct tb_error *err)
{
    const struct tbs_terrain *terrain = flight->stream.terrain;
    const struct tb_table_row *rows = path->rows.data;
    const struct tbs_camera *camera = &flight->camera;
    json_t *stops = json_array();
    tb_result(run, "positions", stops);
    for (enum tbs_map map = 0; map < TBS_MAPS; map++)
        if (terrain->maps >> map & 1)
            flight->node_bytes += (json_int_t)tb_stream_map_size(terrain, map);
    for (size_t i = 0; i < path->count; i++) {
        if (!fly(flight, rows[i ? i - 1 : 0].values, rows[i].values, steps, err))
            return false;
        json_array_append_new(stops,
                              json_pack("{sf sf sf si sI}", "x", camera->east, "y", camera->south,
                                        "height", camera->height, "nodes", flight->count, "bytes",
                                        flight->count * flight->node_bytes));
    }
    const double *at = flight->peak_at;
    size_t read = json_object_size(flight->seen);
    tb_result(run, "peak_nodes", json_integer(flight->peak));
    tb_result(run, "peak_bytes", json_integer(flight->peak * flight->node_bytes));
    tb_result(run, "peak_at", json_pack("[fff]", at[0], at[1], at[2]));
    tb_result(run, "read_nodes", json_integer((json_int_t)read));
    tb_result(run, "read_bytes", json_integer(flight->stored_bytes));
    tb_say(run, "At most at once: %d nodes, %lld bytes decoded, at %.1f,%.1f and %.1f m up",
           flight->peak, flight->peak * flight->node_bytes, at[0], at[1], at[2]);
    tb_say(run, "Read on the whole path: %zu nodes, %lld bytes", read, flight->stored_bytes);
    return true;
}

bool tb_cover_stream(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                     struct tb_error *err)
{
    if ((options->positions.count > 0) == (options->path_file != NULL))
        return tb_fail(err, TB_USAGE,
                       "for a stream, give either --position X,Y[,HEIGHT] or --path FILE");
    struct tb_size screen = options->viewport;
    struct tb_table cameras = {.run = run};
    /* The field of view is 60 degrees from top to bottom. */
    struct flight flight = {
        .camera = {.focal_pixels = (screen.height ? screen.height : screen.width) * sqrt(3) / 2,
                   .max_pixels = options->screen_error},
        .seen = json_object()};
    bool ok = tb_table_gather(&cameras, &camera_shape, "position", options->positions,
                              options->path_file, err) &&
              tb_stream_file_open(&flight.stream, path, err) &&
              follow(run, &flight, &cameras, options->steps, err);
    tb_stream_file_close(&flight.stream);
    json_decref(flight.seen);
    free(flight.chosen.data);
    free(cameras.rows.data);
    return ok;
}
