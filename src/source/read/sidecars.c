#include "source/read/sidecars.h"

#include "base/gdal_api.h"
#include "source/read/input.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST = 1 << 20 };

static bool leaves_open(const char *text, char open, char close)
{
    int depth = 0;
    for (; *text; text++)
        depth += (*text == open) - (*text == close);
    return depth > 0;
}

static bool is_cut_pam(const char *text)
{
    return strstr(text, "<PAMDataset>") && !strstr(text, "</PAMDataset>");
}

static bool is_cut_wkt(const char *text)
{
    return leaves_open(text, '[', ']');
}

static bool is_cut_envi(const char *text)
{
    return strncmp(text, "ENVI", 4) == 0 && leaves_open(text, '{', '}');
}

static bool is_cut_world_file(const char *text)
{
    int words = 0;
    for (; *(text += strspn(text, " \t\r\n")); text += strcspn(text, " \t\r\n"))
        words++;
    return words > 0 && words < 6;
}

static bool is_cut(const struct tb_raster *raster, const char *name, bool (*judge)(const char *))
{
    struct tb_error too_large;
    size_t size;
    GByte *packed = NULL;
    char *plain = NULL;
    if (raster->packed_name)
        VSIIngestFile(NULL, name, &packed, NULL, LARGEST);
    else
        plain = tb_load_file(name, LARGEST, &size, &too_large);
    bool cut = (plain || packed) && judge(plain ? plain : (const char *)packed);
    if (packed)
        VSIFree(packed);
    free(plain);
    return cut;
}

bool tb_check_sidecars(const struct tb_raster *raster, struct tb_error *err)
{
    static const struct {
        const char *ending; /* added to the name if it has a dot, and else put for the raster's */
        bool (*is_cut)(const char *text);
    } kinds[] = {
        {".aux.xml", is_cut_pam},   {"prj", is_cut_wkt},        {"hdr", is_cut_envi},
        {"tfw", is_cut_world_file}, {"pgw", is_cut_world_file}, {"jgw", is_cut_world_file},
        {"wld", is_cut_world_file},
    };
    struct tb_path own = tb_raster_plain_name(raster);
    for (size_t i = 0; i < TB_COUNT(kinds); i++) {
        const char *ending = kinds[i].ending;
        struct tb_path name = *ending == '.' ? tb_path("%s%s", own.text, ending)
                                             : tb_path_with_ending(own.text, ending);
        if (tb_input_has_sidecar(raster, name.text) && is_cut(raster, name.text, kinds[i].is_cut))
            return tb_fail(err, TB_BAD_INPUT,
                           "%s: its sidecar %s is truncated; copy it again, or remove it",
                           raster->path.text, tb_path_name(name.text));
    }
    return true;
}
