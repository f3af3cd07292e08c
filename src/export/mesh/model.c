/* Vertices have the ground's own normals, so a mesh is still lit rightly under another material.
 * The normal map holds what is left: each texel's normal, in the frame that a renderer gets there
 * by blending those of the vertices. */
#include "export/mesh/model.h"

#include "export/mesh/vector.h"
#include "format/png.h"

#include <stdlib.h>
#include <string.h>

bool tb_skin_read(struct tb_skin *skin, const struct tb_mesh_ground *ground, struct tb_rect area,
                  int level, struct tb_error *err)
{
    struct tb_rect texels = tb_texels_over(area, level);
    *skin = (struct tb_skin){area, texels, level, tb_alloc(tb_area(texels), 2, err),
                             tb_alloc(tb_area(texels), 3, err)};
    return skin->normals && skin->colors &&
           tb_read(ground->normals[level], texels, TB_ALL_BANDS, skin->normals, err) &&
           (!ground->colors[level] ||
            tb_read(ground->colors[level], texels, TB_ALL_BANDS, skin->colors, err));
}

void tb_skin_free(struct tb_skin *skin)
{
    free(skin->normals);
    free(skin->colors);
}

bool tb_model_shape(struct tb_gltf_model *model, struct tb_surface *surface,
                    const struct tb_mesh_frame *frame, struct tb_error *err)
{
    const struct tb_spot *spots = surface->spots.data;
    if (!(model->vertices = tb_alloc(surface->spot_count, sizeof *model->vertices, err)))
        return false;
    model->vertex_count = surface->spot_count;
    model->triangle_count = surface->triangle_count;
    model->corners = surface->corners.data;
    surface->corners = (struct tb_buffer){0};
    model->translation[0] = frame->place[0];
    model->translation[2] = frame->place[1];
    for (size_t i = 0; i < model->vertex_count; i++)
        tb_vector_store((struct tb_vector){(spots[i].x - frame->middle[0]) * frame->spacing,
                                           spots[i].metres,
                                           (spots[i].y - frame->middle[1]) * frame->spacing},
                        model->vertices[i].position);
    return true;
}

/* Nearly of unit length. Bytes cannot tell a cliff from a wall, which would have no tangent. */
static struct tb_vector normal_at(const struct tb_skin *skin, size_t texel)
{
    double east = skin->normals[texel] * (1 / 127.5) - 1;
    double north = skin->normals[tb_area(skin->texels) + texel] * (1 / 127.5) - 1;
    return (struct tb_vector){east, sqrt(TB_MAX(1 - east * east - north * north, 0.004)), -north};
}

static void dress_vertex(struct tb_gltf_vertex *vertex, struct tb_spot spot,
                         const struct tb_skin *skin, const struct tb_mesh_frame *frame)
{
    struct tb_rect texels = skin->texels;
    double x = ldexp(spot.x, -skin->level) + 0.5, y = ldexp(spot.y, -skin->level) + 0.5;
    struct tb_vector normal = tb_unit(normal_at(skin, tb_index_in(texels, (int)x, (int)y)));
    tb_vector_store(normal, vertex->normal);
    tb_vector_store(tb_unit((struct tb_vector){normal.y, -normal.x, 0}), vertex->tangent);
    vertex->tangent[3] = 1;
    vertex->uv[0] = (float)((x - texels.x) / texels.width);
    vertex->uv[1] = (float)((y - texels.y) / texels.height);
    if (frame) {
        vertex->second_uv[0] = (float)((spot.x + 0.5) / frame->size.width);
        vertex->second_uv[1] = (float)((spot.y + 0.5) / frame->size.height);
    }
}

/* Godot's importer rounds positions to 16 bits of each mesh's own box, which opens pinholes between
 * tiles. It leaves a mesh alone if any tangent is not square to its normal. */
static void keep_godot_from_rounding(struct tb_gltf_vertex *vertex)
{
    tb_vector_store(
        tb_unit(tb_plus(tb_vector_of(vertex->tangent), tb_vector_of(vertex->normal), 1e-3)),
        vertex->tangent);
}

struct facet {
    struct tb_spot spots[3];
    struct tb_vector normals[3], tangents[3];
};

static void bake_texel(const struct facet *facet, struct tb_vector shares, struct tb_vector wanted,
                       uint8_t *rgb)
{
    struct tb_vector normal = tb_unit(tb_combine(facet->normals, shares));
    struct tb_vector tangent = tb_unit(tb_combine(facet->tangents, shares));
    struct tb_vector bitangent = tb_cross(normal, tangent);
    /* The tangent is not quite square to the normal, so this solves for the parts along each. */
    double skew = tb_dot(normal, tangent), along = tb_dot(wanted, tangent);
    double out = tb_dot(wanted, normal);
    struct tb_vector parts = tb_unit((struct tb_vector){
        along - skew * out, tb_dot(wanted, bitangent), TB_MAX(out - skew * along, 1e-3)});
    rgb[0] = (uint8_t)(parts.x * 127.5 + 128);
    rgb[1] = (uint8_t)(parts.y * 127.5 + 128);
    rgb[2] = (uint8_t)(parts.z * 127.5 + 128);
}

