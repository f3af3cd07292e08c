/* The JSON comes first in the file and is known last, so the binary chunk waits in a scratch file.
 */
#include "format/gltf_scene.h"

#include "base/grid.h"
#include "base/run.h"
#include "format/gltf.h"

#include <math.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

enum { LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987, CLAMP_TO_EDGE = 33071 };

static const char meshopt[] = "EXT_meshopt_compression", quantization[] = "KHR_mesh_quantization";

/* These are the versions that the extension allows, and the library's defaults have changed. */
static void choose_meshopt_versions(void)
{
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
}

void tb_gltf_model_free(struct tb_gltf_model *model)
{
    free(model->vertices);
    free(model->corners);
    free(model->color.bytes.data);
    free(model->normal_map.bytes.data);
    *model = (struct tb_gltf_model){0};
}

/* Adds to one of the file's lists, and gives the item's number. */
static int add_to(struct tb_gltf_scene *scene, const char *list, json_t *item)
{
    if (!json_object_get(scene->root, list))
        json_object_set_new(scene->root, list, json_array());
    json_t *items = json_object_get(scene->root, list);
    json_array_append_new(items, item);
    return (int)json_array_size(items) - 1;
}

bool tb_gltf_scene_open(struct tb_gltf_scene *scene, bool compact, const char *scratch,
                        struct tb_error *err)
{
    static struct tb_once once = TB_ONCE_INIT;
    tb_do_once(&once, choose_meshopt_versions);
    scene->compact = compact;
    scene->root = json_pack("{s{ss ss} si s[{s[]}]}", "asset", "version", "2.0", "generator",
                            "terrabake " TB_VERSION, "scene", 0, "scenes", "nodes");
    if (compact)
        json_object_update_new(scene->root,
                               json_pack("{s[ss] s[ss]}", "extensionsUsed", quantization, meshopt,
                                         "extensionsRequired", quantization, meshopt));
    add_to(scene, "samplers",
           json_pack("{si si si si}", "magFilter", LINEAR, "minFilter", LINEAR_MIPMAP_LINEAR,
                     "wrapS", CLAMP_TO_EDGE, "wrapT", CLAMP_TO_EDGE));
    return tb_file_scratch(&scene->binary, scratch, err);
}

static json_t *view_of(int buffer, uint64_t offset, size_t size)
{
    return json_pack("{si sI sI}", "buffer", buffer, "byteOffset", (json_int_t)offset, "byteLength",
                     (json_int_t)size);
}

static json_t *store(struct tb_gltf_scene *scene, const void *data, size_t size,
                     struct tb_error *err)
{
    uint64_t offset = scene->binary.size;
    return tb_file_append(&scene->binary, data, size, err) &&
                   tb_file_append(&scene->binary, "\0\0\0", -size % 4, err)
               ? view_of(0, offset, size)
               : NULL;
}

/* Takes the size of what scene->packed holds, and gives a view of what that decodes to. */
static json_t *store_packed(struct tb_gltf_scene *scene, size_t size, size_t count, size_t stride,
                            const char *mode, struct tb_error *err)
{
    json_t *packed = store(scene, scene->packed.data, size, err);
    if (!packed)
        return NULL;
    json_object_update_new(packed, json_pack("{sI sI ss}", "byteStride", (json_int_t)stride,
                                             "count", (json_int_t)count, "mode", mode));
    json_t *view = view_of(1, scene->unpacked_size, count * stride);
    json_object_set_new(view, "extensions", json_pack("{so}", meshopt, packed));
    scene->unpacked_size += (count * stride + 3) / 4 * 4;
    return view;
}

static json_t *accessor(struct tb_gltf_scene *scene, json_t *view, int target, size_t count,
                        int component, const char *type)
{
    if (!view)
        return NULL;
    json_object_set_new(view, "target", json_integer(target));
    return json_pack("{si sI si ss}", "bufferView", add_to(scene, "bufferViews", view), "count",
                     (json_int_t)count, "componentType", component, "type", type);
}

static json_t *store_corners(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                             struct tb_error *err)
{
    size_t count = 3 * model->triangle_count, stride = model->vertex_count <= UINT16_MAX ? 2 : 4;
    json_t *view = NULL;
    if (scene->compact) {
        size_t room = meshopt_encodeIndexBufferBound(count, model->vertex_count);
        if (tb_reserve(&scene->packed, room, err))
            view = store_packed(
                scene, meshopt_encodeIndexBuffer(scene->packed.data, room, model->corners, count),
                count, stride, "TRIANGLES", err);
    } else if (stride == 4) {
        view = store(scene, model->corners, count * stride, err);
    } else if (tb_reserve(&scene->plain, count * stride, err)) {
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)scene->plain.data)[i] = (uint16_t)model->corners[i];
        view = store(scene, scene->plain.data, count * stride, err);
    }
    return accessor(scene, view, TB_GLTF_ELEMENT_ARRAY_BUFFER, count,
                    stride == 2 ? TB_GLTF_UNSIGNED_SHORT : TB_GLTF_UNSIGNED_INT, "SCALAR");
}

