#include "export/tiles/pyramid.h"

#include "base/threads.h"
#include "export/tiles/tile_png.h"
#include "graph/read.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS_A_JOB = 3 };

struct workspace {
    float *heights, *spare, *coarse;
    struct tb_tile_encoder *encoder;
};

struct encoded {
    struct tb_buffer png;
    size_t size, clamped; /* the size is 0 when the tile is not written in this pass */
};

struct job {
    struct tb_pyramid *pyramid;
    int side;
    size_t pixels;
    struct tb_node *heights; /* of the whole sampled zoom */
    /* A slot holds its tile's four children halved, one after another; later the tile itself. */
    struct tb_file scratch;
    atomic_size_t slots_taken;
    struct tb_quad_level level; /* the one being made */
    bool mended;                /* until the sources are, a tile with voids is left for later */
    size_t done, total;
    struct workspace workspaces[TB_MAX_JOBS];
    struct tb_tile_encoder encoders[TB_MAX_JOBS];
    struct encoded encoded[SLOTS_A_JOB * TB_MAX_JOBS];
};

static uint64_t place_of(const struct job *job, const struct tb_quad *quad, size_t pixel)
{
    return (quad->slot * job->pixels + pixel) * sizeof(float);
}

static bool load(const struct job *job, const struct tb_quad *quad, size_t first, size_t count,
                 float *heights, struct tb_error *err)
{
    return tb_file_read(&job->scratch, place_of(job, quad, first), heights, count * sizeof(float),
                        err);
}

static bool save(const struct job *job, const struct tb_quad *quad, size_t first, size_t count,
                 const float *heights, struct tb_error *err)
{
    return tb_file_write(&job->scratch, place_of(job, quad, first), heights, count * sizeof(float),
                         err);
}

static struct encoded *encoded_for(struct job *job, size_t item)
{
    return &job->encoded[item % (SLOTS_A_JOB * (size_t)job->pyramid->run->jobs)];
}

static bool encode(struct job *job, size_t item, const struct workspace *space,
                   struct tb_error *err)
{
    const struct tb_pyramid *pyramid = job->pyramid;
    struct tb_web_tile tile = job->level.quads[item].tile;
    if (tile.z < pyramid->tree->min_zoom || tile.z > pyramid->tree->max_zoom)
        return true;
    struct encoded *encoded = encoded_for(job, item);
    encoded->clamped =
        tb_encode_heights(space->heights, job->pixels, pyramid->code, space->encoder->rgb);
    encoded->size = tb_tile_png(space->encoder, &encoded->png, err);
    return encoded->size > 0 &&
           tb_tile_sink_stage(pyramid->sink, tile, encoded->png.data, encoded->size, err);
}

static bool has_heights(const struct tb_quad *quad)
{
    return quad && quad->state != TB_TILE_EMPTY;
}

static bool gather_children(const struct job *job, const struct tb_quad *quad,
                            const struct workspace *space, struct tb_error *err)
{
    int half = job->side / 2;
    size_t quarter = job->pixels / 4;
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        if (!has_heights(tb_quadtree_find(job->pyramid->tree, tb_web_child(quad->tile, quadrant))))
            tb_fill_floats(space->spare, quarter, NAN);
        else if (!load(job, quad, quadrant * quarter, quarter, space->spare, err))
            return false;
        float *corner = space->heights + (quadrant / 2 * job->side + quadrant % 2) * half;
        for (int y = 0; y < half; y++)
            memcpy(corner + y * job->side, space->spare + y * half, half * sizeof(float));
    }
    return true;
}

static bool give_to_parent(const struct job *job, struct tb_web_tile tile,
                           const struct workspace *space, struct tb_error *err)
{
    if (tile.z == 0)
        return true;
    size_t quarter = job->pixels / 4;
    tb_halve_heights(space->heights, job->side, space->spare);
    return save(job, tb_quadtree_find(job->pyramid->tree, tb_web_ancestor(tile, 1)),
                (tile.y % 2 * 2 + tile.x % 2) * quarter, quarter, space->spare, err);
}

static bool read_sources(const struct job *job, struct tb_web_tile tile,
                         const struct workspace *space, struct tb_error *err)
{
    struct tb_rect rect = {tile.x * job->side, tile.y * job->side, job->side, job->side};
    if (!tb_read(job->heights, rect, 0, space->heights, err))
        return false;
    int64_t world = (int64_t)job->side << tile.z, own = rect.x;
    for (int turn = -1; job->pyramid->tree->overhangs && turn <= 1; turn += 2) {
        rect.x = (int)TB_MIN(own + turn * world, INT_MAX - 2 * job->side);
        if (!tb_read(job->heights, rect, 0, space->spare, err))
            return false;
        for (size_t i = 0; i < job->pixels; i++)
            space->heights[i] = isnan(space->heights[i]) ? space->spare[i] : space->heights[i];
    }
    return true;
}

