/* Voids are filled like a membrane, by one sweep of multigrid: halve the map until it has no
 * voids; then, level by level, start each void from the coarser level and relax it towards the
 * mean of its neighbours. Every value is a mean of valid heights. The levels live on disk, and a
 * tile needs only a margin as wide as its rounds of relaxation. */
#include "source/resample/voids.h"

#include "base/os/files.h"
#include "kernels/cells.h"
#include "source/resample/resample.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FINEST_ROUNDS = 12, MOST_ROUNDS = 48 };

bool tb_void_policy(const char *text, struct tb_void_policy *policy, struct tb_error *err)
{
    int named = tb_name_index((const char *[]){"fill", "hole", NULL}, text ? text : "fill");
    double height = NAN;
    if (named < 0 && !(tb_parse_numbers(text, "", 1, &height) && fabs(height) < 1e30))
        return tb_fail(err, TB_USAGE, "--voids: \"%s\" is not fill, hole or a height in metres",
                       text);
    *policy = (struct tb_void_policy){named == 1, (float)height};
    return true;
}

bool tb_fill_from_surface(void *surface, struct tb_rect rect, void *planes, int worker,
                          struct tb_error *err)
{
    (void)worker;
    return tb_surface_read(surface, rect, planes, err);
}

struct tb_map *tb_adopt_scratch_map(struct tb_run *run, const char *path, int width,
                                    struct tb_error *err)
{
    size_t tiles = 3 * (size_t)tb_ceil_div(width, TB_TILE) + 2 * (size_t)run->jobs;
    size_t cache = TB_MIN(tiles * TB_TILE * TB_TILE * sizeof(float), run->memory / 5);
    struct tb_map *map = tb_map_open(path, cache, err);
    struct tb_error ignored;
    tb_remove_file(path, &ignored);
    return map;
}

struct tb_map *tb_spool_surface(struct tb_run *run, const char *scratch, struct tb_surface surface,
                                struct tb_error *err)
{
    static const struct tb_georef nowhere;
    struct tb_path path = tb_path_draft(tb_path_join(scratch, "spool.tif").text);
    struct tb_map_shape shape = {surface.width, surface.height, 1, .sample = TB_F32};
    if (tb_map_write(run, path.text, &shape, &nowhere, TB_COMPRESS_NONE, tb_fill_from_surface,
                     &surface, err))
        return tb_adopt_scratch_map(run, path.text, surface.width, err);
    struct tb_error ignored;
    tb_remove_file(path.text, &ignored);
    return NULL;
}

struct halving {
    struct tb_map *finer;
    atomic_bool has_voids;
};

static bool read_halved(void *context, struct tb_rect rect, float *halved, struct tb_error *err)
{
    struct halving *halving = context;
    struct tb_rect under = {2 * rect.x, 2 * rect.y, 2 * rect.width, 2 * rect.height};
    float *finer = tb_alloc_floats(tb_area(under), err);
    bool ok = finer && tb_map_read(halving->finer, under, 0, finer, err), has_voids = false;
    for (int y = 0; ok && y < rect.height; y++)
        for (int x = 0; x < rect.width; x++) {
            const float *corner = finer + (size_t)2 * y * under.width + 2 * x;
            const float four[] = {corner[0], corner[1], corner[under.width],
                                  corner[under.width + 1]};
            double sum = 0, valid = 0;
            for (int i = 0; i < 4; i++) {
                sum += isnan(four[i]) ? 0 : four[i];
                valid += !isnan(four[i]);
            }
            *halved++ = valid > 0 ? (float)(sum / valid) : NAN;
            has_voids |= valid == 0;
        }
    if (has_voids)
        halving->has_voids = true;
    free(finer);
    return ok;
}

/* One round of damped Jacobi. A neighbour past the map's edge is the sample itself. */
static void relax(float *restrict to, const float *restrict from, const float *restrict given,
                  int width, int height)
{
    for (int y = 0; y < height; y++) {
        size_t row = (size_t)y * width;
        const float *here = from + row, *above = y > 0 ? here - width : here;
        const float *below = y + 1 < height ? here + width : here;
        TB_BEST(tb_relax_row, to + row, here, above, below, given + row, width);
    }
}

static bool fill_window(const struct tb_filling *filling, struct tb_rect rect, float *heights,
                        struct tb_error *err)
{
    const struct tb_map_shape *shape = tb_map_shape(filling->heights);
    struct tb_rect window = tb_rect_meet(tb_rect_grow(rect, filling->rounds),
                                         (struct tb_rect){0, 0, shape->width, shape->height});
    size_t count = tb_area(window);
    struct tb_surface coarser = tb_map_surface(&(struct tb_map_band){filling->coarser, 0});
    struct tb_axis doubling = {-0.25, 0.5};
    float *given = tb_alloc_floats(3 * count, err);
    bool ok = given && tb_map_read(filling->heights, window, 0, given, err) &&
              tb_resample(&coarser, doubling, doubling, TB_LINEAR, window, given + count, err);
    if (ok) {
        float *now = given + count, *next = now + count;
        for (size_t i = 0; i < count; i++)
            now[i] = isnan(given[i]) ? now[i] : given[i];
        for (int round = 0; round < filling->rounds; round += 2) {
            relax(next, now, given, window.width, window.height);
            relax(now, next, given, window.width, window.height);
        }
        tb_copy_floats(heights, rect, now, window);
    }
    free(given);
    return ok;
}

static bool read_filled(void *context, struct tb_rect rect, float *heights, struct tb_error *err)
{
    const struct tb_filling *filling = context;
    struct tb_survey survey;
    if (!tb_map_read(filling->heights, rect, 0, heights, err))
        return false;
    TB_BEST(tb_survey_floats, &survey, heights, tb_area(rect));
    return survey.voids == 0 || fill_window(filling, rect, heights, err);
}

struct tb_surface tb_filling_surface(struct tb_filling *filling)
{
    const struct tb_map_shape *shape = tb_map_shape(filling->heights);
    return (struct tb_surface){shape->width, shape->height, filling, read_filled};
}

static bool open_level(struct tb_filling *filling, struct tb_run *run, const char *scratch,
                       struct tb_error *err)
{
    const struct tb_map_shape *shape = tb_map_shape(filling->heights);
    struct halving halving = {.finer = filling->heights};
    struct tb_surface halved = {(shape->width + 1) / 2, (shape->height + 1) / 2, &halving,
                                read_halved};
    filling->coarser = tb_spool_surface(run, scratch, halved, err);
    if (!filling->coarser || !halving.has_voids || halved.width * (size_t)halved.height == 1)
        return filling->coarser != NULL;
    struct tb_filling above = {filling->coarser,
                               .rounds = TB_MIN(2 * filling->rounds, MOST_ROUNDS)};
    filling->coarser = open_level(&above, run, scratch, err)
                           ? tb_spool_surface(run, scratch, tb_filling_surface(&above), err)
                           : NULL;
    tb_map_close(above.heights);
    tb_filling_close(&above);
    return filling->coarser != NULL;
}

bool tb_filling_open(struct tb_filling *filling, struct tb_run *run, const char *scratch,
                     struct tb_map *heights, struct tb_error *err)
{
    *filling = (struct tb_filling){heights, .rounds = FINEST_ROUNDS};
    return open_level(filling, run, scratch, err);
}

void tb_filling_close(struct tb_filling *filling)
{
    tb_map_close(filling->coarser);
    filling->coarser = NULL;
}
