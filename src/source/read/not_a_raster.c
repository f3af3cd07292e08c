#include "source/read/not_a_raster.h"

#include "base/grid.h"
#include "base/os/search.h"
#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static const char vectors[] =
    "vector data, not a raster; make one of it with gdal_rasterize, or with gdal_grid from points "
    "or contours";
static const char cloud[] = "a point cloud, not a raster; grid it first, with PDAL or LAStools";
static const char mesh[] = "a 3D model, not a raster; export a height map from its program";
static const char sheet[] = "a spreadsheet or a document; save the table in it as CSV";
static const char layered[] = "an editor's own file; export it as a 16-bit PNG, a TIFF or an EXR";
static const char sidecar[] = "a sidecar, which only describes a raster; name the raster beside it";
static const char web_page[] = "a web page, such as a login or an error that was saved in place of "
                               "the data; download it again";
static const char utf16[] = "UTF-16 text (\"Unicode\"); save it as UTF-8";

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define UNPACK(kind) kind ", which cannot be read in place; unpack it, and name what it holds"

static const struct file_kind {
    const char *magic;
    size_t length;
    const char *what;
    bool is_sure; /* the signature is too long for samples to hit on */
} kinds[] = {
    {MAGIC("version https://git-lfs."),
     "a Git LFS pointer, not the file itself; run `git lfs pull`, and in CI turn on LFS in the "
     "checkout",
     true},
    {MAGIC("/annex/objects/"), "a git-annex pointer, not the file itself; run `git annex get`",
     true},
    {MAGIC("<!DOCTYPE html"), web_page, true},
    {MAGIC("<html"), web_page, true},
    {MAGIC("PMTiles"), "a tile set, not a source; `terrabake cover` reads it", true},
    {MAGIC("\xABKTX 20"), "a KTX2 texture, not a source; for an atlas, name its terrain folder",
     true},
    {MAGIC("7z\xBC\xAF\x27\x1C"), UNPACK("a 7-Zip archive"), true},
    {MAGIC("Rar!\x1A\x07"), UNPACK("a RAR archive"), true},
    {MAGIC("\xFD"
           "7zXZ\0"),
     UNPACK("an xz archive"), true},
    {MAGIC("BZh"), UNPACK("a bzip2 archive"), false},
    {MAGIC("\x28\xB5\x2F\xFD"), UNPACK("a Zstandard archive"), false},
    {MAGIC("\x04\x22\x4D\x18"), UNPACK("an LZ4 archive"), false},
    {MAGIC("\x1F\x9D"), UNPACK("a .Z archive"), false},
    {MAGIC("PK\7\b"), UNPACK("a part of a split zip archive"), false},
    {MAGIC("\0\0\x27\x0A\0\0\0\0"),
     "a shapefile: vector data, not a raster; make one of it with "
     "gdal_rasterize, or with gdal_grid from points or contours",
     false},
    {MAGIC("SQLite format 3"),
     "a GeoPackage or another database with no raster in it; make one "
     "of its vector data with gdal_rasterize or gdal_grid",
     false},
    {MAGIC("fgb\3fgb"), vectors, true},
    {MAGIC("PAR1"), "a Parquet table; save its x, y and z as CSV", false},
    {MAGIC("AC10"), vectors, false},
    {MAGIC("LASF"), cloud, false},
    {MAGIC("ASTM-E57"), cloud, true},
    {MAGIC("# .PCD"), cloud, true},
    {MAGIC("ply\nformat"), mesh, true},
    {MAGIC("ply\r\nformat"), mesh, true},
    {MAGIC("glTF"), mesh, false},
    {MAGIC("Kaydara FBX"), mesh, true},
    {MAGIC("BLENDER"), mesh, true},
    {MAGIC("%PDF-"), "a PDF document, not a raster", false},
    {MAGIC("8BPS"), layered, false},
    {MAGIC("gimp xcf"), layered, true},
    {MAGIC("\x93NUMPY"), "a NumPy array; write it with astype('<f4').tofile('NAME.r32')", true},
    {MAGIC("\xD0\xCF\x11\xE0"), sheet, false},
    {MAGIC("\0\5\x16\7"), "a macOS attribute file; name the one without \"._\" before it", false},
    {MAGIC("\xFF\xFE"), utf16, false},
    {MAGIC("\xFE\xFF"), utf16, false},
};

