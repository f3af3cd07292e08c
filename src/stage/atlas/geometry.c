#include "stage/atlas/geometry.h"

#include <string.h>
#include <strings.h>

const char *const tb_atlas_kind_names[] = {"height", "control", "weights", "normal",
                                           "holes",  "color",   NULL};
const char *const tb_filter_names[] = {"pinned", "box", "min", "max", NULL};
const char *const tb_control_storage_names[] = {"float", "uint", "rgba8", NULL};

enum { ALL_MAPS = 1 << TB_ATLAS_KINDS };

bool tb_parse_map_kinds(const char *list, unsigned *kinds, struct tb_error *err)
{
    struct tb_phrase names = tb_phrase("%s", list);
    char *rest;
    *kinds = 0;
    for (char *name = strtok_r(names.text, ",; ", &rest); name;
         name = strtok_r(NULL, ",; ", &rest)) {
        int kind = strcasecmp(name, "all") == 0 ? TB_ATLAS_KINDS
                                                : tb_name_index(tb_atlas_kind_names, name);
        if (kind < 0)
            return tb_fail(err, TB_USAGE, "--maps: \"%s\" is not all, %s%s", name,
                           tb_names_phrase(tb_atlas_kind_names).text,
                           tb_suggestion(tb_atlas_kind_names, name, "").text);
        *kinds |= 1U << kind;
    }
    return *kinds || tb_fail(err, TB_USAGE, "--maps names no map; try --maps height,control");
}

static bool check_filter(int gutter, int filter, struct tb_error *err)
{
    return gutter == 0 || filter != TB_FILTER_PINNED ||
           tb_fail(err, TB_USAGE,
                   "--filter pinned needs blocks that share a boundary line, and these have a "
                   "gutter; use --filter box, or no --gutter");
}

bool tb_atlas_check_options(const struct tb_atlas_options *options, int filter,
                            struct tb_error *err)
{
    int block = options->block;
    unsigned kinds;
    if (block < 4 || block > TB_MAX_BLOCK || (block & (block - 1)) != 0)
        return tb_fail(err, TB_USAGE, "--block %d is not a power of two from 4 to %d; try %d",
                       block, TB_MAX_BLOCK,
                       1 << (31 - __builtin_clz(TB_CLAMP(block, 4, TB_MAX_BLOCK))));
    if (options->gutter < 0 || options->gutter >= block / 2)
        return tb_fail(err, TB_USAGE,
                       "--gutter %d leaves a block of %d no samples of its own; use at most %d, or "
                       "a larger --block",
                       options->gutter, block, block / 2 - 1);
    if (options->page < block || options->page > TB_MAX_PAGE)
        return tb_fail(err, TB_USAGE, "--page %d must be from one block, %d, to %d", options->page,
                       block, TB_MAX_PAGE);
    return tb_parse_map_kinds(options->maps, &kinds, err) &&
           check_filter(options->gutter, filter, err);
}

static void add_maps(struct tb_atlas *atlas, enum tb_atlas_kind kind, int layer_count)
{
    static const enum tb_texel_format stored[] = {TB_R32_FLOAT, TB_R32_UINT, TB_RGBA8};
    const enum tb_texel_format formats[TB_ATLAS_KINDS] = {
        TB_R16, stored[atlas->control_storage], TB_RGBA8, TB_RG8, TB_R8, TB_RGBA8_SRGB};
    for (int layer = 0; layer < (kind == TB_ATLAS_WEIGHTS ? layer_count : 1); layer += 4) {
        struct tb_atlas_map *map = &atlas->maps[atlas->map_count++];
        *map = (struct tb_atlas_map){.kind = kind, .format = formats[kind], .first_layer = layer};
        if (kind == TB_ATLAS_WEIGHTS)
            snprintf(map->name, sizeof map->name, "weights%d", layer / 4);
        else
            snprintf(map->name, sizeof map->name, "%s", tb_atlas_kind_names[kind]);
    }
}