static bool go_up(void *context, size_t item, int worker, struct tb_error *err)
{
    struct job *job = context;
    struct tb_quad *quad = &job->level.quads[item];
    const struct workspace *space = &job->workspaces[worker];
    bool sampled = quad->tile.z == job->pyramid->tree->sampled_zoom;
    if (quad->state == TB_TILE_FULL)
        return true;
    if (!(sampled ? read_sources(job, quad->tile, space, err)
                  : gather_children(job, quad, space, err)))
        return false;
    size_t voids = tb_count_voids(space->heights, job->pixels);
    if (voids == job->pixels || (voids && !job->mended))
        return true;
    quad->state = voids ? TB_TILE_PARTIAL : TB_TILE_FULL;
    if (!give_to_parent(job, quad->tile, space, err))
        return false;
    if (!isnan(job->pyramid->outside)) {
        for (size_t i = 0; voids && i < job->pixels; i++)
            if (isnan(space->heights[i]))
                space->heights[i] = (float)job->pyramid->outside;
        return encode(job, item, space, err);
    }
    if (sampled && voids)
        quad->slot = atomic_fetch_add(&job->slots_taken, 1);
    return ((sampled && !voids) || save(job, quad, 0, job->pixels, space->heights, err)) &&
           (voids || encode(job, item, space, err));
}

/* Copies what one tile of the zoom above holds of `window`. A tile that is not there is stood in
 * for by the edge of `parent`: nothing lies beyond that could disagree. */
static bool copy_coarse(const struct job *job, struct tb_web_tile parent, struct tb_web_tile from,
                        struct tb_rect window, const struct workspace *space, struct tb_error *err)
{
    int side = job->side;
    struct tb_rect part =
        tb_rect_meet(window, (struct tb_rect){(from.x - parent.x) * side,
                                              (from.y - parent.y) * side, side, side});
    if (tb_area(part) == 0)
        return true;
    const struct tb_web_tile choices[] = {
        from, {from.z, from.x, parent.y}, {from.z, parent.x, from.y}, parent};
    const struct tb_web_tile *choice = choices;
    while (!has_heights(tb_quadtree_find(job->pyramid->tree, *choice)))
        choice++;
    int left = (choice->x - parent.x) * side, top = (choice->y - parent.y) * side;
    if (!load(job, tb_quadtree_find(job->pyramid->tree, *choice),
              (size_t)TB_CLAMP(part.y - top, 0, side - 1) * side, (size_t)part.height * side,
              space->spare, err))
        return false;
    for (int y = 0; y < part.height; y++)
        for (int x = part.x; x < part.x + part.width; x++)
            space->coarse[(part.y + y - window.y) * window.width + x - window.x] =
                space->spare[y * side + TB_CLAMP(x - left, 0, side - 1)];
    return true;
}

static bool gather_coarse(const struct job *job, struct tb_web_tile tile,
                          const struct workspace *space, struct tb_error *err)
{
    int half = job->side / 2;
    struct tb_web_tile parent = tb_web_ancestor(tile, 1);
    struct tb_rect window =
        tb_rect_grow((struct tb_rect){tile.x % 2 * half, tile.y % 2 * half, half, half}, 1);
    for (int y = parent.y - 1; y <= parent.y + 1; y++)
        for (int x = parent.x - 1; x <= parent.x + 1; x++)
            if (!copy_coarse(job, parent, (struct tb_web_tile){parent.z, x, y}, window, space, err))
                return false;
    return true;
}

static bool go_down(void *context, size_t item, int worker, struct tb_error *err)
{
    struct job *job = context;
    const struct tb_quad *quad = &job->level.quads[item];
    const struct workspace *space = &job->workspaces[worker];
    int zoom = quad->tile.z;
    if (quad->state != TB_TILE_PARTIAL)
        return true;
    if (!load(job, quad, 0, job->pixels, space->heights, err) ||
        (zoom > 0 && !gather_coarse(job, quad->tile, space, err)))
        return false;
    const float *given = memcpy(space->spare, space->heights, job->pixels * sizeof *given);
    if (zoom > 0)
        tb_fill_from_coarse(space->heights, given, job->side, space->coarse);
    else if (!tb_fill_from_itself(space->heights, job->side, err))
        return false;
    if (!save(job, quad, 0, job->pixels, space->heights, err))
        return false;
    tb_round_filled(space->heights, given, job->pixels, job->pyramid->code,
                    ldexp(TB_MERCATOR_WIDTH / job->side, -zoom));
    return encode(job, item, space, err);
}

