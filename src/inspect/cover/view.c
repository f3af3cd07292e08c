#include "inspect/cover/view.h"

#include "base/os/search.h"

#include <math.h>
#include <stdlib.h>

/* The camera stands this many viewport heights from the centre, as MapLibre's does. */
static const double camera_distance = 1.5;
/* Ground further off than this many times the centre's distance is lost in the horizon. */
static const double furthest_depth = 100;

static double radians(double degrees)
{
    return degrees * M_PI / 180;
}

struct tb_sight tb_view_sight(const struct tb_view *view, struct tb_size viewport, int tile_side)
{
    double pixel = exp2(-view->zoom) / tile_side, pitch = radians(view->pitch);
    double distance = camera_distance * viewport.height * pixel;
    struct tb_sight sight = {
        .center = {tb_web_x(view->longitude), tb_web_y(view->latitude)},
        .forward = {sin(radians(view->bearing)), -cos(radians(view->bearing))},
        .depth_slope = sin(pitch) / distance,
    };
    for (int i = 0; i < 4; i++) {
        double up = (i < 2 ? 0.5 : -0.5) / camera_distance;
        up = fmin(up, (1 - 1 / furthest_depth) / tan(pitch + 1e-12));
        double depth = 1 / (1 - up * tan(pitch));
        double ahead = up * distance * depth / cos(pitch);
        double right = (i == 1 || i == 2 ? 0.5 : -0.5) * viewport.width * pixel * depth;
        sight.corners[i] = (struct tb_ground_point){
            sight.center.x + ahead * sight.forward.x - right * sight.forward.y,
            sight.center.y + ahead * sight.forward.y + right * sight.forward.x};
    }
    return sight;
}

static double side_of(struct tb_place place)
{
    return ldexp(1, -place.tile.z);
}

/* How far a tile's centre is from a point. */
static struct tb_ground_point offset_from(struct tb_ground_point point, struct tb_place place)
{
    return (struct tb_ground_point){place.copy + (place.tile.x + 0.5) * side_of(place) - point.x,
                                    (place.tile.y + 0.5) * side_of(place) - point.y};
}

/* Whether the tile and the sight overlap when seen along an axis. Touching does not count. */
static bool overlap_along(const struct tb_sight *sight, struct tb_place place, double x, double y)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 4; i++) {
        struct tb_ground_point offset = offset_from(sight->corners[i], place);
        low = fmin(low, offset.x * x + offset.y * y);
        high = fmax(high, offset.x * x + offset.y * y);
    }
    const double rounding = 1e-14;
    double reach = (fabs(x) + fabs(y)) * (side_of(place) / 2 - rounding);
    return low < reach && high > -reach;
}

static bool is_visible(const struct tb_sight *sight, struct tb_place place)
{
    for (int i = 0; i < 4; i++) {
        struct tb_ground_point from = sight->corners[i], to = sight->corners[(i + 1) % 4];
        if (!overlap_along(sight, place, to.y - from.y, from.x - to.x))
            return false;
    }
    return overlap_along(sight, place, 1, 0) && overlap_along(sight, place, 0, 1);
}

static void copies_in_view(const struct tb_sight *sight, int *first, int *last)
{
    *first = INT_MAX;
    *last = INT_MIN;
    for (int i = 0; i < 4; i++) {
        int copy = (int)floor(sight->corners[i].x);
        *first = TB_MIN(*first, copy);
        *last = TB_MAX(*last, copy);
    }
}

bool tb_sight_meets(const struct tb_sight *sight, struct tb_web_tile tile)
{
    int first, last;
    copies_in_view(sight, &first, &last);
    for (int copy = first; copy <= last; copy++)
        if (is_visible(sight, (struct tb_place){tile, copy}))
            return true;
    return false;
}

/* The level that the tile's nearest corner calls for. */
static int level_wanted(const struct tb_sight *sight, int level, struct tb_place place)
{
    struct tb_ground_point offset = offset_from(sight->center, place);
    struct tb_ground_point forward = sight->forward;
    double ahead = offset.x * forward.x + offset.y * forward.y -
                   (fabs(forward.x) + fabs(forward.y)) * side_of(place) / 2;
    return level - ilogb(1 + fmax(ahead * sight->depth_slope, 0));
}

struct walk {
    const struct tb_sight *sight;
    int level;
    struct tb_buffer *places;
    size_t count;
};

static bool descend(struct walk *walk, struct tb_place place, struct tb_error *err)
{
    if (!is_visible(walk->sight, place))
        return true;
    if (place.tile.z < level_wanted(walk->sight, walk->level, place)) {
        for (int i = 0; i < 4; i++)
            if (!descend(walk, (struct tb_place){tb_web_child(place.tile, i), place.copy}, err))
                return false;
        return true;
    }
    struct tb_place *places = tb_reserve(walk->places, (walk->count + 1) * sizeof place, err);
    if (places)
        places[walk->count++] = place;
    return places;
}

static int by_distance(const void *a, const void *b, void *center)
{
    const struct tb_place *first = a, *second = b;
    struct tb_ground_point p = offset_from(*(struct tb_ground_point *)center, *first);
    struct tb_ground_point q = offset_from(*(struct tb_ground_point *)center, *second);
    double order = p.x * p.x + p.y * p.y - (q.x * q.x + q.y * q.y);
    if (order == 0)
        order = p.y != q.y ? p.y - q.y : p.x - q.x;
    return (order > 0) - (order < 0);
}

bool tb_visible_tiles(const struct tb_sight *sight, int level, struct tb_buffer *places,
                      size_t *count, struct tb_error *err)
{
    struct walk walk = {sight, level, places, 0};
    struct tb_ground_point center = sight->center;
    int first, last;
    copies_in_view(sight, &first, &last);
    for (int copy = first; copy <= last; copy++)
        if (!descend(&walk, (struct tb_place){.copy = copy}, err))
            return false;
    if (walk.count > 0)
        tb_sort(places->data, walk.count, sizeof(struct tb_place), by_distance, &center);
    *count = walk.count;
    return true;
}