struct attribute {
    const char *name;
    size_t at; /* in a vertex */
    int width, component;
    double scale, zero[4]; /* a whole number is value * scale - zero */
};

static size_t stride_of(const struct attribute *attribute)
{
    size_t size = attribute->component == TB_GLTF_FLOAT  ? 4
                  : attribute->component == TB_GLTF_BYTE ? 1
                                                         : 2;
    return (attribute->width * size + 3) / 4 * 4;
}

static void convert(const struct tb_gltf_model *model, const struct attribute *attribute, char *out)
{
    size_t stride = stride_of(attribute);
    memset(out, 0, model->vertex_count * stride);
    for (size_t i = 0; i < model->vertex_count; i++, out += stride) {
        const float *values = (const float *)((const char *)&model->vertices[i] + attribute->at);
        for (int k = 0; k < attribute->width; k++)
            if (attribute->component == TB_GLTF_FLOAT)
                ((float *)out)[k] = values[k];
            else if (attribute->component == TB_GLTF_BYTE)
                ((int8_t *)out)[k] = (int8_t)rint(values[k] * attribute->scale);
            else
                ((uint16_t *)out)[k] =
                    (uint16_t)(rint(values[k] * attribute->scale) - attribute->zero[k]);
    }
}

static json_t *store_attribute(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                               const struct attribute *attribute, struct tb_error *err)
{
    size_t count = model->vertex_count, stride = stride_of(attribute);
    size_t room = scene->compact ? meshopt_encodeVertexBufferBound(count, stride) : 1;
    void *plain = tb_reserve(&scene->plain, count * stride, err);
    void *packed = tb_reserve(&scene->packed, room, err);
    if (!plain || !packed)
        return NULL;
    convert(model, attribute, plain);
    json_t *view =
        scene->compact
            ? store_packed(scene, meshopt_encodeVertexBuffer(packed, room, plain, count, stride),
                           count, stride, "ATTRIBUTES", err)
            : store(scene, plain, count * stride, err);
    json_object_set_new(view, "byteStride", json_integer((json_int_t)stride));
    return accessor(scene, view, TB_GLTF_ARRAY_BUFFER, count, attribute->component,
                    tb_phrase("VEC%d", attribute->width).text);
}

static json_t *triple(const double values[3])
{
    return json_pack("[fff]", values[0], values[1], values[2]);
}

/* Positions are whole numbers only where 16 bits hold them exactly. The node's scale is the same
 * along all axes, since any other would turn the normals. */
static json_t *store_positions(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                               json_t *node, struct tb_error *err)
{
    double low[3], high[3], translation[3], grid = model->grid;
    tb_gltf_model_bounds(model, low, high);
    struct attribute attribute = {.width = 3, .component = TB_GLTF_FLOAT};
    bool whole = scene->compact && grid > 0;
    for (int k = 0; whole && k < 3; k++)
        whole = rint(high[k] * (1 / grid)) - rint(low[k] * (1 / grid)) <= UINT16_MAX;
    memcpy(translation, model->translation, sizeof translation);
    for (int k = 0; whole && k < 3; k++) {
        attribute.component = TB_GLTF_UNSIGNED_SHORT;
        attribute.scale = 1 / grid;
        attribute.zero[k] = rint(low[k] * attribute.scale);
        translation[k] += attribute.zero[k] * grid;
        high[k] = rint(high[k] * attribute.scale) - attribute.zero[k];
        low[k] = 0;
    }
    if (translation[0] != 0 || translation[1] != 0 || translation[2] != 0)
        json_object_set_new(node, "translation", triple(translation));
    if (whole)
        json_object_set_new(node, "scale", triple((double[]){grid, grid, grid}));
    json_t *positions = store_attribute(scene, model, &attribute, err);
    json_object_set_new(positions, "min", triple(low));
    json_object_set_new(positions, "max", triple(high));
    return positions;
}

void tb_gltf_model_bounds(const struct tb_gltf_model *model, double low[3], double high[3])
{
    for (int k = 0; k < 3; k++) {
        low[k] = INFINITY;
        high[k] = -INFINITY;
    }
    for (size_t i = 0; i < model->vertex_count; i++)
        for (int k = 0; k < 3; k++) {
            low[k] = TB_MIN(low[k], model->vertices[i].position[k]);
            high[k] = TB_MAX(high[k], model->vertices[i].position[k]);
        }
}

/* Takes an accessor, which may be NULL, and names it in an object. */
static bool refer(struct tb_gltf_scene *scene, json_t *object, const char *name, json_t *accessor)
{
    if (accessor)
        json_object_set_new(object, name, json_integer(add_to(scene, "accessors", accessor)));
    return accessor;
}