static bool hand_over(void *context, size_t item, int sink, struct tb_error *err)
{
    (void)sink;
    struct job *job = context;
    struct encoded *encoded = encoded_for(job, item);
    size_t size = encoded->size;
    if (size == 0)
        return true;
    encoded->size = 0;
    job->pyramid->clamped += encoded->clamped;
    tb_run_progress(job->pyramid->run, "tiles", ++job->done, job->total);
    return tb_tile_sink_add(job->pyramid->sink, job->level.quads[item].tile, encoded->png.data,
                            size, err);
}

static bool make_zoom(struct job *job, int zoom, tb_task *task, struct tb_error *err)
{
    int jobs = job->pyramid->run->jobs;
    job->level = job->pyramid->tree->levels[zoom];
    struct tb_pipeline pipeline = {.items = job->level.count,
                                   .slots = SLOTS_A_JOB * jobs,
                                   .sinks = 1,
                                   .context = job,
                                   .produce = task,
                                   .consume = hand_over};
    return tb_pipeline_run(jobs, &pipeline, err);
}

static bool open_heights(struct job *job, struct tb_error *err)
{
    int world = job->side << job->pyramid->tree->sampled_zoom;
    struct tb_georef place = {true, -TB_MERCATOR_WIDTH / 2, TB_MERCATOR_WIDTH / 2,
                              TB_MERCATOR_WIDTH / world, "EPSG:3857"};
    tb_node_close(job->heights);
    return (job->heights =
                tb_dem_on_grid(job->pyramid->dem, &place, (struct tb_size){world, world}, err));
}

static bool prepare(struct job *job, struct tb_error *err)
{
    const struct tb_pyramid *pyramid = job->pyramid;
    struct tb_quadtree *tree = pyramid->tree;
    for (int zoom = tree->min_zoom; zoom <= tree->max_zoom; zoom++)
        job->total += tree->levels[zoom].count;
    for (int zoom = 0; zoom < tree->sampled_zoom; zoom++)
        for (size_t i = 0; i < tree->levels[zoom].count; i++)
            tree->levels[zoom].quads[i].slot = job->slots_taken++;
    for (int i = 0; i < pyramid->run->jobs; i++) {
        float *memory = tb_alloc_floats(3 * job->pixels, err);
        if (!memory)
            return false;
        job->workspaces[i] = (struct workspace){memory, memory + job->pixels,
                                                memory + 2 * job->pixels, &job->encoders[i]};
        if (!tb_tile_encoder_init(&job->encoders[i], job->side, pyramid->run->compression, err))
            return false;
    }
    return open_heights(job, err) &&
           tb_file_scratch(&job->scratch, pyramid->sink->scratch.text, err);
}

bool tb_pyramid_make(struct tb_pyramid *pyramid, struct tb_error *err)
{
    const struct tb_quadtree *tree = pyramid->tree;
    struct job *job = tb_alloc(1, sizeof *job, err);
    if (!job)
        return false;
    job->pyramid = pyramid;
    job->side = tree->side;
    job->pixels = (size_t)tree->side * tree->side;
    bool ok = prepare(job, err) && make_zoom(job, tree->sampled_zoom, go_up, err) &&
              tb_dem_mend_voids(pyramid->dem, err) && open_heights(job, err);
    job->mended = true;
    for (int zoom = tree->sampled_zoom; ok && zoom >= 0; zoom--)
        ok = make_zoom(job, zoom, go_up, err);
    for (int zoom = 0; ok && isnan(pyramid->outside) && zoom <= tree->max_zoom; zoom++)
        ok = make_zoom(job, zoom, go_down, err);
    tb_node_close(job->heights);
    tb_file_close(&job->scratch);
    for (size_t i = 0; i < TB_COUNT(job->workspaces); i++) {
        free(job->workspaces[i].heights);
        tb_tile_encoder_free(&job->encoders[i]);
    }
    for (size_t i = 0; i < TB_COUNT(job->encoded); i++)
        free(job->encoded[i].png.data);
    free(job);
    return ok;
}
