/* GDAL's own list of a VRT's files stops at the first level, and a missing one fails only late. */
#include "source/read/gdal.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <string.h>
#include <strings.h>

enum { MOST_DEPTH = 16 };

struct walk {
    struct tb_run *run;
    json_t *seen; /* {path: true}, for those that are done */
    struct tb_error *err;
};

static bool is_vrt(const char *path)
{
    char head[1025] = {0};
    VSILFILE *file = VSIFOpenL(path, "rb");
    if (!file)
        return false;
    VSIFReadL(head, 1, sizeof head - 1, file);
    VSIFCloseL(file);
    return strstr(head, "<VRTDataset") != NULL;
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

static bool walk_file(struct walk *walk, const char *path, int depth);

static bool check_source(struct walk *walk, const char *vrt, const CPLXMLNode *node, int depth)
{
    const char *name = CPLGetXMLValue(node, NULL, "");
    if (tb_gdal_is_remote(name))
        return walk->run->allow_network ||
               tb_fail(walk->err, TB_BAD_INPUT,
                       "%s: names the URL %s; add --allow-network to fetch it", vrt, name);
    if (tb_gdal_is_address(name))
        return walk_file(walk, name, depth + 1);
    bool relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
    struct tb_path beside = tb_path_join(tb_path_folder(vrt).text, name);
    struct tb_path path =
        relative || tb_path_stamp(name).kind == TB_PATH_ABSENT ? beside : tb_path("%s", name);
    if (!tb_gdal_is_address(vrt)) {
        if (tb_path_stamp(path.text).kind == TB_PATH_ABSENT)
            return tb_fail(walk->err, TB_BAD_INPUT, "%s: names %s, which does not exist", vrt,
                           name);
        tb_run_read(walk->run, path.text);
        note_sidecars(walk->run, path.text);
    }
    return walk_file(walk, path.text, depth + 1);
}

static bool walk_nodes(struct walk *walk, const char *vrt, const CPLXMLNode *node, int depth)
{
    for (; node; node = node->psNext) {
        if (node->eType == CXT_Text || node->eType == CXT_Comment)
            continue;
        bool names_source = strcasecmp(node->pszValue, "SourceFilename") == 0 ||
                            strcasecmp(node->pszValue, "SourceDataset") == 0;
        if (!(names_source ? check_source(walk, vrt, node, depth)
                           : walk_nodes(walk, vrt, node->psChild, depth)))
            return false;
    }
    return true;
}

static bool walk_file(struct walk *walk, const char *path, int depth)
{
    if (json_object_get(walk->seen, path) || !is_vrt(path))
        return true;
    if (depth > MOST_DEPTH)
        return tb_fail(walk->err, TB_BAD_INPUT, "%s: this VRT is among its own sources", path);
    CPLXMLNode *root = CPLParseXMLFile(path);
    if (!root)
        return tb_gdal_fail(path, "the VRT is malformed", walk->err);
    bool ok = walk_nodes(walk, path, root, depth);
    CPLDestroyXMLNode(root);
    json_object_set_new_nocheck(walk->seen, path, json_true());
    return ok;
}

bool tb_vrt_check(struct tb_run *run, const char *path, struct tb_error *err)
{
    struct walk walk = {run, json_object(), err};
    bool ok = walk_file(&walk, path, 0);
    json_decref(walk.seen);
    return ok;
}