bool tb_atlas_plan(struct tb_atlas *atlas, const struct tb_folder *folder,
                   const struct tb_atlas_options *options, struct tb_error *err)
{
    unsigned kinds;
    if (!tb_atlas_check_options(options, TB_UNSET, err) ||
        !tb_parse_map_kinds(options->maps, &kinds, err))
        return false;
    int shared = options->gutter == 0; /* the boundary line */
    *atlas = (struct tb_atlas){
        .block = options->block,
        .gutter = options->gutter,
        .stride = options->block - 2 * options->gutter - shared,
        .page = options->page,
        .page_blocks = options->page / options->block,
        .levels = 1,
        .filter = shared ? TB_FILTER_PINNED : TB_FILTER_BOX,
        .control_storage = options->control_storage,
    };
    atlas->blocks.width = TB_MAX(tb_ceil_div(folder->terrain.width - shared, atlas->stride), 1);
    atlas->blocks.height = TB_MAX(tb_ceil_div(folder->terrain.height - shared, atlas->stride), 1);
    atlas->pages.width = tb_ceil_div(atlas->blocks.width, atlas->page_blocks);
    atlas->pages.height = tb_ceil_div(atlas->blocks.height, atlas->page_blocks);

    bool has_color = tb_folder_has(folder, "color.tif");
    if (kinds & 1U << TB_ATLAS_COLOR && !has_color)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has no colour map for --maps color; import one with --color FILE",
                       folder->files.folder.text);
    for (int kind = 0; kind < TB_ATLAS_KINDS; kind++) {
        bool given = kind == TB_ATLAS_COLOR
                         ? has_color
                         : kind != TB_ATLAS_HOLES || tb_folder_has(folder, "holes.tif");
        if (kinds & 1U << kind || (kinds & ALL_MAPS && given))
            add_maps(atlas, kind, folder->terrain.layer_count);
    }
    return true;
}

bool tb_atlas_plan_mips(struct tb_atlas *atlas, int filter, struct tb_error *err)
{
    atlas->levels = __builtin_ctz(atlas->block);
    atlas->filter = filter != TB_UNSET ? filter : atlas->gutter ? TB_FILTER_BOX : TB_FILTER_PINNED;
    return check_filter(atlas->gutter, filter, err);
}

const struct tb_atlas_map *tb_atlas_find(const struct tb_atlas *atlas, const char *name)
{
    for (int i = 0; i < atlas->map_count; i++)
        if (strcasecmp(atlas->maps[i].name, name) == 0)
            return &atlas->maps[i];
    return NULL;
}

enum tb_filter tb_atlas_filter(const struct tb_atlas *atlas, enum tb_atlas_kind kind)
{
    if (kind == TB_ATLAS_HEIGHT || atlas->filter == TB_FILTER_BOX)
        return atlas->filter;
    return atlas->gutter ? TB_FILTER_BOX : TB_FILTER_PINNED;
}

int tb_atlas_last_safe_level(const struct tb_atlas *atlas, enum tb_atlas_kind kind)
{
    /* With a gutter, neighbours' texels line up while the stride is a whole number of them. */
    if (atlas->gutter)
        return TB_MIN(__builtin_ctz(atlas->gutter) + 1, atlas->levels - 1);
    return tb_atlas_filter(atlas, kind) == TB_FILTER_PINNED ? atlas->levels - 1 : 0;
}

struct tb_rect tb_atlas_page_blocks(const struct tb_atlas *atlas, int page_x, int page_y)
{
    int side = atlas->page_blocks;
    return tb_rect_meet((struct tb_rect){page_x * side, page_y * side, side, side},
                        (struct tb_rect){0, 0, atlas->blocks.width, atlas->blocks.height});
}

struct tb_rect tb_atlas_samples(const struct tb_atlas *atlas, struct tb_rect blocks)
{
    return (struct tb_rect){blocks.x * atlas->stride - atlas->gutter,
                            blocks.y * atlas->stride - atlas->gutter,
                            (blocks.width - 1) * atlas->stride + atlas->block,
                            (blocks.height - 1) * atlas->stride + atlas->block};
}

struct tb_texture tb_atlas_page_texture(const struct tb_atlas *atlas,
                                        const struct tb_atlas_map *map, int page_x, int page_y)
{
    struct tb_rect blocks = tb_atlas_page_blocks(atlas, page_x, page_y);
    return (struct tb_texture){map->format, blocks.width * atlas->block,
                               blocks.height * atlas->block, 0, atlas->levels};
}

struct tb_phrase tb_atlas_page_name(const struct tb_atlas_map *map, int page_x, int page_y)
{
    return tb_phrase("atlas/%s_%d_%d.ktx2", map->name, page_x, page_y);
}