static bool add_looks(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                      json_t *attributes, struct tb_error *err)
{
#define AT(field) offsetof(struct tb_gltf_vertex, field)
    static const struct attribute all[] = {
        {"NORMAL", AT(normal), 3, TB_GLTF_BYTE, .scale = INT8_MAX},
        {"TANGENT", AT(tangent), 4, TB_GLTF_BYTE, .scale = INT8_MAX},
        {"TEXCOORD_0", AT(uv), 2, TB_GLTF_UNSIGNED_SHORT, .scale = UINT16_MAX},
        {"TEXCOORD_1", AT(second_uv), 2, TB_GLTF_FLOAT, .scale = 1},
    };
    for (size_t i = 0; i < TB_COUNT(all) - !model->has_second_uv; i++) {
        struct attribute attribute = all[i];
        attribute.component = scene->compact ? attribute.component : TB_GLTF_FLOAT;
        json_t *values = store_attribute(scene, model, &attribute, err);
        if (attribute.component != TB_GLTF_FLOAT)
            json_object_set_new(values, "normalized", json_true());
        if (!refer(scene, attributes, attribute.name, values))
            return false;
    }
    return true;
}

static json_t *store_texture(struct tb_gltf_scene *scene, const struct tb_gltf_png *png,
                             const char *name, struct tb_error *err)
{
    json_t *view = store(scene, png->bytes.data, png->size, err);
    if (!view)
        return NULL;
    json_t *image = json_pack("{ss ss si}", "name", name, "mimeType", "image/png", "bufferView",
                              add_to(scene, "bufferViews", view));
    json_t *texture = json_pack("{si si}", "sampler", 0, "source", add_to(scene, "images", image));
    return json_pack("{si}", "index", add_to(scene, "textures", texture));
}

static json_t *store_material(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                              struct tb_error *err)
{
    if (model->color.size == 0)
        return json_pack("{ss ss s{s[ffff]}}", "name", "unseen", "alphaMode", "MASK",
                         "pbrMetallicRoughness", "baseColorFactor", 1.0, 1.0, 1.0, 0.0);
    json_t *color = store_texture(scene, &model->color, "color", err);
    json_t *normal = store_texture(scene, &model->normal_map, "normal", err);
    return json_pack("{ss s{so sf sf} so}", "name", model->name.text, "pbrMetallicRoughness",
                     "baseColorTexture", color, "metallicFactor", 0.0, "roughnessFactor", 1.0,
                     "normalTexture", normal);
}

bool tb_gltf_scene_add(struct tb_gltf_scene *scene, const struct tb_gltf_model *model,
                       struct tb_error *err)
{
    json_t *attributes = json_object(), *primitive = json_pack("{so}", "attributes", attributes);
    json_t *mesh = json_pack("{ss s[o]}", "name", model->name.text, "primitives", primitive);
    json_t *node =
        json_pack("{ss si}", "name", model->name.text, "mesh", add_to(scene, "meshes", mesh));
    json_t *top =
        json_object_get(json_array_get(json_object_get(scene->root, "scenes"), 0), "nodes");
    json_array_append_new(top, json_integer(add_to(scene, "nodes", node)));
    json_t *material = NULL;
    bool ok = refer(scene, primitive, "indices", store_corners(scene, model, err)) &&
              refer(scene, attributes, "POSITION", store_positions(scene, model, node, err)) &&
              (model->color.size == 0 || add_looks(scene, model, attributes, err)) &&
              (material = store_material(scene, model, err));
    if (ok)
        json_object_set_new(primitive, "material",
                            json_integer(add_to(scene, "materials", material)));
    return ok;
}

bool tb_gltf_scene_save(struct tb_gltf_scene *scene, const char *path, struct tb_error *err)
{
    uint64_t size = scene->binary.size;
    add_to(scene, "buffers", json_pack("{sI}", "byteLength", (json_int_t)size));
    if (scene->compact)
        add_to(scene, "buffers",
               json_pack("{sI s{s{sb}}}", "byteLength", (json_int_t)scene->unpacked_size,
                         "extensions", meshopt, "fallback", true));
    char *json = json_dumps(scene->root, JSON_COMPACT);
    struct tb_file file = {0};
    bool ok = (json || tb_fail(err, TB_SYSTEM, "%s: out of memory", path)) &&
              tb_file_create(&file, path, err) && tb_gltf_write_head(&file, json, size, err) &&
              tb_file_append_from(&file, &scene->binary, 0, size, err) &&
              tb_file_finish(&file, err);
    tb_file_close(&file);
    free(json);
    return ok;
}

void tb_gltf_scene_close(struct tb_gltf_scene *scene)
{
    json_decref(scene->root);
    tb_file_close(&scene->binary);
    free(scene->plain.data);
    free(scene->packed.data);
}
