#include "export/mesh/ground.h"

#include "inspect/preview/color.h"
#include "ops/nested.h"
#include "ops/ops.h"
#include "ops/tint.h"
#include "store/cache/shard.h"
#include "store/kept_map.h"

static struct tb_node *open_colors(struct tb_folder *folder, struct tb_list tints,
                                   struct tb_error *err)
{
    struct tb_palette palette;
    uint8_t colors[TB_MAX_LAYERS][3];
    if (!tb_palette_choose(&palette, &folder->terrain, tints, err))
        return NULL;
    if (tb_folder_has(folder, "color.tif")) {
        struct tb_node *map = tb_folder_open_map(folder, "color.tif", err);
        return tb_stack(TB_INPUTS(tb_share(map), tb_share(map), map), (const int[]){0, 1, 2}, err);
    }
    tb_run_used(folder->files.run, "tint");
    for (int layer = 0; layer < TB_MAX_LAYERS; layer++) {
        colors[layer][0] = tb_color_byte(palette.colors[layer].r);
        colors[layer][1] = tb_color_byte(palette.colors[layer].g);
        colors[layer][2] = tb_color_byte(palette.colors[layer].b);
    }
    return tb_tint(tb_folder_open_map(folder, "weights.tif", err), colors[0], err);
}

bool tb_mesh_ground_open(struct tb_mesh_ground *ground, struct tb_folder *folder,
                         struct tb_list tints, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_rect all = {0, 0, terrain->width, terrain->height};
    return (ground->heights = tb_folder_open_map(folder, "height.tif", err)) &&
           (!tb_folder_has(folder, "holes.tif") ||
            (ground->holes = tb_folder_open_map(folder, "holes.tif", err))) &&
           (ground->normals[0] = tb_normals(tb_share(ground->heights), terrain->spacing, err)) &&
           (ground->colors[0] = tb_limit(open_colors(folder, tints, err), all, TB_REPEATS));
}

static bool reduce(struct tb_node **levels, int level, const char *name,
                   const struct tb_export_job *job, struct tb_error *err)
{
    levels[level] = tb_kept_map(job->folder, tb_phrase("mesh-%s-%d.tif", name, level).text,
                                job->files.staging.text, TB_COMPRESS_FAST,
                                tb_tent(tb_share(levels[level - 1]), job->device, err), err);
    return levels[level];
}

bool tb_mesh_ground_reduce(struct tb_mesh_ground *ground, const struct tb_export_job *job,
                           int levels, struct tb_error *err)
{
    for (int level = 1; level < levels; level++)
        if (!reduce(ground->normals, level, "normals", job, err) ||
            !reduce(ground->colors, level, "colors", job, err) || !tb_end_round(job->run, err))
            return false;
    return true;
}

void tb_mesh_ground_close(struct tb_mesh_ground *ground)
{
    tb_node_close(ground->heights);
    tb_node_close(ground->holes);
    for (int level = 0; level < TB_MESH_LEVELS; level++) {
        tb_node_close(ground->normals[level]);
        tb_node_close(ground->colors[level]);
    }
}

struct tb_rect tb_texels_over(struct tb_rect area, int level)
{
    int x = area.x >> level, y = area.y >> level;
    return (struct tb_rect){x, y, tb_ceil_div(area.x + area.width - 1, 1 << level) - x + 1,
                            tb_ceil_div(area.y + area.height - 1, 1 << level) - y + 1};
}
