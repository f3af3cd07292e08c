/* Which members of an archive are its rasters. Portals pack them with sidecars, metadata, previews,
 * outlines and licences. */
#include "source/read/archive.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"
#include "source/read/not_a_raster.h"
#include "source/read/readers.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 4, MOST_MEMBERS = 100000 };

/* A member counts only when none is of a better kind, except that tables count beside a PNG. */
enum kind { RASTER, PICTURE, TABLE, PREVIEW, KINDS, NO_SOURCE = KINDS };

struct listing {
    struct tb_sources *sources;
    enum tb_role role;
    json_t *found[KINDS]; /* {name for GDAL: path} */
    json_t *parts;        /* {name: true} for the files that another raster is made of */
    int seen;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_hidden(const char *member)
{
    return tb_path_name(member)[0] == '.' || strstr(member, "__MACOSX") ||
           tb_ends_with(member, "/");
}

/* An Arc/Info grid opens by any of its files, and a VRT stands for its tiles. */
static bool opens_as_raster(struct listing *listing, const char *name)
{
    if (json_object_get(listing->parts, name) || !tb_gdal_identify(listing->sources->run, name))
        return false;
    GDALDatasetH dataset = GDALOpenEx(name, GDAL_OF_RASTER, NULL, NULL, NULL);
    if (!dataset) /* it may be damaged, and must not be passed over in silence */
        return tb_ends_with(name, ".vrt") || tb_ends_with(name, "hdr.adf");
    char **files = GDALGetFileList(dataset);
    for (char **file = files; file && *file; file++)
        if (strcmp(*file, name) != 0)
            json_object_set_new_nocheck(listing->parts, *file, json_true());
    CSLDestroy(files);
    GDALClose(dataset);
    return true;
}

static enum kind kind_of(struct listing *listing, const char *path, const char *name)
{
    static const char *const extras[] = {".ovr", ".msk", ".aux", ".rrd", ".xml", ".pdf", ".kmz"};
    static const char *const previews[] = {".jpg", ".jpeg", ".gif", ".bmp", ".webp"};
    struct tb_path plain =
        tb_path("%.*s", (int)strlen(path) - (tb_ends_with(path, ".gz") ? 3 : 0), path);
    if (tb_is_source_name(plain.text))
        return tb_ends_with(plain.text, ".png") ? PICTURE : RASTER;
    if (tb_ends_with_any(plain.text, previews, TB_COUNT(previews)))
        return PREVIEW;
    if (tb_ends_with_any(plain.text, extras, TB_COUNT(extras)) || tb_stray_by_name(plain.text))
        return NO_SOURCE;
    struct tb_located member;
    struct tb_error reported_when_opened;
    if (!tb_locate(listing->sources, path, &member, &reported_when_opened))
        return TABLE;
    if (tb_is_text_source(member.head, member.head_size))
        return TABLE;
    const char *driver = tb_gdal_identify(listing->sources->run, name);
    return driver && strcmp(driver, "XYZ") != 0 && opens_as_raster(listing, name) ? RASTER
                                                                                  : NO_SOURCE;
}

static bool is_archive_name(const char *name)
{
    static const char *const endings[] = {".zip", ".tar", ".tar.gz", ".tgz"};
    return tb_ends_with_any(name, endings, TB_COUNT(endings));
}

/* A spreadsheet is a zip too, and may have a thumbnail in it. */
static bool is_document(char **members)
{
    for (; members && *members; members++)
        if (strcmp(*members, "[Content_Types].xml") == 0 || strcmp(*members, "mimetype") == 0)
            return true;
    return false;
}

static bool list(struct listing *listing, const char *path, int depth, struct tb_error *err);

static bool take_member(struct listing *listing, const char *path, const char *name, int depth,
                        struct tb_error *err)
{
    if (listing->seen++ > 8 * MOST_MEMBERS || depth > DEEPEST)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: lies more than %d archives deep, or among too many files; unpack it",
                       path, DEEPEST);
    if (is_archive_name(path))
        return list(listing, path, depth + 1, err);
    enum kind kind = listing->role == TB_ROLE_HEIGHTS && tb_is_dem_companion(path)
                         ? NO_SOURCE
                         : kind_of(listing, path, name);
    if (kind != NO_SOURCE)
        json_object_set_new_nocheck(listing->found[kind], name, json_string_nocheck(path));
    return true;
}

