#include "store/manifest.h"

#include "base/json.h"

#include <gdal_version.h>
#include <string.h>
#include <zstd.h>

static json_t *georeference_json(const struct tb_georef *georef)
{
    if (!georef->known)
        return json_null();
    return json_pack("{s[ffffff] so}", "transform", georef->west, georef->step, 0.0, georef->north,
                     0.0, -georef->step, "crs",
                     georef->crs[0] ? tb_json_string(georef->crs) : json_null());
}

/* Whatever decides the bytes that the same inputs give. GDAL is not loaded just to be asked: the
 * only release that loads is the one compiled against, give or take a patch. */
static json_t *made_with(void)
{
    return json_pack("{ss ss ss}", "terrabake", TB_VERSION, "gdal", GDAL_RELEASE_NAME, "zstd",
                     ZSTD_versionString());
}

json_t *tb_folder_manifest(const struct tb_folder *folder)
{
    const struct tb_terrain *terrain = &folder->terrain;
    json_t *layers = json_array(), *stages = json_object();
    for (int i = 0; i < terrain->layer_count; i++)
        json_array_append_new(layers,
                              json_pack("{so}", "name", tb_json_string(terrain->layer_names[i])));
    for (int stage = 0; stage < TB_STAGE_COUNT; stage++)
        if (folder->stages[stage])
            json_object_set(stages, tb_stage_names[stage], folder->stages[stage]);
    return json_pack("{si so s[ii] sf s[ff] s[ff] so so ss so sO*}",           //
                     "format_version", TB_FORMAT_VERSION,                      //
                     "made_with", made_with(),                                 //
                     "size", terrain->width, terrain->height,                  //
                     "spacing", terrain->spacing,                              //
                     "height_range", terrain->height_min, terrain->height_max, //
                     "data_range", terrain->lowest, terrain->highest,          //
                     "layers", layers,                                         //
                     "georeference", georeference_json(&terrain->georef),      //
                     "compress", tb_compression_names[folder->compression],    //
                     "stages", stages,                                         //
                     "atlas", folder->atlas);
}

bool tb_manifest_check_version(const json_t *manifest, const char *path, struct tb_error *err)
{
    json_int_t version = json_integer_value(json_object_get(manifest, "format_version"));
    if (version < 1)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has no format_version, so it is not a terrain's manifest", path);
    if (version > TB_FORMAT_VERSION)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: format_version %lld is newer than this release's %d; upgrade terrabake",
                       path, (long long)version, TB_FORMAT_VERSION);
    return true;
}

static bool read_layers(struct tb_terrain *terrain, const json_t *layers)
{
    size_t i;
    const json_t *layer;
    if (json_array_size(layers) < 1 || json_array_size(layers) > TB_MAX_LAYERS)
        return false;
    terrain->layer_count = (int)json_array_size(layers);
    json_array_foreach (layers, i, layer) {
        const char *name = json_string_value(json_object_get(layer, "name"));
        if (!name ||
            snprintf(terrain->layer_names[i], TB_NAME_LENGTH, "%s", name) >= TB_NAME_LENGTH)
            return false;
    }
    return true;
}

static bool read_georeference(struct tb_georef *georef, json_t *record)
{
    json_t *crs;
    double unused;
    georef->known = !json_is_null(record);
    if (!georef->known)
        return true;
    if (json_unpack(record, "{s[FFFF] so}", "transform", &georef->west, &georef->step, &unused,
                    &georef->north, "crs", &crs) != 0)
        return false;
    const char *text = json_is_string(crs) ? json_string_value(crs) : "";
    /* GDAL would take anything but WKT for a file to open or a URL to fetch. */
    bool is_wkt = text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '[';
    return (is_wkt || !text[0]) && georef->step > 0 &&
           snprintf(georef->crs, sizeof georef->crs, "%s", text) < (int)sizeof georef->crs;
}

bool tb_manifest_read(struct tb_folder *folder, json_t *manifest, const char *path,
                      struct tb_error *err)
{
    struct tb_terrain *terrain = &folder->terrain;
    json_t *layers, *georeference, *stages;
    const char *compression;
    json_error_t failure;
    if (json_unpack_ex(manifest, &failure, 0, "{s[ii] sF s[FF] s[FF] so so ss so}", //
                       "size", &terrain->width, &terrain->height,                   //
                       "spacing", &terrain->spacing,                                //
                       "height_range", &terrain->height_min, &terrain->height_max,  //
                       "data_range", &terrain->lowest, &terrain->highest,           //
                       "layers", &layers, "georeference", &georeference,            //
                       "compress", &compression, "stages", &stages) != 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: %s; import the terrain again", path, failure.text);

    int compression_index = tb_name_index(tb_compression_names, compression);
    const char *wrong = TB_MIN(terrain->width, terrain->height) < 1 ||
                                TB_MAX(terrain->width, terrain->height) > TB_MAX_SIDE
                            ? "size"
                        : terrain->spacing <= 0                              ? "spacing"
                        : terrain->height_min > terrain->height_max          ? "height_range"
                        : !read_layers(terrain, layers)                      ? "layers"
                        : !read_georeference(&terrain->georef, georeference) ? "georeference"
                        : compression_index < 0                              ? "compress"
                                                                             : NULL;
    if (wrong)
        return tb_fail(err, TB_BAD_INPUT, "%s: \"%s\" is not valid; import the terrain again", path,
                       wrong);
    folder->compression = compression_index;
    for (int stage = 0; stage < TB_STAGE_COUNT; stage++)
        folder->stages[stage] = json_deep_copy(json_object_get(stages, tb_stage_names[stage]));
    folder->atlas = json_deep_copy(json_object_get(manifest, "atlas"));
    return true;
}
