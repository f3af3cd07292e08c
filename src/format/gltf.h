/* gltf.h: a binary glTF 2.0 file of flat-shaded quads: one node, one mesh, a material a part. */
#ifndef TB_GLTF_H
#define TB_GLTF_H

#include "base/os/files.h"

#include <stdint.h>

enum {
    TB_GLTF_BYTE = 5120,
    TB_GLTF_UNSIGNED_SHORT = 5123,
    TB_GLTF_UNSIGNED_INT = 5125,
    TB_GLTF_FLOAT = 5126,
    TB_GLTF_ARRAY_BUFFER = 34962,
    TB_GLTF_ELEMENT_ARRAY_BUFFER = 34963,
};

/* All of any binary glTF file that comes before the binary chunk's bytes. */
bool tb_gltf_write_head(struct tb_file *file, const char *json, size_t binary_size,
                        struct tb_error *err);

struct tb_gltf_quad {
    float corners[4][3]; /* anticlockwise, seen from the front */
    float normal[3];
};

struct tb_gltf_part {
    const char *name; /* UTF-8 */
    uint32_t color;   /* 0xRRGGBB in sRGB */
    double opacity, roughness;
    size_t quad_count; /* at least 1 */
};

struct tb_gltf_mesh {
    const char *name;
    double translation[3];
    const struct tb_gltf_part *parts;
    int part_count; /* at least 1 */
    /* Each quad is asked for twice, so that none need be held. */
    void (*get_quad)(const void *context, int part, size_t index, struct tb_gltf_quad *quad);
    const void *context;
};

bool tb_gltf_write(const char *path, const struct tb_gltf_mesh *mesh, struct tb_error *err);

#endif