static bool list(struct listing *listing, const char *path, int depth, struct tb_error *err)
{
    struct tb_located archive;
    if (!tb_locate(listing->sources, path, &archive, err))
        return false;
    if (!tb_is_archive(&archive)) { /* opening it will say what it is */
        json_object_set_new_nocheck(listing->found[RASTER], archive.name.text,
                                    json_string_nocheck(path));
        return true;
    }
    struct tb_path root = tb_archive_root(&archive);
    char **members = VSIReadDirRecursive(root.text);
    bool is_empty = memcmp(archive.head, "PK\5\6", 4) == 0, ok = true;
    if (!members && !is_empty)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: this archive is truncated or damaged; copy or download it again", path);
    int count = !members || is_document(members) ? 0 : CSLCount(members);
    if (members)
        qsort(members, count, sizeof *members, compare_names);
    for (int i = 0; ok && i < count; i++)
        ok = is_hidden(members[i]) ||
             take_member(listing, tb_path("%s/%s", path, members[i]).text,
                         tb_path("%s/%s", root.text, members[i]).text, depth, err);
    CSLDestroy(members);
    return ok;
}

static void append_kind(const struct listing *listing, enum kind kind, json_t *paths)
{
    const char *name;
    json_t *path;
    json_object_foreach (listing->found[kind], name, path)
        if (!json_object_get(listing->parts, name))
            json_array_append(paths, path);
}

bool tb_list_archive(struct tb_sources *sources, const char *path, enum tb_role role, json_t *paths,
                     struct tb_error *err)
{
    struct listing listing = {sources, role, .parts = json_object()};
    for (enum kind kind = 0; kind < KINDS; kind++)
        listing.found[kind] = json_object();
    size_t before = json_array_size(paths);
    bool ok = list(&listing, path, 1, err);
    append_kind(&listing, RASTER, paths);
    bool has_rasters = json_array_size(paths) > before;
    append_kind(&listing, PICTURE, paths);
    if (!has_rasters)
        append_kind(&listing, TABLE, paths);
    if (json_array_size(paths) == before)
        append_kind(&listing, PREVIEW, paths);
    for (enum kind kind = 0; kind < KINDS; kind++)
        json_decref(listing.found[kind]);
    json_decref(listing.parts);
    return ok;
}

bool tb_refuse_archive(const char *path, const struct tb_located *archive, struct tb_error *err)
{
    enum { MOST_NAMED = 3 };
    char **members = VSIReadDirRecursive(tb_archive_root(archive).text);
    struct tb_phrase names = {""}, known = {""};
    int count = 0;
    for (char **member = members; member && *member; member++) {
        const char *what = is_hidden(*member) ? NULL : tb_stray_by_name(*member);
        if (what && !known.text[0] && !strstr(what, "sidecar"))
            known = tb_phrase("; %.100s is %s", *member, what);
        if (!is_hidden(*member) && count++ < MOST_NAMED)
            names = tb_phrase("%s%s%.100s", names.text, count > 1 ? ", " : ", only ", *member);
    }
    if (is_document(members))
        tb_error_set(err, TB_BAD_INPUT, "%s: is %s", path, tb_stray_by_name(".xlsx"));
    else
        tb_error_set(err, TB_BAD_INPUT, "%s: is an archive with no raster in it%s%s%s", path,
                     names.text, count > MOST_NAMED ? " and others" : "",
                     known.text[0] ? known.text : "; check that it is the right download");
    CSLDestroy(members);
    return false;
}
