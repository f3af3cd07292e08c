#include "source/gdal/vrt_units.h"

#include "base/gdal_api.h"
#include "source/gdal/describe.h"
#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What one band of one file says of its values. */
struct meaning {
    double metres;  /* in its unit, negative for depths; 0 when it does not say */
    double assumed; /* what import would take the unit for then */
    double scale, offset;
    int copy; /* the number of a converted copy to read instead, or 0 */
};

struct unit_survey {
    const struct tb_raster *raster;
    json_t *known; /* {"band path": a meaning's bytes} */
    struct tb_error *err;
};

static struct tb_path copy_name(int copy)
{
    return tb_path("/vsimem/in_metres_%d.vrt", copy);
}

static struct meaning stated_by(const struct unit_survey *survey, const char *path, int band)
{
    struct meaning meaning = {.assumed = 1, .scale = 1};
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER, NULL, NULL, NULL);
    if (!dataset)
        return meaning; /* reading it will say why */
    if (band >= 1 && band <= GDALGetRasterCount(dataset)) {
        struct tb_raster told = {.run = survey->raster->run,
                                 .sources = survey->raster->sources,
                                 .request.band = band - 1};
        tb_gdal_describe_unit(&told, dataset, path);
        OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
        double ground = crs ? OSRGetLinearUnits(crs, NULL) : 1;
        meaning =
            (struct meaning){told.holds_depths ? -told.height_unit : told.height_unit,
                             tb_is_foot(ground) ? ground : 1, told.scale, .offset = told.offset};
    }
    GDALClose(dataset);
    return meaning;
}

static CPLXMLNode *band_node(CPLXMLNode *dataset, int band)
{
    for (CPLXMLNode *node = dataset->psChild; node; node = node->psNext)
        if (node->eType == CXT_Element && strcasecmp(node->pszValue, "VRTRasterBand") == 0 &&
            --band == 0)
            return node;
    return NULL;
}

static bool has(CPLXMLNode *node, const char *child)
{
    return CPLGetXMLNode(node, child) != NULL;
}

/* Values that a VRT computes are no longer in its tiles' unit. */
static bool passes_values_on(CPLXMLNode *source)
{
    return source->eType == CXT_Element && tb_ends_with(source->pszValue, "Source") &&
           has(source, "SourceFilename") && !has(source, "LUT") && !has(source, "Exponent") &&
           !has(source, "ColorTableComponent") &&
           strtod(CPLGetXMLValue(source, "ScaleRatio", "1"), NULL) == 1;
}

static struct meaning meaning_of(struct unit_survey *survey, const char *path, int band);

static struct meaning meaning_of_source(struct unit_survey *survey, const char *vrt,
                                        CPLXMLNode *source)
{
    return meaning_of(survey, tb_vrt_source_path(vrt, CPLGetXMLNode(source, "SourceFilename")).text,
                      (int)strtol(CPLGetXMLValue(source, "SourceBand", "1"), NULL, 10));
}

static double metres_of(struct meaning tile, struct meaning vrt)
{
    return tile.metres != 0 ? tile.metres : vrt.metres != 0 ? vrt.metres : tile.assumed;
}

static void set_number(CPLXMLNode *node, const char *child, double value)
{
    CPLSetXMLValue(node, child, tb_number_text(value).text);
}

static void convert_source(CPLXMLNode *band, CPLXMLNode *source, struct meaning tile,
                           struct meaning vrt)
{
    double metres = metres_of(tile, vrt);
    double added = strtod(CPLGetXMLValue(source, "ScaleOffset", "0"), NULL);
    if (tile.copy)
        CPLSetXMLValue(source, "SourceFilename", copy_name(tile.copy).text);
    CPLFree(source->pszValue);
    source->pszValue = CPLStrdup("ComplexSource");
    set_number(source, "ScaleRatio", metres);
    set_number(source, "ScaleOffset", added * metres + vrt.offset * (metres - 1) / vrt.scale);
    if (has(band, "NoDataValue") && !has(source, "NODATA"))
        CPLSetXMLValue(source, "NODATA", CPLGetXMLValue(band, "NoDataValue", ""));
    if (tile.copy && has(source, "SourceProperties"))
        CPLSetXMLValue(source, "SourceProperties.#DataType", "Float32");
}

