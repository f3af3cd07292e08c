/* The ogre target: a heightmap, weight map and material for Ogre-Next's Terra, and the atlas with
 * its sampler blocks for a renderer of one's own. */
#include "base/json.h"
#include "export/common/fitted.h"
#include "export/common/pictures.h"
#include "export/common/place.h"
#include "export/common/side_maps.h"
#include "export/common/starters.h"
#include "export/mesh/mesh.h"
#include "export/textures/convert.h"
#include "kernels/shares.h"
#include "stage/atlas/samplers.h"

#include <stdlib.h>
#include <string.h>

enum { DETAILS = 4, LARGEST_TEXTURE = 16384, DETAIL_METRES = 8, CELL_WIDTH = 64 };

/* Without a map, the Terra of Ogre-Next 2.3 takes any roughness for 0, and draws a mirror. */
static const char roughness_map[] = "roughness.png";

struct terra {
    struct tb_fitted fitted;
    double corner[2];
    int layers[DETAILS], layer_count; /* the terrain's layer in each detail */
};

static bool plan(struct tb_fit *fit, double corner[2], const struct tb_folder *folder,
                 const struct tb_export_options *options, struct tb_error *err)
{
    struct tb_fit_rule rule = {"ogre", TB_FIT_RESAMPLE, 1, 1, .most_pieces = LARGEST_TEXTURE - 1};
    return tb_fit_plan(fit, folder, &rule, options, err) &&
           tb_place_corner(fit, folder, options, corner, err);
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_fit fit;
    double corner[2];
    if (options->container == TB_CONTAINER_KTX2 || options->container == TB_CONTAINER_DDS)
        return tb_fail(err, TB_USAGE, "--container: Ogre-Next loads dds-legacy and oitd, not %s",
                       tb_container_names[options->container]);
    return tb_convert_check(options, err) && plan(&fit, corner, folder, options, err);
}

static bool sum_weights(const struct tb_fitted *fitted, uint64_t *totals, struct tb_error *err)
{
    struct tb_rect whole = {0, 0, fitted->fit.x.ground, fitted->fit.y.ground};
    for (int y = 0; y < whole.height; y += TB_TILE)
        for (int x = 0; x < whole.width; x += TB_TILE) {
            struct tb_rect rect = tb_rect_meet(whole, (struct tb_rect){x, y, TB_TILE, TB_TILE});
            uint8_t *planes = tb_fitted_weights(fitted, rect, err), *weight = planes;
            if (!planes)
                return false;
            for (int layer = 0; layer < fitted->terrain->layer_count; layer++)
                for (size_t i = 0; i < tb_area(rect); i++)
                    totals[layer] += *weight++;
            free(planes);
        }
    return true;
}

/* Keeps the four layers that cover the most ground, in their order. */
static bool choose_layers(struct tb_run *run, struct terra *terra, struct tb_error *err)
{
    int count = terra->fitted.terrain->layer_count;
    uint64_t totals[TB_MAX_LAYERS] = {0}, kept = 0, all = 0;
    if (count > DETAILS && !sum_weights(&terra->fitted, totals, err))
        return false;
    for (int layer = 0; layer < count; layer++) {
        int ahead = 0;
        for (int other = 0; other < count; other++)
            ahead +=
                totals[other] > totals[layer] || (totals[other] == totals[layer] && other < layer);
        if (ahead < DETAILS)
            terra->layers[terra->layer_count++] = layer;
        kept += ahead < DETAILS ? totals[layer] : 0;
        all += totals[layer];
    }
    if (kept < all)
        tb_warn(run, "layers-dropped",
                "ogre: Terra blends 4 layers, so weights.png holds the largest 4 of the %d, and "
                "%.3g%% of the paint is lost; the atlas holds them all",
                count, 100.0 * (double)(all - kept) / (double)all);
    return true;
}

