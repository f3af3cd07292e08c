/* The binary chunk holds one list of indices, then each part's vertices. Quads are all indexed
 * alike, so the list is as long as the largest part needs and every part reads the start of it. */
#include "format/gltf.h"

#include "base/grid.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GLB_MAGIC = 0x46546c67,
    JSON_CHUNK = 0x4e4f534a,
    BINARY_CHUNK = 0x004e4942,
    BATCH_QUADS = 2048,
};

struct gltf_vertex {
    float position[3], normal[3];
};

static const uint32_t two_triangles[] = {0, 1, 2, 0, 2, 3};

struct extent {
    size_t most_quads; /* in one part */
    size_t index_bytes, vertex_bytes;
};

static struct extent extent_of(const struct tb_gltf_mesh *mesh)
{
    struct extent extent = {0};
    for (int part = 0; part < mesh->part_count; part++) {
        extent.most_quads = TB_MAX(extent.most_quads, mesh->parts[part].quad_count);
        extent.vertex_bytes += mesh->parts[part].quad_count * 4 * sizeof(struct gltf_vertex);
    }
    extent.index_bytes = extent.most_quads * sizeof two_triangles;
    return extent;
}

/* Rounded, since pow's last bit differs between C libraries. */
static double linear_channel(uint32_t color, int shift)
{
    double value = (color >> shift & 255) / 255.0;
    double linear = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return round(linear * 4096) / 4096;
}

static json_t *material(const struct tb_gltf_part *part)
{
    return json_pack("{so ss s{s[ffff] sf sf}}", "name", tb_json_string(part->name), "alphaMode",
                     part->opacity < 1 ? "BLEND" : "OPAQUE", "pbrMetallicRoughness",
                     "baseColorFactor", linear_channel(part->color, 16),
                     linear_channel(part->color, 8), linear_channel(part->color, 0), part->opacity,
                     "metallicFactor", 0.0, "roughnessFactor", part->roughness);
}

static json_t *accessor(int view, size_t offset, size_t count, int component, const char *type)
{
    return json_pack("{si sI sI si ss}", "bufferView", view, "byteOffset", (json_int_t)offset,
                     "count", (json_int_t)count, "componentType", component, "type", type);
}

static json_t *position_accessor(const struct tb_gltf_mesh *mesh, int part, size_t offset)
{
    size_t quads = mesh->parts[part].quad_count;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < quads; i++) {
        struct tb_gltf_quad quad;
        mesh->get_quad(mesh->context, part, i, &quad);
        for (int corner = 0; corner < 4; corner++)
            for (int axis = 0; axis < 3; axis++) {
                low[axis] = TB_MIN(low[axis], quad.corners[corner][axis]);
                high[axis] = TB_MAX(high[axis], quad.corners[corner][axis]);
            }
    }
    json_t *positions = accessor(1, offset, 4 * quads, TB_GLTF_FLOAT, "VEC3");
    json_object_set_new(positions, "min", json_pack("[fff]", low[0], low[1], low[2]));
    json_object_set_new(positions, "max", json_pack("[fff]", high[0], high[1], high[2]));
    return positions;
}

static json_t *buffer_views(struct extent extent)
{
    json_int_t indices = (json_int_t)extent.index_bytes;
    return json_pack("[{si sI si} {si sI sI si si}]", "buffer", 0, "byteLength", indices, "target",
                     TB_GLTF_ELEMENT_ARRAY_BUFFER, "buffer", 0, "byteOffset", indices, "byteLength",
                     (json_int_t)extent.vertex_bytes, "byteStride", (int)sizeof(struct gltf_vertex),
                     "target", TB_GLTF_ARRAY_BUFFER);
}

