#include "export/mesh/tile.h"

#include "base/hash.h"
#include "graph/key.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

/* Textures and what they are made from, and a vertex for one sample in eight. */
enum { BYTES_A_TEXEL = 40, BYTES_A_THREAD = 4 << 20, INPUTS = 4 };

static double skirt_depth(const struct tb_mesh_plan *plan, int level)
{
    return tb_mesh_limits(plan, level).error +
           tb_mesh_limits(plan, TB_MIN(level + 2, plan->levels - 1)).error;
}

/* All but the samples that decides a tile's bytes. */
static uint64_t setting_of(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    const struct tb_mesh_frame *frame = &plan->frame;
    const struct tb_georef *georef = plan->globe.georef;
    struct tb_surface_limits limits = tb_mesh_limits(plan, tile.level);
    const double numbers[] = {tile.level,
                              tile.x,
                              tile.y,
                              plan->quads,
                              plan->tiled,
                              plan->collider,
                              plan->nested ? skirt_depth(plan, tile.level) : 0,
                              limits.error,
                              limits.edge_error,
                              limits.step,
                              frame->spacing,
                              frame->size.width,
                              frame->size.height,
                              frame->place[0],
                              frame->place[1],
                              plan->folder->compression,
                              MESHOPTIMIZER_VERSION};
    uint64_t hash = tb_hash(numbers, sizeof numbers, tb_hash(TB_VERSION, sizeof TB_VERSION, 0));
    if (!georef)
        return hash;
    const double place[] = {georef->west, georef->north, georef->step};
    return tb_hash(place, sizeof place, tb_hash(georef->crs, strlen(georef->crs), hash));
}

struct tile_input {
    struct tb_node *node; /* or NULL */
    struct tb_rect area;
};

static struct tile_input input_of(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile, int i)
{
    const struct tb_mesh_ground *ground = &plan->ground;
    struct tb_rect area = tb_mesh_tile_area(plan, tile), texels = tb_texels_over(area, tile.level);
    return (struct tile_input[INPUTS]){{ground->heights, area},
                                       {ground->holes, tb_rect_grow(area, 1)},
                                       {ground->normals[tile.level], texels},
                                       {ground->colors[tile.level], texels}}[i];
}

uint64_t tb_mesh_tile_key(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile)
{
    uint64_t key = setting_of(plan, tile);
    for (int i = 0; i < INPUTS; i++) {
        struct tile_input input = input_of(plan, tile, i);
        uint64_t part = input.node ? tb_key(input.node, input.area, NULL) : 1;
        if (part == TB_NO_KEY)
            return part;
        key = tb_hash(&part, sizeof part, key);
    }
    return key;
}

bool tb_mesh_tile_content(const struct tb_mesh_plan *plan, struct tb_mesh_tile tile, uint64_t *hash,
                          struct tb_error *err)
{
    struct tb_buffer samples = {0};
    bool ok = true;
    *hash = setting_of(plan, tile);
    for (int i = 0; i < INPUTS; i++) {
        struct tile_input input = input_of(plan, tile, i);
        struct tb_shape shape = tb_shape_of(input.node);
        for (size_t part = 0; ok && input.node && part < tb_part_count(input.area, 2 * TB_TILE);
             part++) {
            struct tb_rect rect = tb_part_of(input.area, 2 * TB_TILE, part);
            size_t size = tb_area(rect) * shape.bands * tb_cell_size(shape.cell);
            ok = tb_reserve(&samples, size, err) &&
                 tb_read(input.node, rect, TB_ALL_BANDS, samples.data, err);
            *hash = ok ? tb_hash(samples.data, size, *hash) : 0;
        }
    }
    free(samples.data);
    return ok;
}

int tb_mesh_workers(const struct tb_mesh_plan *plan, size_t items, int jobs)
{
    struct tb_rect tile = tb_mesh_tile_area(plan, (struct tb_mesh_tile){0});
    size_t texels = tb_area(tb_part_of(tile, tb_mesh_piece_quads(plan), 0));
    size_t affordable = plan->folder->files.run->memory / (texels * BYTES_A_TEXEL + BYTES_A_THREAD);
    return (int)TB_CLAMP(TB_MIN(affordable, items), 1, (size_t)jobs);
}

void tb_mesh_facts_add(struct tb_mesh_facts *sum, const struct tb_mesh_facts *part)
{
    for (int k = 0; part->triangles > 0 && k < 3; k++) {
        sum->low[k] = sum->triangles ? fmin(sum->low[k], part->low[k]) : part->low[k];
        sum->high[k] = sum->triangles ? fmax(sum->high[k], part->high[k]) : part->high[k];
    }
    sum->triangles += part->triangles;
    sum->vertices += part->vertices;
    sum->collider_triangles += part->collider_triangles;
    sum->error = fmax(sum->error, part->error);
    sum->collider_error = fmax(sum->collider_error, part->collider_error);
}

struct tile_piece {
    struct tb_gltf_model seen, collider;
    struct tb_mesh_facts facts;
};

struct tile_work {
    const struct tb_mesh_plan *plan;
    struct tb_mesh_tile tile;
    struct tb_mesh_file *file;
    size_t piece_count;
    struct tile_piece *slots;
    int slot_count, jobs; /* for each piece */
};

