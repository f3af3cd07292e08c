/* gltf_scene.h: a binary glTF 2.0 file of textured meshes, added one at a time. */
#ifndef TB_GLTF_SCENE_H
#define TB_GLTF_SCENE_H

#include "base/os/files.h"

#include <jansson.h>

struct tb_gltf_vertex {
    float position[3], normal[3];
    float tangent[4];
    float uv[2], second_uv[2]; /* the first is from 0 to 1 */
};

struct tb_gltf_png {
    struct tb_buffer bytes;
    size_t size;
};

/* Start from {0}, and free it at the end. */
struct tb_gltf_model {
    struct tb_phrase name;
    double translation[3];
    double grid; /* 0, or what every coordinate of a position is a multiple of */
    struct tb_gltf_vertex *vertices;
    uint32_t *corners; /* three a triangle, anticlockwise from the front */
    size_t vertex_count, triangle_count;
    bool has_second_uv;
    /* Without these, it has only positions, and a material that draws nothing. */
    struct tb_gltf_png color, normal_map;
};

void tb_gltf_model_free(struct tb_gltf_model *model);

/* Of its positions, before the translation. */
void tb_gltf_model_bounds(const struct tb_gltf_model *model, double low[3], double high[3]);

/* Start from {0}, and close it whatever happens. */
struct tb_gltf_scene {
    bool compact; /* with KHR_mesh_quantization and EXT_meshopt_compression */
    json_t *root;
    struct tb_file binary;
    uint64_t unpacked_size;
    struct tb_buffer plain, packed;
};

/* `scratch` is a folder. */
bool tb_gltf_scene_open(struct tb_gltf_scene *scene, bool compact, const char *scratch,
                        struct tb_error *err);

/* It must have a triangle. */
bool tb_gltf_scene_add(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                       struct tb_error *err);
bool tb_gltf_scene_save(struct tb_gltf_scene *scene, const char *path, struct tb_error *err);
void tb_gltf_scene_close(struct tb_gltf_scene *scene);

#endif