/* To be freed; NULL when memory ran out. */
static char *describe(const struct tb_gltf_mesh *mesh, struct extent extent)
{
    json_t *primitives = json_array(), *materials = json_array(), *accessors = json_array();
    size_t offset = 0;
    for (int part = 0; part < mesh->part_count; part++) {
        size_t quads = mesh->parts[part].quad_count;
        json_array_append_new(accessors, position_accessor(mesh, part, offset));
        json_array_append_new(accessors, accessor(1, offset + offsetof(struct gltf_vertex, normal),
                                                  4 * quads, TB_GLTF_FLOAT, "VEC3"));
        json_array_append_new(accessors, accessor(0, 0, 6 * quads, TB_GLTF_UNSIGNED_INT, "SCALAR"));
        json_array_append_new(materials, material(&mesh->parts[part]));
        json_array_append_new(primitives, json_pack("{s{si si} si si}", "attributes", "POSITION",
                                                    3 * part, "NORMAL", 3 * part + 1, "indices",
                                                    3 * part + 2, "material", part));
        offset += 4 * quads * sizeof(struct gltf_vertex);
    }
    const double *at = mesh->translation;
    json_t *root = json_pack(
        "{s{ss ss} si s[{s[i]}] s[{ss si s[fff]}] s[{ss so}] so so so s[{sI}]}",             //
        "asset", "version", "2.0", "generator", "terrabake " TB_VERSION,                     //
        "scene", 0, "scenes", "nodes", 0,                                                    //
        "nodes", "name", mesh->name, "mesh", 0, "translation", at[0], at[1], at[2],          //
        "meshes", "name", mesh->name, "primitives", primitives,                              //
        "materials", materials, "accessors", accessors, "bufferViews", buffer_views(extent), //
        "buffers", "byteLength", (json_int_t)extent.index_bytes + (json_int_t)extent.vertex_bytes);
    char *text = json_dumps(root, JSON_COMPACT);
    json_decref(root);
    return text;
}

bool tb_gltf_write_head(struct tb_file *file, const char *json, size_t binary_size,
                        struct tb_error *err)
{
    size_t length = strlen(json), padding = -length % 4;
    size_t total = 28 + length + padding + binary_size;
    if (total > UINT32_MAX)
        return tb_fail(err, TB_BAD_INPUT, "%s: would pass the 4 GB that a glTF binary can hold",
                       tb_path_name(file->path.text));
    uint32_t head[] = {GLB_MAGIC, 2, total, length + padding, JSON_CHUNK};
    uint32_t binary_head[] = {binary_size, BINARY_CHUNK};
    return tb_file_append(file, head, sizeof head, err) &&
           tb_file_append(file, json, length, err) && tb_file_append(file, "   ", padding, err) &&
           tb_file_append(file, binary_head, sizeof binary_head, err);
}

static bool write_indices(struct tb_file *file, size_t quads, uint32_t *batch, struct tb_error *err)
{
    for (size_t first = 0; first < quads; first += BATCH_QUADS) {
        size_t count = TB_MIN(quads - first, BATCH_QUADS);
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < 6; k++)
                batch[6 * i + k] = 4 * (first + i) + two_triangles[k];
        if (!tb_file_append(file, batch, count * sizeof two_triangles, err))
            return false;
    }
    return true;
}

static bool write_vertices(struct tb_file *file, const struct tb_gltf_mesh *mesh, int part,
                           struct gltf_vertex *batch, struct tb_error *err)
{
    size_t quads = mesh->parts[part].quad_count;
    for (size_t first = 0; first < quads; first += BATCH_QUADS) {
        size_t count = TB_MIN(quads - first, BATCH_QUADS);
        struct gltf_vertex *vertex = batch;
        for (size_t i = 0; i < count; i++) {
            struct tb_gltf_quad quad;
            mesh->get_quad(mesh->context, part, first + i, &quad);
            for (int corner = 0; corner < 4; corner++, vertex++) {
                memcpy(vertex->position, quad.corners[corner], sizeof vertex->position);
                memcpy(vertex->normal, quad.normal, sizeof vertex->normal);
            }
        }
        if (!tb_file_append(file, batch, count * 4 * sizeof *batch, err))
            return false;
    }
    return true;
}

bool tb_gltf_write(const char *path, const struct tb_gltf_mesh *mesh, struct tb_error *err)
{
    struct extent extent = extent_of(mesh);
    char *json = describe(mesh, extent);
    if (!json)
        return tb_fail(err, TB_SYSTEM, "%s: out of memory", path);
    void *batch = tb_alloc(BATCH_QUADS, 4 * sizeof(struct gltf_vertex), err);
    struct tb_file file = {0};
    bool ok = batch && tb_file_create(&file, path, err) &&
              tb_gltf_write_head(&file, json, extent.index_bytes + extent.vertex_bytes, err) &&
              write_indices(&file, extent.most_quads, batch, err);
    for (int part = 0; ok && part < mesh->part_count; part++)
        ok = write_vertices(&file, mesh, part, batch, err);
    ok = ok && tb_file_finish(&file, err);
    tb_file_close(&file);
    free(batch);
    free(json);
    return ok;
}
