#include "source/gdal/bands.h"

#include "base/gdal_api.h"
#include "source/gdal/describe.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Satellites put blue first, and may only name their bands. */
static void find_colors(struct tb_raster *raster, GDALDatasetH dataset)
{
    static const char *const names[] = {"red", "green", "blue", NULL};
    uint8_t found[3] = {0};
    for (int number = TB_MIN(raster->bands, UINT8_MAX); number > 0; number--) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, number);
        int color = tb_name_index(names, GDALGetDescription(band));
        color = color >= 0 ? color : (int)GDALGetRasterColorInterpretation(band) - GCI_RedBand;
        if (color >= 0 && color < 3)
            found[color] = (uint8_t)number;
    }
    if (found[0] && found[1] && found[2])
        memcpy(raster->color_bands, found, sizeof found);
}

void tb_gdal_describe_bands(struct tb_raster *raster, GDALDatasetH dataset)
{
    static const char *const infrared[] = {
        "nir", "near infrared", "near-infrared", "infrared", "ir", NULL};
    GDALRasterBandH last = GDALGetRasterBand(dataset, raster->bands);
    raster->is_rgb = raster->bands >= 3 &&
                     GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, 1)) == GCI_RedBand;
    /* GDAL marks the last of any four bands of bytes as alpha, unless it is told not to. */
    raster->has_alpha = raster->bands > 1 &&
                        GDALGetRasterColorInterpretation(last) == GCI_AlphaBand &&
                        tb_name_index(infrared, GDALGetDescription(last)) < 0;
    find_colors(raster, dataset);
    raster->white_is_zero = GDALGetMetadataItem(dataset, "MINISWHITE", "IMAGE_STRUCTURE") &&
                            (raster->cell <= TB_CELL_U16 || raster->cell == TB_CELL_F32);
}

/* The third number after the magic, which GDAL uses only to choose a type. */
static double maximum_of_pnm(const char *name)
{
    char head[1025] = {0}, *at = head + strlen("P5");
    VSILFILE *file = VSIFOpenL(name, "rb");
    if (file) {
        VSIFReadL(head, 1, sizeof head - 1, file);
        VSIFCloseL(file);
    }
    double number = 0;
    for (int i = 0; i < 3; i++) {
        while (*at == '#' || isspace((unsigned char)*at))
            at += *at == '#' ? strcspn(at, "\r\n") : 1;
        number = (double)strtol(at, &at, 10);
    }
    return number;
}

/* Some programs put the highest value that they met there, so only a round limit is believed. */
static double round_limit(const char *text)
{
    double most = text ? strtod(text, NULL) : 0;
    return most >= 1 &&
                   (exp2(rint(log2(most + 1))) == most + 1 || pow(10, rint(log10(most))) == most)
               ? most
               : 0;
}

static double stated_maximum(const struct tb_raster *raster, GDALDatasetH dataset,
                             GDALRasterBandH band, const char *name)
{
    static const char *const percent[] = {"%", "percent", "per cent", "percentage", "pct", NULL};
    const char *unit = GDALGetRasterUnitType(band);
    const char *range = GDALGetMetadataItem(band, "valid_range", NULL); /* as in {0,100} */
    bool is_mask = raster->request.role == TB_ROLE_MASK;
    if (strcmp(raster->format, "PNM") == 0)
        return maximum_of_pnm(name);
    if (is_mask && unit && tb_name_index(percent, unit) >= 0 && raster->scale > 0)
        return rint(100 / raster->scale);
    if (raster->request.role == TB_ROLE_COLOR && raster->scale > 0 && raster->scale < 1 &&
        raster->offset == 0)
        return rint(1 / raster->scale); /* reflectance */
    if (raster->scale != 1 ||
        !(is_mask || raster->is_picture || raster->request.role == TB_ROLE_COLOR))
        return 0;
    double most = round_limit(GDALGetMetadataItem(dataset, "TIFFTAG_MAXSAMPLEVALUE", NULL));
    if (most == 0 && is_mask)
        most =
            round_limit(range && strchr(range, ',') ? strchr(range, ',') + 1
                                                    : GDALGetMetadataItem(band, "valid_max", NULL));
    /* The tag's default, for a type that it does not fit. */
    return most == UINT16_MAX && raster->cell != TB_CELL_U16 ? 0 : most;
}

void tb_gdal_describe_full_scale(struct tb_raster *raster, GDALDatasetH dataset,
                                 GDALRasterBandH band, const char *name)
{
    static const double largest[] = {UINT8_MAX, UINT16_MAX, INT16_MAX, UINT32_MAX, INT32_MAX, 1};
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    bool whole = raster->cell != TB_CELL_F32;
    double usual =
        bits && whole ? exp2(TB_CLAMP(strtod(bits, NULL), 1, 32)) - 1 : largest[raster->cell];
    double stated = stated_maximum(raster, dataset, band, name);
    if (stated > 0 && (stated < usual || !whole)) {
        raster->full_scale = stated;
        if (!raster->is_picture && !raster->white_is_zero)
            raster->palette_size = 0; /* it only tints a measure, such as tree cover */
        if (!raster->request.quiet && stated != usual)
            tb_note(raster->run, "full-scale",
                    "%s: says that its values run to %.9g, which was taken for full scale",
                    raster->path.text, stated);
    } else if (raster->scale == 1 && ((bits && whole) || (raster->request.role != TB_ROLE_HEIGHTS &&
                                                          tb_gdal_masks_voids(raster, dataset)))) {
        raster->full_scale = usual; /* what has a mask is read as floats */
    }
}
