#include "stage/atlas/shader_terrain.h"

struct tb_shader_terrain tb_shader_terrain(const struct tb_terrain *terrain,
                                           const struct tb_layout *layout,
                                           const struct tb_atlas *atlas)
{
    static const struct tb_atlas none = {0};
    atlas = atlas ? atlas : &none;
    return (struct tb_shader_terrain){
        .layout = layout,
        .size = {terrain->width, terrain->height},
        .spacing = terrain->spacing,
        .height_min = terrain->height_min,
        .height_max = terrain->height_max,
        .block = atlas->block,
        .gutter = atlas->gutter,
        .stride = atlas->stride,
        .page_blocks = atlas->page_blocks,
        .levels = atlas->levels,
        .blocks = atlas->blocks,
        .pinned = tb_atlas_filter(atlas, TB_ATLAS_CONTROL) == TB_FILTER_PINNED,
        .height_pinned = tb_atlas_filter(atlas, TB_ATLAS_HEIGHT) == TB_FILTER_PINNED,
    };
}