const char *tb_stray_by_name(const char *name)
{
    static const struct {
        const char *what, *endings[16];
    } names[] = {
        {vectors,
         {".shp", ".shx", ".dbf", ".geojson", ".kml", ".gml", ".gpx", ".dxf", ".dwg", ".osm",
          ".pbf", ".mif", ".gdbtable"}},
        {cloud, {".las", ".laz", ".e57"}},
        {mesh, {".obj", ".stl", ".fbx", ".gltf", ".glb", ".ply", ".dae", ".blend"}},
        {sheet, {".xlsx", ".xls", ".ods", "[Content_Types].xml", "META-INF/manifest.xml"}},
        {layered, {".psd", ".xcf", ".kra", ".tmd", ".tor", ".terrain"}},
        {sidecar,
         {".prj", ".tfw", ".pgw", ".jgw", ".wld", ".hdr", ".aux.xml", ".stx", ".sgrd", ".import",
          ".meta"}},
        {"a DVC pointer; run `dvc pull`, and name the file without .dvc", {".dvc"}},
        {UNPACK("an archive"), {".7z", ".rar", ".xz", ".bz2", ".zst"}},
    };
    for (size_t i = 0; i < TB_COUNT(names); i++)
        for (const char *const *ending = names[i].endings; *ending; ending++)
            if (tb_ends_with(name, *ending))
                return names[i].what;
    return NULL;
}

static const char *by_signature(const char *head, size_t size, bool only_sure)
{
    const char *text = head + tb_byte_order_mark(head);
    text += strspn(text, " \t\r\n");
    for (const struct file_kind *kind = kinds; kind < kinds + TB_COUNT(kinds); kind++)
        if ((kind->is_sure || !only_sure) && size >= kind->length &&
            (kind->what == web_page ? strncasecmp(text, kind->magic, kind->length) == 0
                                    : memcmp(head, kind->magic, kind->length) == 0))
            return kind->what;
    return NULL;
}

bool tb_is_printable(const char *head, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)head[i] < ' ' && !isspace((uint8_t)head[i]) && head[i] != '\x1a')
            return false;
    return true;
}

bool tb_is_prose(const char *head, size_t size)
{
    bool seen[256] = {0};
    size_t letters = 0, high = 0, distinct = 0;
    for (const uint8_t *at = (const uint8_t *)head; at < (const uint8_t *)head + size; at++) {
        letters += isalnum(*at) != 0;
        high += *at > 127;
        distinct += !seen[*at];
        seen[*at] = true;
    }
    bool is_marked_up = (head[0] == '<' && strstr(head, "</")) || strncmp(head, "{\"", 2) == 0;
    return tb_is_printable(head, size) && (seen['\n'] || is_marked_up) && distinct >= 10 &&
           letters > size / 3 && high < size / 8;
}

static const char *by_words(const char *head)
{
    static const char *const vector_words[] = {
        "\"coordinates\"", "\"FeatureCollection\"", "<kml", "<gpx", "<gml:", "<LandXML", "<osm"};
    for (size_t i = 0; i < TB_COUNT(vector_words); i++)
        if (strstr(head, vector_words[i]))
            return vectors;
    if (strstr(head, "<MRF_META>"))
        return "an MRF, which is not read because that could write files; convert it with "
               "gdal_translate";
    if (tb_find_in_any_case(head, "<html"))
        return web_page;
    if (strstr(head, "<Error>") || strstr(head, "ExceptionReport") || strstr(head, "{\"error\""))
        return "a server's error message, saved in place of the data; download it again";
    if (strstr(head, "\n=======") && strstr(head, "<<<<<<< "))
        return "text with a merge conflict in it; check out one side's file";
    return NULL;
}

static bool refuse_as(const char *path, const char *what, struct tb_error *err)
{
    return !what || tb_fail(err, TB_BAD_INPUT, "%s: is %s", path, what);
}

bool tb_check_not_stand_in(const char *path, const char *head, size_t size, struct tb_error *err)
{
    return refuse_as(path, by_signature(head, size, true), err);
}

bool tb_check_not_stray(const char *path, const char *head, size_t size, struct tb_error *err)
{
    const char *what = by_signature(head, size, false);
    bool text = !what && tb_is_printable(head, size);
    what = text ? by_words(head) : what;
    what = what ? what : tb_stray_by_name(path);
    if (what || !text)
        return refuse_as(path, what, err);
    head += tb_byte_order_mark(head);
    head += strspn(head, " \t\r\n");
    int line = (int)strcspn(head, "\r\n");
    /* Where links are off, Git checks one out as a file that holds its target. */
    if (!head[line] && strchr(head, '/') && strchr(head, '.') && !strpbrk(head, ":<{"))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: is text that holds only the path \"%.200s\", as Git writes a link "
                       "where core.symlinks is off; name that file instead",
                       path, head);
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: is text, not a raster: it begins \"%.*s\". Text is read only as rows of x, "
                   "y and z, or as a grid under the lines ncols and nrows; check the path, or "
                   "download it again",
                   path, TB_MIN(line, 60), head);
}

bool tb_check_is_text(const char *path, const char *head, size_t size, struct tb_error *err)
{
    if (strlen(head) == size)
        return tb_check_not_stand_in(path, head, size, err);
    const char *what = by_signature(head, size, false);
    what = what ? what : tb_stray_by_name(path);
    return refuse_as(path, what ? what : "not plain text, or is damaged; save it as CSV in UTF-8",
                     err);
}
