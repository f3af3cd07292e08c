/* godot_region.h: a Terrain3D region file: three square maps, and whatever else it holds. */
#ifndef TB_GODOT_REGION_H
#define TB_GODOT_REGION_H

#include "base/text.h"
#include "format/godot_resource.h"

/* Four bytes a texel in each: float metres, control words, RGBA. */
enum tb_region_map { TB_REGION_HEIGHT, TB_REGION_CONTROL, TB_REGION_COLOR, TB_REGION_MAPS };
extern const char *const tb_region_map_names[];

enum {
    TB_REGION_SMALLEST = 64,
    TB_REGION_LARGEST = 2048,
    TB_REGION_REACH = 16, /* locations run from -16 to 15 */
    TB_REGION_TEXTURES = 32,
};

/* Bits of a control word that the terrain3d layout has no field for. */
enum { TB_REGION_AUTO_BIT = 0x01, TB_REGION_RESERVED_BITS = 0x78 };

/* White, with the alpha that leaves roughness as it is. */
#define TB_REGION_NEUTRAL_COLOR UINT32_C(0x7FFFFFFF)

/* Free it whether or not loading or creating succeeds. */
struct tb_region_file {
    struct tb_godot_resource resource;
    int size;
    double spacing; /* that its instances were placed with */
    bool has_instances;
};

/* The location is stored nowhere but in the name. */
struct tb_phrase tb_region_name(int x, int y);
bool tb_region_location(const char *name, int *x, int *y);

bool tb_region_create(struct tb_region_file *region, int size, double spacing,
                      struct tb_error *err);
bool tb_region_load(struct tb_region_file *region, const char *path, struct tb_error *err);
void tb_region_free(struct tb_region_file *region);

/* Gives size x size texels. A map that the file lacks is blank, as in Terrain3D. */
void tb_region_get(const struct tb_region_file *region, enum tb_region_map map, uint32_t *texels);
bool tb_region_set(struct tb_region_file *region, enum tb_region_map map, const uint32_t *texels,
                   struct tb_error *err);

/* How far the ground has risen at a place, which is in samples from the region's first. */
typedef double tb_region_rise(const void *context, double x, double z);

/* Records the spacing, and moves the instances with it. `rise` may be NULL. */
bool tb_region_move_instances(struct tb_region_file *region, double spacing, tb_region_rise *rise,
                              const void *context, struct tb_error *err);

#endif