/* A copy in memory has no folder for names to be relative to. */
static void anchor_names(const char *vrt, CPLXMLNode *node)
{
    for (; node; node = node->psNext) {
        CPLXMLNode *name =
            node->eType == CXT_Element ? CPLGetXMLNode(node, "SourceFilename") : NULL;
        if (name) {
            CPLSetXMLValue(node, "SourceFilename", tb_vrt_source_path(vrt, name).text);
            CPLSetXMLValue(name, "#relativeToVRT", "0");
        }
        anchor_names(vrt, node->psChild);
    }
}

static struct meaning convert_tiles(struct unit_survey *survey, const char *path,
                                    CPLXMLNode *dataset, CPLXMLNode *band, struct meaning vrt)
{
    static atomic_int copies;
    for (CPLXMLNode *source = band->psChild; source; source = source->psNext)
        if (passes_values_on(source))
            convert_source(band, source, meaning_of_source(survey, path, source), vrt);
    anchor_names(path, dataset);
    CPLSetXMLValue(band, "#dataType", "Float32");
    CPLSetXMLValue(band, "UnitType", "m");
    vrt.metres = 1;
    vrt.copy = ++copies;
    if (!CPLSerializeXMLTreeToFile(dataset, copy_name(vrt.copy).text))
        tb_gdal_fail(path, "its tiles cannot be converted to one unit", survey->err);
    return vrt;
}

static struct meaning unify(struct unit_survey *survey, const char *path, CPLXMLNode *dataset,
                            int number, struct meaning vrt)
{
    CPLXMLNode *band = band_node(dataset, number);
    CPLXMLNode *warped = CPLGetXMLNode(dataset, "GDALWarpOptions.SourceDataset");
    if (warped && vrt.metres == 0)
        vrt.metres = meaning_of(survey, tb_vrt_source_path(path, warped).text, number).metres;
    if (!band || has(band, "PixelFunctionType"))
        return vrt;
    double common = 0;
    bool stated = false, differ = false;
    for (CPLXMLNode *source = band->psChild; source; source = source->psNext) {
        if (!passes_values_on(source))
            continue;
        struct meaning tile = meaning_of_source(survey, path, source);
        if (tile.scale != vrt.scale) /* its author has converted them */
            return vrt;
        stated |= tile.metres != 0;
        differ |= tile.copy || (common != 0 && fabs(metres_of(tile, vrt) / common - 1) > 1e-9);
        common = metres_of(tile, vrt);
    }
    if (stated && differ)
        return convert_tiles(survey, path, dataset, band, vrt);
    vrt.metres = stated && vrt.metres == 0 ? common : vrt.metres;
    return vrt;
}

static struct meaning meaning_of(struct unit_survey *survey, const char *path, int band)
{
    struct meaning meaning = {.assumed = 1, .scale = 1};
    struct tb_path key = tb_path("%d %s", band, path);
    const char *known = json_string_value(json_object_get(survey->known, key.text));
    if (known)
        memcpy(&meaning, known, sizeof meaning);
    if (known || tb_gdal_is_remote(path)) /* asking each would fetch them all */
        return meaning;
    meaning = stated_by(survey, path, band);
    CPLXMLNode *root = tb_is_vrt(path) ? CPLParseXMLFile(path) : NULL;
    CPLXMLNode *dataset = root ? CPLGetXMLNode(root, "=VRTDataset") : NULL;
    if (dataset && meaning.scale != 0)
        meaning = unify(survey, path, dataset, band, meaning);
    if (root)
        CPLDestroyXMLNode(root);
    json_object_set_new_nocheck(survey->known, key.text,
                                json_stringn_nocheck((const char *)&meaning, sizeof meaning));
    return meaning;
}

bool tb_vrt_unify_units(struct tb_raster *raster, struct tb_path *name, struct tb_error *err)
{
    struct tb_error failure = {0};
    struct unit_survey survey = {raster, json_object(), &failure};
    struct meaning meaning = meaning_of(&survey, name->text, raster->request.band + 1);
    json_decref(survey.known);
    raster->height_unit = fabs(meaning.metres);
    raster->holds_depths = meaning.metres < 0;
    if (meaning.copy) {
        *name = copy_name(meaning.copy);
        tb_note(raster->run, "height-units",
                "%s: its tiles differ in their unit of height, and each was converted; --units "
                "overrides this",
                raster->path.text);
    }
    if (failure.status != TB_OK)
        *err = failure;
    return failure.status == TB_OK;
}