static bool make_seen(const struct tile_work *work, struct tb_rect area, struct tile_piece *piece,
                      struct tb_error *err)
{
    const struct tb_mesh_plan *plan = work->plan;
    int level = work->tile.level;
    struct tb_surface_limits limits = tb_mesh_limits(plan, level);
    struct tb_rect whole = tb_bounds(plan->ground.heights->shape);
    struct tb_gltf_model *model = &piece->seen;
    struct tb_surface surface = {0};
    struct tb_skin skin = {0};
    bool ok = tb_surface_make(&surface, &plan->ground, area, limits, work->jobs, err);
    piece->facts =
        (struct tb_mesh_facts){surface.triangle_count, surface.spot_count, .error = surface.error};
    model->grid = limits.step;
    if (ok && surface.triangle_count > 0)
        ok = (!plan->nested ||
              tb_surface_add_skirts(&surface, area, whole, skirt_depth(plan, level), err)) &&
             tb_model_shape(model, &surface, &plan->frame, err) &&
             tb_skin_read(&skin, &plan->ground, area, level, err) &&
             tb_model_dress(model, surface.spots.data, &skin, plan->nested ? NULL : &plan->frame,
                            plan->folder->compression, work->jobs, err) &&
             (!plan->globe.georef || tb_globe_wrap(&plan->globe, surface.spots.data, model, err));
    tb_gltf_model_bounds(model, piece->facts.low, piece->facts.high);
    for (int k = 0; k < 3; k++) {
        piece->facts.low[k] += model->translation[k];
        piece->facts.high[k] += model->translation[k];
    }
    tb_skin_free(&skin);
    tb_surface_free(&surface);
    return ok;
}

/* Godot's importer makes a static body of a node whose name ends so, and does not draw it. */
static bool make_collider(const struct tile_work *work, struct tb_rect area,
                          struct tile_piece *piece, struct tb_error *err)
{
    const struct tb_mesh_plan *plan = work->plan;
    struct tb_surface_limits limits = tb_collider_limits(plan);
    struct tb_surface surface = {0};
    bool ok = tb_surface_make(&surface, &plan->ground, area, limits, work->jobs, err) &&
              tb_model_shape(&piece->collider, &surface, &plan->frame, err);
    piece->collider.name = tb_phrase("%s_collider-colonly", piece->seen.name.text);
    piece->collider.grid = limits.step;
    piece->facts.collider_triangles = surface.triangle_count;
    piece->facts.collider_error = surface.error;
    tb_surface_free(&surface);
    return ok;
}

static bool make_piece(void *context, size_t item, int worker, struct tb_error *err)
{
    (void)worker;
    const struct tile_work *work = context;
    const struct tb_mesh_plan *plan = work->plan;
    struct tile_piece *piece = &work->slots[item % work->slot_count];
    struct tb_rect area =
        tb_part_of(tb_mesh_tile_area(plan, work->tile), tb_mesh_piece_quads(plan), item);
    piece->seen.name = tb_mesh_tile_stem(plan, work->tile);
    if (work->piece_count > 1)
        piece->seen.name = tb_phrase("%s_part%zu", piece->seen.name.text, item);
    return make_seen(work, area, piece, err) &&
           (!plan->collider || work->tile.level > 0 || piece->facts.triangles == 0 ||
            make_collider(work, area, piece, err));
}

static void free_piece(struct tile_piece *piece)
{
    tb_gltf_model_free(&piece->seen);
    tb_gltf_model_free(&piece->collider);
}

static bool add_piece(void *context, size_t item, int sink, struct tb_error *err)
{
    (void)sink;
    const struct tile_work *work = context;
    struct tile_piece *piece = &work->slots[item % work->slot_count];
    struct tb_gltf_scene *scene = &work->file->scene;
    tb_mesh_facts_add(&work->file->facts, &piece->facts);
    if (work->piece_count > 1 && !work->plan->tiled)
        tb_run_progress(work->plan->folder->files.run, "mesh", item + 1, work->piece_count);
    bool ok =
        (piece->seen.triangle_count == 0 || tb_gltf_scene_add(scene, &piece->seen, err)) &&
        (piece->collider.triangle_count == 0 || tb_gltf_scene_add(scene, &piece->collider, err));
    free_piece(piece);
    return ok && (scene->binary.size < UINT32_MAX ||
                  tb_fail(err, TB_USAGE,
                          "the mesh would pass the 4 GB that a glTF file can hold; allow a larger "
                          "--max-error, or export it with --target mesh --tile 1025"));
}

bool tb_mesh_tile_make(struct tb_mesh_file *file, const struct tb_mesh_plan *plan,
                       struct tb_mesh_tile tile, const char *scratch, int jobs,
                       struct tb_error *err)
{
    size_t count = tb_part_count(tb_mesh_tile_area(plan, tile), tb_mesh_piece_quads(plan));
    int workers = tb_mesh_workers(plan, count, jobs);
    struct tile_piece *slots = tb_alloc(workers + 1, sizeof *slots, err);
    struct tile_work work = {
        plan, tile, file, count, slots, workers + 1, tb_ceil_div(jobs, workers)};
    struct tb_pipeline pipeline = {count, work.slot_count, 1, &work, make_piece, add_piece, NULL};
    bool compact = plan->folder->compression == TB_COMPRESS_BEST;
    bool ok = slots && tb_gltf_scene_open(&file->scene, compact, scratch, err) &&
              tb_pipeline_run(workers, &pipeline, err);
    for (int i = 0; slots && i < work.slot_count; i++)
        free_piece(&slots[i]);
    free(slots);
    return ok;
}
