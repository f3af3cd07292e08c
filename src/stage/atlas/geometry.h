/* geometry.h: how a terrain is cut into blocks and pages, and which maps the pages hold.
 *
 * Texel (x, y) of block (bx, by), at level 0, is sample (bx * stride - gutter + x, likewise y),
 * clamped to the terrain. Level L of a block is block >> L texels a side, from `block` down to 2.
 */
#ifndef TB_GEOMETRY_H
#define TB_GEOMETRY_H

#include "format/texture.h"
#include "store/folder.h"

enum tb_atlas_kind {
    TB_ATLAS_HEIGHT,
    TB_ATLAS_CONTROL,
    TB_ATLAS_WEIGHTS, /* weights0, weights1 and so on, of four layers each */
    TB_ATLAS_NORMAL,  /* the east and north parts of the unit normal; -1 to 1 is 0 to 255 */
    TB_ATLAS_HOLES,   /* 0 or 255 */
    TB_ATLAS_COLOR,
    TB_ATLAS_KINDS,
};

enum tb_filter { TB_FILTER_PINNED, TB_FILTER_BOX, TB_FILTER_MIN, TB_FILTER_MAX };
enum tb_control_storage { TB_STORE_FLOAT, TB_STORE_UINT, TB_STORE_RGBA8 };
extern const char *const tb_atlas_kind_names[], *const tb_filter_names[],
                                                    *const tb_control_storage_names[];

enum { TB_MAX_BLOCK = 2048, TB_MAX_PAGE = 16384, TB_MAX_ATLAS_MAPS = TB_ATLAS_KINDS + 63 };

struct tb_atlas_options {
    int block, gutter, page;
    const char *maps; /* "height,control" */
    int control_storage;
};

struct tb_atlas_map {
    char name[24];
    enum tb_atlas_kind kind;
    enum tb_texel_format format;
    int first_layer; /* of a weights map */
};

struct tb_atlas {
    int block, gutter;
    int stride;      /* samples from one block's start to the next one's */
    int page;        /* as asked for */
    int page_blocks; /* along the side of a full page */
    struct tb_size blocks, pages;
    int levels;            /* 1 until there are mips */
    enum tb_filter filter; /* as asked for; see tb_atlas_filter */
    enum tb_control_storage control_storage;
    int map_count;
    struct tb_atlas_map maps[TB_MAX_ATLAS_MAPS];
};

/* --maps, as a bit for each kind that is named; "all" is bit TB_ATLAS_KINDS. */
bool tb_parse_map_kinds(const char *list, unsigned *kinds, struct tb_error *err);

/* Refuses options that no terrain could be cut with. `filter` may be TB_UNSET. */
bool tb_atlas_check_options(const struct tb_atlas_options *options, int filter,
                            struct tb_error *err);

/* An atlas of one level for the folder's terrain, and then the rest of its levels. */
bool tb_atlas_plan(struct tb_atlas *atlas, const struct tb_folder *folder,
                   const struct tb_atlas_options *options, struct tb_error *err);
bool tb_atlas_plan_mips(struct tb_atlas *atlas, int filter, struct tb_error *err);

/* The atlas that a folder has. Fails, naming the command to run, when it has none. */
bool tb_atlas_of(struct tb_atlas *atlas, const struct tb_folder *folder, struct tb_error *err);

/* Sets the folder's records of the atlas and mips stages, and its "atlas". */
void tb_atlas_record(const struct tb_atlas *atlas, struct tb_folder *folder);

/* Whether an "atlas" record is that of release 0.1.0, in whose levels the folder's holes and
 * navigable ground could grow. */
bool tb_atlas_flags_may_grow(const json_t *record, const struct tb_folder *folder);

/* NULL when the atlas has no map of that name. */
const struct tb_atlas_map *tb_atlas_find(const struct tb_atlas *atlas, const char *name);

/* The filter that one kind of map gets: min and max are for heights alone. */
enum tb_filter tb_atlas_filter(const struct tb_atlas *atlas, enum tb_atlas_kind kind);

/* The last level at which neighbouring blocks agree along their boundary. */
int tb_atlas_last_safe_level(const struct tb_atlas *atlas, enum tb_atlas_kind kind);

/* The blocks of a page, and the samples that blocks hold (which may reach past the terrain). */
struct tb_rect tb_atlas_page_blocks(const struct tb_atlas *atlas, int page_x, int page_y);
struct tb_rect tb_atlas_samples(const struct tb_atlas *atlas, struct tb_rect blocks);

struct tb_texture tb_atlas_page_texture(const struct tb_atlas *atlas,
                                        const struct tb_atlas_map *map, int page_x, int page_y);

/* "atlas/height_0_0.ktx2" */
struct tb_phrase tb_atlas_page_name(const struct tb_atlas_map *map, int page_x, int page_y);

#endif
