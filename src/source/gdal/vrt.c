/* GDAL's own list of a VRT's files stops at the first level, and a missing one fails only late. */
#include "source/gdal/gdal.h"

#include "base/gdal_api.h"
#include "source/gdal/describe.h"
#include "source/gdal/length.h"
#include "source/gdal/vrt_units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DEPTH = 16 };

struct vrt_walk {
    struct tb_run *run;
    struct tb_sources *sources;
    json_t *seen; /* {path: true}, for those that are done */
    struct tb_error *err;
};

enum kind { VRT, TIFF, ZIP, OTHER };

static enum kind kind_of(const char *path)
{
    char head[1025] = {0};
    VSILFILE *file = VSIFOpenL(path, "rb");
    if (file) {
        VSIFReadL(head, 1, sizeof head - 1, file);
        VSIFCloseL(file);
    }
    return strstr(head, "<VRTDataset")                                    ? VRT
           : memcmp(head, "II*", 3) == 0 || memcmp(head, "MM\0*", 4) == 0 ? TIFF
           : memcmp(head, "PK\3\4", 4) == 0                               ? ZIP
                                                                          : OTHER;
}

bool tb_is_vrt(const char *path)
{
    return kind_of(path) == VRT;
}

struct tb_path tb_vrt_source_path(const char *vrt, const CPLXMLNode *node)
{
    struct tb_path written = tb_path_with_slashes(CPLGetXMLValue(node, NULL, ""));
    const char *name = written.text;
    bool relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
    return !tb_gdal_is_address(name) && (relative || tb_path_stamp(name).kind == TB_PATH_ABSENT)
               ? tb_path_join(tb_path_folder(vrt).text, name)
               : written;
}

/* GDAL opens a .hgt.zip whose member it cannot, and crashes when it reads. */
static bool is_broken_zip(const char *path)
{
    struct tb_path archive = tb_path("/vsizip/{%s}", path);
    char **members = VSIReadDirRecursive(archive.text);
    bool broken = !members;
    for (char **member = members; !broken && *member; member++) {
        VSILFILE *file = VSIFOpenL(tb_path_join(archive.text, *member).text, "rb");
        broken = !file && !tb_ends_with(*member, "/");
        if (file)
            VSIFCloseL(file);
    }
    CSLDestroy(members);
    return broken;
}

static double number_at(const CPLXMLNode *node, const char *path, double otherwise)
{
    const char *text = CPLGetXMLValue(node, path, NULL);
    return text ? strtod(text, NULL) : otherwise;
}

/* The bytes that a band of headerless samples needs; 0 for any other node. */
static double raw_length(const CPLXMLNode *dataset, const CPLXMLNode *band)
{
    if (strcasecmp(CPLGetXMLValue(band, "subClass", ""), "VRTRawRasterBand") != 0)
        return 0;
    double cell =
        GDALGetDataTypeSizeBytes(GDALGetDataTypeByName(CPLGetXMLValue(band, "dataType", "Byte")));
    double width = number_at(dataset, "rasterXSize", 0),
           height = number_at(dataset, "rasterYSize", 0);
    double pixel = number_at(band, "PixelOffset", cell),
           line = number_at(band, "LineOffset", pixel * width);
    return number_at(band, "ImageOffset", 0) + fmax(pixel * (width - 1), 0) +
           fmax(line * (height - 1), 0) + cell;
}

static bool refuse_short(const char *path, struct tb_error *err)
{
    return tb_fail(
        err, TB_BAD_INPUT,
        "%s: truncated: it holds less than its header or its VRT says; copy or download it again",
        path);
}

/* A short TIFF fails when it is read, so a mosaic of thousands need not be opened twice. */
static bool check_leaf(struct vrt_walk *walk, const char *path, enum kind kind)
{
    if (kind != OTHER)
        return kind == TIFF || !is_broken_zip(path) || refuse_short(path, walk->err);
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER, NULL, NULL, NULL);
    if (!dataset)
        return tb_gdal_check_raster_driver(path, path, walk->err); /* or reading it will say why */
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    bool is_short = tb_gdal_is_short(dataset, path);
    char **files = tb_gdal_files(walk->run, dataset, path);
    for (char **file = files; file && *file; file++)
        tb_run_read(walk->run, *file);
    CSLDestroy(files);
    GDALClose(dataset);
    if (is_short)
        return refuse_short(path, walk->err);
    if (tb_name_index((const char *[]){"XYZ", "AAIGrid", "GRASSASCIIGrid", "GSAG", NULL}, driver) <
        0)
        return true;
    /* Text has no length to go by, but opening it as a source counts its values. */
    struct tb_raster *text = tb_raster_open(
        walk->sources, path,
        &(struct tb_raster_request){.quiet = true, .ground_units_stated = true}, walk->err);
    bool whole =
        text && (!text->gdal_misreads ||
                 tb_fail(walk->err, TB_BAD_INPUT,
                         "%s: has thousands marks or columns that GDAL would misread under "
                         "a VRT; name the tiles or their folder instead",
                         path));
    tb_raster_close(text);
    return whole;
}

