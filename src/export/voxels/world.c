#include "export/voxels/world.h"

#include "inspect/preview/color.h"
#include "kernels/noise.h"
#include "ops/landscape.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { TREE_SEED = 0x74726565, SHORTEST_TRUNK = 4, TRUNK_HEIGHTS = 3 };

static const struct tb_block_kind plain_kinds[] = {
    [TB_AIR] = {"air", 0x000000},     [TB_WATER] = {"water", 0x3570b8},
    [TB_STONE] = {"stone", 0x85837f}, [TB_DIRT] = {"dirt", 0x836043},
    [TB_GRASS] = {"grass", 0x6a9f42}, [TB_SAND] = {"sand", 0xdbcb96},
    [TB_TRUNK] = {"trunk", 0x5c4228}, [TB_LEAVES] = {"leaves", 0x356b2c},
};

static uint32_t hex_of(struct tb_color color)
{
    return tb_color_byte(color.r) << 16 | tb_color_byte(color.g) << 8 | tb_color_byte(color.b);
}

/* A layer named like a solid kind is that kind; any other is a kind of its own. */
static bool add_layer_kinds(struct tb_voxel_world *world, struct tb_error *err)
{
    struct tb_palette palette;
    if (!tb_palette_choose(&palette, world->terrain, (struct tb_list){0}, err))
        return false;
    for (int layer = 0; layer < world->terrain->layer_count; layer++) {
        const char *name = world->terrain->layer_names[layer];
        int kind = TB_STONE;
        while (kind < world->kind_count && strcasecmp(world->kinds[kind].name, name) != 0)
            kind++;
        if (kind == TB_MAX_KINDS)
            return tb_fail(err, TB_BAD_INPUT,
                           "voxels: %d layers make more than %d kinds of block; merge some, or "
                           "leave out --top-block layer",
                           world->terrain->layer_count, TB_MAX_KINDS);
        if (kind == world->kind_count)
            world->kinds[world->kind_count++] =
                (struct tb_block_kind){name, hex_of(palette.colors[layer])};
        world->layer_kinds[layer] = kind;
    }
    return true;
}

static double blocks_up_to(const struct tb_voxel_world *world, double height)
{
    return rint((height - world->floor) / world->block_height);
}

static void find_origin(const struct tb_folder *folder, int64_t *origin)
{
    json_int_t x, z;
    if (json_unpack(folder->stages[TB_IMPORT], "{s{s[II]}}", "generated", "origin", &x, &z) == 0) {
        origin[0] = TB_CLAMP(x, -INT64_MAX / 2, INT64_MAX / 2);
        origin[1] = TB_CLAMP(z, -INT64_MAX / 2, INT64_MAX / 2);
    } else if (folder->terrain.georef.known) {
        tb_georef_origin(&folder->terrain.georef, origin);
    }
}

bool tb_voxel_world_plan(struct tb_voxel_world *world, const struct tb_folder *folder,
                         const struct tb_export_options *options, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    double size = isnan(options->voxel_size) ? terrain->spacing : options->voxel_size;
    /* A whole number of blocks from height 0, so that neighbouring worlds' steps line up. */
    double under_lowest = (ceil(terrain->lowest / size - 0.5) - 1) * size;
    *world = (struct tb_voxel_world){
        .terrain = terrain,
        .floor = isnan(options->floor) ? under_lowest : options->floor,
        .block_height = size,
        .tree_density = isnan(options->trees) ? 0 : options->trees,
        .by_layer = options->top_block == TB_TOP_LAYER,
        .kind_count = TB_COUNT(plain_kinds),
    };
    memcpy(world->kinds, plain_kinds, sizeof plain_kinds);
    find_origin(folder, world->origin);

    double top = fmax(terrain->highest, options->sea);
    if (!(blocks_up_to(world, top) <= TB_MAX_COLUMN))
        return tb_fail(err, TB_BAD_INPUT,
                       "voxels: from the floor at %g m up to %g m is more than %d blocks of %g m; "
                       "raise --voxel-size or --floor",
                       world->floor, top, TB_MAX_COLUMN, size);
    world->sea = isnan(options->sea) ? -1 : (int)fmax(blocks_up_to(world, options->sea), -1);
    return !world->by_layer || add_layer_kinds(world, err);
}

/* Ties go to the lower layer. `planes` has room for two. */
static bool read_dominant_kinds(const struct tb_voxel_world *world, struct tb_node *weights,
                                struct tb_rect rect, struct tb_ground *ground, uint8_t *planes,
                                struct tb_error *err)
{
    size_t area = tb_area(rect);
    uint8_t *most = memset(planes, 0, area), *plane = planes + area;
    for (int layer = 0; layer < world->terrain->layer_count; layer++) {
        if (tb_is_zero(weights, rect, layer))
            continue;
        if (!tb_read(weights, rect, layer, plane, err))
            return false;
        for (size_t i = 0; i < area; i++)
            if (plane[i] > most[i]) {
                most[i] = plane[i];
                ground[i].top = world->layer_kinds[layer];
            }
    }
    return true;
}

static int trunk_height(const struct tb_voxel_world *world, int x, int z)
{
    uint64_t hash = tb_noise_hash(world->origin[0] + x, world->origin[1] + z, TREE_SEED);
    bool grows = tb_noise_unit(hash) < world->tree_density;
    return grows ? SHORTEST_TRUNK + (int)(hash % TRUNK_HEIGHTS) : 0;
}

bool tb_ground_read(const struct tb_voxel_world *world, const struct tb_ground_maps *maps,
                    struct tb_rect rect, struct tb_ground *ground, struct tb_buffer *scratch,
                    struct tb_error *err)
{
    size_t area = tb_area(rect);
    float *heights = tb_reserve(scratch, area * sizeof *heights, err);
    if (!heights || !tb_read(maps->heights, rect, 0, heights, err))
        return false;
    for (size_t i = 0; i < area; i++) {
        double blocks = blocks_up_to(world, heights[i]);
        ground[i] = (struct tb_ground){(uint16_t)TB_CLAMP(blocks, 0, TB_MAX_COLUMN), TB_GRASS, 0};
    }
    if (maps->weights &&
        !read_dominant_kinds(world, maps->weights, rect, ground, scratch->data, err))
        return false;
    uint8_t *hole = memset(scratch->data, 0, area);
    if (maps->holes && !tb_read(maps->holes, rect, 0, hole, err))
        return false;

    for (int z = rect.y; z < rect.y + rect.height; z++)
        for (int x = rect.x; x < rect.x + rect.width; x++, ground++, hole++) {
            if (*hole || x < 0 || z < 0 || x >= world->terrain->width ||
                z >= world->terrain->height)
                *ground = (struct tb_ground){.top = TB_AIR};
            else if (ground->top == TB_GRASS && ground->blocks <= world->sea)
                ground->top = TB_SAND;
            else if (ground->top == TB_GRASS && ground->blocks > 0 && world->tree_density > 0)
                ground->trunk = trunk_height(world, x, z);
        }
    return true;
}