/* The heights, the weights, then the colour. */
static bool fill(void *context, struct tb_rect rect, void *const *pictures, int worker,
                 struct tb_error *err)
{
    (void)worker;
    const struct terra *terra = context;
    const struct tb_fitted *fitted = &terra->fitted;
    size_t texels = tb_area(rect);
    uint8_t *planes = tb_fitted_weights(fitted, rect, err);
    if (!planes)
        return false;
    for (int i = 0; i < terra->layer_count; i++)
        memmove(planes + i * texels, planes + terra->layers[i] * texels, texels);
    tb_normalise_weights(planes, texels, texels, terra->layer_count);
    tb_interleave(pictures[1], planes, texels, terra->layer_count);
    free(planes);
    return tb_fitted_steps(fitted, fitted->terrain->height_min, fitted->terrain->height_max, rect,
                           pictures[0], err) &&
           (!fitted->color || tb_read_rgba(fitted->color, rect, pictures + 2, err));
}

static bool write_maps(struct tb_export_job *job, struct terra *terra, struct tb_error *err)
{
    struct tb_picture items[] = {tb_picture("height", TB_IMAGE_PNG, TB_DEPTH_U16, 1),
                                 tb_picture("weights", TB_IMAGE_PNG, TB_DEPTH_U8, 4),
                                 tb_picture("color", TB_IMAGE_PNG, TB_DEPTH_U8, 4)};
    struct tb_pictures pictures = {.items = items,
                                   .count = terra->fitted.color ? 3 : 2,
                                   .size = {terra->fitted.fit.x.size, terra->fitted.fit.y.size},
                                   .fill = fill,
                                   .context = terra};
    bool ok = tb_pictures_write(job, &pictures, err) &&
              tb_write_side_maps(job, "ogre", &terra->fitted.fit, pictures,
                                 (const char *const[]){"color", NULL}, err) &&
              tb_export_plain_texture(job, roughness_map, (const uint8_t[]){UINT8_MAX}, 1, err);
    for (int i = 0; ok && i < terra->layer_count; i++)
        ok = tb_export_placeholder(job, "", terra->layers[i], err);
    return ok;
}

/* Terra divides its extent by the samples, not by the intervals between them. */
static double extent_of(struct tb_fit_axis axis)
{
    return axis.size * axis.spacing;
}

static bool write_material(struct tb_export_job *job, const struct terra *terra, json_t *samplers,
                           struct tb_error *err)
{
    const struct tb_fit *fit = &terra->fitted.fit;
    json_t *material =
        json_pack("{s{ss ss}}", "detail_weight", "texture", "weights.png", "sampler", "terra");
    if (terra->fitted.color)
        json_object_set_new(material, "diffuse",
                            json_pack("{ss ss}", "texture", "color.png", "sampler", "terra"));
    for (int i = 0; i < terra->layer_count; i++) {
        struct tb_phrase stem = tb_layer_stem(&job->folder->terrain, terra->layers[i]);
        json_object_set_new(material, tb_phrase("detail%d", i).text,
                            json_pack("{ss+ ss si si s[ff]}", "diffuse_map", stem.text, ".png",
                                      "roughness_map", roughness_map, "roughness", 1, "metalness",
                                      0, "scale", extent_of(fit->x) / DETAIL_METRES,
                                      extent_of(fit->y) / DETAIL_METRES));
    }
    json_t *blocks = json_copy(samplers);
    json_object_set_new(blocks, "terra", tb_sampler_json(TB_ATLAS_WEIGHTS, TB_MAX_LEVELS));
    json_t *file = json_pack("{so s{so}}", "samplers", blocks, "Terra", "terrain", material);
    char *text = tb_json_text(file, err);
    bool ok = text && tb_export_starter(job, "terrain.material.json", text, strlen(text), err);
    free(text);
    json_decref(file);
    return ok;
}