/* A leaf's header, world file and .aux.xml decide its values as much as it does. */
static void note_sidecars(struct tb_run *run, const char *path)
{
    static const char *const endings[] = {"hdr", "HDR", "prj", "tfw", "wld"};
    for (size_t i = 0; i <= TB_COUNT(endings); i++) {
        struct tb_path sidecar = i < TB_COUNT(endings)
                                     ? tb_path("%s", CPLResetExtension(path, endings[i]))
                                     : tb_path("%s.aux.xml", path);
        if (tb_path_stamp(sidecar.text).kind == TB_PATH_FILE)
            tb_run_read(run, sidecar.text);
    }
}

static bool walk_file(struct vrt_walk *walk, const char *path, int depth);

static bool check_source(struct vrt_walk *walk, const char *vrt, const CPLXMLNode *node,
                         double least, int depth)
{
    const char *name = CPLGetXMLValue(node, NULL, "");
    if (tb_gdal_is_address(name)) /* it has no hash, so import is never taken to be up to date */
        tb_run_read(walk->run, name);
    if (tb_gdal_is_remote(name))
        return walk->run->allow_network ||
               tb_fail(walk->err, TB_BAD_INPUT,
                       "%s: names the URL %s; add --allow-network to fetch it", vrt, name);
    if (tb_gdal_is_address(name))
        return walk_file(walk, name, depth + 1);
    struct tb_path path = tb_vrt_source_path(vrt, node);
    if (!tb_gdal_is_address(vrt)) {
        if (tb_path_stamp(path.text).kind == TB_PATH_ABSENT)
            return tb_fail(walk->err, TB_BAD_INPUT, "%s: names %s, which does not exist", vrt,
                           name);
        if (tb_path_stamp(path.text).kind == TB_PATH_OTHER)
            return tb_fail(walk->err, TB_BAD_INPUT, "%s: names %s, which is not a regular file",
                           vrt, name);
        tb_run_read(walk->run, path.text);
        note_sidecars(walk->run, path.text);
    }
    if (least > 0)
        return !tb_gdal_is_shorter_than(path.text, least) || refuse_short(path.text, walk->err);
    return walk_file(walk, path.text, depth + 1);
}

/* `least` is the length that a file named by one of these nodes must have. */
static bool walk_nodes(struct vrt_walk *walk, const char *vrt, const CPLXMLNode *parent,
                       const CPLXMLNode *node, double least, int depth)
{
    for (; node; node = node->psNext) {
        if (node->eType == CXT_Text || node->eType == CXT_Comment)
            continue;
        bool names_source = strcasecmp(node->pszValue, "SourceFilename") == 0 ||
                            strcasecmp(node->pszValue, "SourceDataset") == 0;
        if (!(names_source
                  ? check_source(walk, vrt, node, least, depth)
                  : walk_nodes(walk, vrt, node, node->psChild, raw_length(parent, node), depth)))
            return false;
    }
    return true;
}

static bool walk_vrt(struct vrt_walk *walk, const char *path, int depth)
{
    if (depth >= MOST_DEPTH)
        return tb_fail(walk->err, TB_BAD_INPUT,
                       "%s: this VRT is among its own sources, or lies more than %d deep", path,
                       MOST_DEPTH);
    CPLXMLNode *root = CPLParseXMLFile(path);
    if (!root)
        return tb_gdal_fail(path, "the VRT is malformed", walk->err);
    bool ok = walk_nodes(walk, path, NULL, root, 0, depth);
    CPLDestroyXMLNode(root);
    return ok;
}

static bool walk_file(struct vrt_walk *walk, const char *path, int depth)
{
    if (json_object_get(walk->seen, path))
        return true;
    enum kind kind = kind_of(path);
    bool ok =
        kind == VRT ? walk_vrt(walk, path, depth) : depth == 0 || check_leaf(walk, path, kind);
    json_object_set_new_nocheck(walk->seen, path, json_true());
    return ok;
}

bool tb_vrt_check(struct tb_raster *raster, struct tb_path *name, struct tb_error *err)
{
    struct vrt_walk walk = {raster->run, raster->sources, json_object(), err};
    bool ok = walk_file(&walk, name->text, 0);
    json_decref(walk.seen);
    bool needs_unit = raster->request.role == TB_ROLE_HEIGHTS && !raster->request.units_stated;
    return ok && (!needs_unit || !tb_is_vrt(name->text) || tb_vrt_unify_units(raster, name, err));
}