/* Twice the area that a point makes with the side opposite each corner. */
static struct tb_vector shares_at(const struct tb_spot spots[3], double x, double y)
{
    struct tb_vector east = {spots[0].x - x, spots[1].x - x, spots[2].x - x};
    struct tb_vector south = {spots[0].y - y, spots[1].y - y, spots[2].y - y};
    return tb_cross(south, east);
}

/* A texel that lies past the area's side stands for the sample on that side. */
static void bake_facet(const struct facet *facet, const struct tb_skin *skin, uint8_t *rgb)
{
    const struct tb_spot *at = facet->spots;
    struct tb_rect area = skin->area;
    int west = (int)TB_MIN(at[0].x, TB_MIN(at[1].x, at[2].x));
    int north = (int)TB_MIN(at[0].y, TB_MIN(at[1].y, at[2].y));
    int east = (int)TB_MAX(at[0].x, TB_MAX(at[1].x, at[2].x));
    int south = (int)TB_MAX(at[0].y, TB_MAX(at[1].y, at[2].y));
    struct tb_rect box = tb_texels_over(
        (struct tb_rect){west, north, east - west + 1, south - north + 1}, skin->level);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++) {
            struct tb_vector shares =
                shares_at(at, TB_CLAMP(x << skin->level, area.x, area.x + area.width - 1),
                          TB_CLAMP(y << skin->level, area.y, area.y + area.height - 1));
            size_t texel = tb_index_in(skin->texels, x, y);
            if (TB_MIN(shares.x, TB_MIN(shares.y, shares.z)) >= 0 && rgb[3 * texel + 2] == 0 &&
                shares.x + shares.y + shares.z > 0)
                bake_texel(facet, shares, normal_at(skin, texel), rgb + 3 * texel);
        }
}

struct dressing {
    struct tb_gltf_model *model;
    const struct tb_spot *spots;
    const struct tb_skin *skin;
    enum tb_compression compression;
};

/* Blue is never 0 once a texel is baked. */
static void bake_normals(const struct dressing *dressing, uint8_t *rgb)
{
    const struct tb_gltf_model *model = dressing->model;
    for (size_t i = 0; i < model->triangle_count; i++) {
        struct facet facet;
        for (int k = 0; k < 3; k++) {
            uint32_t corner = model->corners[3 * i + k];
            facet.spots[k] = dressing->spots[corner];
            facet.normals[k] = tb_vector_of(model->vertices[corner].normal);
            facet.tangents[k] = tb_vector_of(model->vertices[corner].tangent);
        }
        bake_facet(&facet, dressing->skin, rgb);
    }
    for (size_t i = 0; i < tb_area(dressing->skin->texels); i++)
        if (rgb[3 * i + 2] == 0)
            memcpy(rgb + 3 * i, (const uint8_t[]){128, 128, 255}, 3);
}

static bool make_texture(void *context, size_t is_color, int worker, struct tb_error *err)
{
    (void)worker;
    const struct dressing *dressing = context;
    struct tb_rect texels = dressing->skin->texels;
    struct tb_gltf_png *png = is_color ? &dressing->model->color : &dressing->model->normal_map;
    size_t count = tb_area(texels);
    uint8_t *rgb = tb_alloc(count, 3, err);
    if (!rgb)
        return false;
    for (size_t i = 0; is_color && i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            rgb[3 * i + channel] = dressing->skin->colors[channel * count + i];
    if (!is_color)
        bake_normals(dressing, rgb);
    png->size = tb_png_encode(&png->bytes, (struct tb_png_shape){texels.width, texels.height, 3, 8},
                              dressing->compression, NULL, rgb, err);
    free(rgb);
    return png->size > 0;
}

bool tb_model_dress(struct tb_gltf_model *model, const struct tb_spot *spots,
                    const struct tb_skin *skin, const struct tb_mesh_frame *frame,
                    enum tb_compression compression, int jobs, struct tb_error *err)
{
    model->has_second_uv = frame && (skin->level > 0 || skin->area.width < frame->size.width ||
                                     skin->area.height < frame->size.height);
    for (size_t i = 0; i < model->vertex_count; i++)
        dress_vertex(&model->vertices[i], spots[i], skin, frame);
    keep_godot_from_rounding(model->vertices);
    return tb_parallel(jobs, 2, make_texture, &(struct dressing){model, spots, skin, compression},
                       err);
}