static void report(struct tb_export_job *job, const struct terra *terra)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    const struct tb_fit *fit = &terra->fitted.fit;
    double size[] = {extent_of(fit->x), tb_height_span(terrain), extent_of(fit->y)};
    double center[] = {terra->corner[0] + size[0] / 2, terrain->height_min + size[1] / 2,
                       terra->corner[1] + size[2] / 2};
    json_t *details = json_array();
    for (int i = 0; i < terra->layer_count; i++)
        json_array_append_new(details, json_integer(terra->layers[i]));
    tb_fit_report(job, fit, "ogre");
    tb_export_layer_names(job);
    json_object_update_new(job->settings, json_pack("{s[fff] s[fff] so}", "center", center[0],
                                                    center[1], center[2], "dimensions", size[0],
                                                    size[1], size[2], "details", details));
    tb_say(job->run, "  Give Terra the material \"terrain\", and call load with:");
    tb_say(job->run, "    texName     height.png");
    tb_say(job->run, "    center      %.10g, %.10g, %.10g", center[0], center[1], center[2]);
    tb_say(job->run, "    dimensions  %.10g, %.10g, %.10g", size[0], size[1], size[2]);
    tb_say(job->run, "  Y is up, +X east and +Z south.");
    tb_place_report(job, fit, terra->corner);
    if (tb_fitted_has_holes(&terra->fitted))
        tb_warn(job->run, "holes-dropped", "ogre: Terra has no holes, so it draws them as ground");
    /* Terra's cells have the map's proportions, and it divides by their whole number of rows. */
    if (fit->x.size > CELL_WIDTH * fit->y.size)
        tb_warn(job->run, "engine-limit",
                "ogre: Terra cannot draw a map more than %d times as wide as it is tall; give "
                "--fit pad --fit-size %dx%d",
                CELL_WIDTH, fit->x.size, tb_ceil_div(fit->x.size, CELL_WIDTH));
}

static enum tb_container container_for(const struct tb_export_job *job,
                                       const struct tb_atlas *atlas)
{
    int asked = job->options->container;
    if (asked != TB_UNSET)
        return asked == TB_CONTAINER_DDS_LEGACY ? TB_CONTAINER_DDS_OGRE : asked;
    const struct tb_atlas_map *control = tb_atlas_find(atlas, "control");
    struct tb_texture texture = {.format = control ? control->format : TB_R16,
                                 .layers = job->options->array};
    return tb_container_holds(TB_CONTAINER_DDS_LEGACY, &texture) ? TB_CONTAINER_DDS_OGRE
                                                                 : TB_CONTAINER_OITD;
}

static bool write_ogre(struct tb_export_job *job, struct tb_error *err)
{
    struct terra terra = {0};
    struct tb_atlas atlas;
    struct tb_fit fit;
    json_t *samplers = json_object();
    bool ok = tb_atlas_of(&atlas, job->folder, err) &&
              plan(&fit, terra.corner, job->folder, job->options, err) &&
              tb_fitted_open(&terra.fitted, job->folder, &fit, err) &&
              choose_layers(job->run, &terra, err);
    if (ok)
        report(job, &terra);
    ok = ok && tb_convert_atlas(job, container_for(job, &atlas), false, samplers, err) &&
         tb_warn_of_clamping(job->run, terra.fitted.terrain, tb_share(terra.fitted.height), err) &&
         write_maps(job, &terra, err) && write_material(job, &terra, samplers, err) &&
         tb_export_surround(job, &fit, terra.corner, err);
    tb_fitted_close(&terra.fitted);
    json_decref(samplers);
    return ok;
}

const struct tb_target tb_target_ogre = {
    .name = "ogre",
    .options = (const char *const[]){"fit", "fit-size", "place", "anchor", "anchor-degrees",
                                     "container", "array", "bc", "samplers", NULL},
    .editable = (const char *const[]){"layer_*.png", roughness_map, "terrain.material.json", NULL},
    .needs = TB_ATLAS,
    .has_parts = true,
    .check = check,
    .write = write_ogre,
};
