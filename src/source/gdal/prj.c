#include "source/gdal/prj.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"
#include "source/geo/crs.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_PRJ = 1 << 16 };

struct prj {
    char *crs; /* or NULL */
    struct tb_vertical vertical;
    bool in_seconds; /* of arc */
};

static bool exists(const char *name)
{
    VSIStatBufL status;
    /* Only GDAL makes such names, for what is in an archive, so it has been started. */
    if (strncmp(name, "/vsi", 4) == 0)
        return VSIStatL(name, &status) == 0 && VSI_ISREG(status.st_mode);
    return tb_path_stamp(name).kind == TB_PATH_FILE;
}

static bool find_beside(const char *name, const char *ending, const char *capitals,
                        struct tb_path *beside)
{
    *beside = tb_path_with_ending(name, ending);
    if (!exists(beside->text))
        *beside = tb_path_with_ending(name, capitals);
    return exists(beside->text);
}

/* The rest of the line that starts with a keyword, or nothing. */
static struct tb_phrase value_of(char **lines, const char *keyword)
{
    for (; lines && *lines; lines++) {
        const char *line = *lines + strspn(*lines, " \t");
        size_t length = strcspn(line, " \t=");
        const char *value = line + length + strspn(line + length, " \t=");
        if (strcasecmp(tb_trimmed(line, length).text, keyword) == 0)
            return tb_trimmed(value, strlen(value));
    }
    return (struct tb_phrase){""};
}

static struct prj parse_keywords(char **lines)
{
    struct tb_phrase heights = value_of(lines, "Zunits");
    struct prj prj = {.in_seconds = strcasecmp(value_of(lines, "Units").text, "DS") == 0};
    double in_a_metre;
    prj.vertical.unit = tb_parse_numbers(heights.text, "", 1, &in_a_metre) && in_a_metre > 0
                            ? 1 / in_a_metre
                            : tb_unit_metres(heights.text);
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    if (OSRImportFromESRI(crs, lines) == OGRERR_NONE)
        prj.crs = tb_crs_horizontal(crs);
    OSRRelease(crs);
    return prj;
}

static struct prj load(struct tb_raster *raster, const char *path)
{
    struct prj prj = {0};
    struct tb_error ignored;
    GByte *bytes = NULL;
    if (tb_path_stamp(path).kind == TB_PATH_FILE)
        tb_raster_reads(raster, path);
    if (!VSIIngestFile(NULL, path, &bytes, NULL, LARGEST_PRJ))
        return prj;
    const char *text = (const char *)bytes + tb_byte_order_mark((const char *)bytes);
    text += strspn(text, " \t\r\n");
    char **lines = CSLTokenizeString2(text, "\r\n", 0);
    if (value_of(lines, "Projection").text[0])
        prj = parse_keywords(lines);
    else
        prj = (struct prj){tb_crs_parse(text, &ignored), .vertical = tb_crs_vertical(text)};
    CSLDestroy(lines);
    VSIFree(bytes);
    if (raster->height_unit == 0)
        raster->height_unit = prj.vertical.unit;
    raster->holds_depths |= prj.vertical.downward;
    return prj;
}

bool tb_read_prj(struct tb_raster *raster, const char *name, struct tb_error *err)
{
    struct tb_path beside;
    if (!find_beside(name, "prj", "PRJ", &beside))
        return true;
    if (!tb_gdal_start(raster->run, beside.text, false, err))
        return false;
    struct prj prj = load(raster, beside.text);
    for (int i = 0; prj.in_seconds && i < 6; i++)
        raster->transform[i] /= 3600;
    raster->crs = prj.crs;
    return raster->crs || tb_fail(err, TB_BAD_INPUT,
                                  "%s: is not a CRS; remove it and give --source-crs", beside.text);
}

static double unit_in_header(const struct tb_raster *raster, const char *name)
{
    bool is_saga = strcmp(raster->format, "SAGA") == 0;
    struct tb_path header;
    if (!(is_saga
              ? find_beside(name, "sgrd", "SGRD", &header)
              : strcmp(raster->format, "EHdr") == 0 && find_beside(name, "hdr", "HDR", &header)))
        return 0;
    char **lines = CSLLoad2(header.text, 100, 1000, NULL);
    double unit = tb_unit_metres(value_of(lines, is_saga ? "UNIT" : "ZUNITS").text);
    CSLDestroy(lines);
    return unit;
}

void tb_read_sidecar_unit(struct tb_raster *raster, const char *name)
{
    raster->height_unit = unit_in_header(raster, name);
    /* An Arc/Info grid is a folder, which may be named by any of its files. */
    struct tb_path beside =
        tb_path_join(tb_ends_with(name, ".adf") ? tb_path_folder(name).text : name, "prj.adf");
    if (strcmp(raster->format, "AIG") == 0 ? exists(beside.text)
                                           : find_beside(name, "prj", "PRJ", &beside))
        free(load(raster, beside.text).crs);
}
