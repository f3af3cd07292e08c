#include "export/common/picture_file.h"

#include "format/exr.h"
#include "format/geotiff.h"
#include "format/png.h"

#include <stdlib.h>

struct tb_picture_file {
    struct tb_picture picture;
    struct tb_path path;
    int height, rows_done;
    size_t row_size;
    struct tb_png_writer *png;
    struct tb_exr_writer *exr;
    struct tb_file raw;
    TIFF *tiff;
};

static const int depth_bits[] = {8, 16, 32, 32};

struct tb_picture tb_picture(const char *stem, enum tb_image_format format, enum tb_depth depth,
                             int channels)
{
    struct tb_picture picture = {.format = format, .depth = depth, .channels = channels};
    snprintf(picture.stem, sizeof picture.stem, "%.*s", (int)sizeof picture.stem - 1, stem);
    return picture;
}

size_t tb_picture_texel_size(const struct tb_picture *picture)
{
    return (size_t)picture->channels * depth_bits[picture->depth] / 8;
}

const char *tb_picture_extension(const struct tb_picture *picture)
{
    static const char *const extensions[] = {"png", "exr", "raw", "tif"};
    return extensions[picture->format];
}

static bool fail_tiff(const struct tb_picture_file *file, struct tb_error *err)
{
    return tb_fail(err, TB_SYSTEM, "%s: cannot be written; is the disk full?", file->path.text);
}

static bool create_tiff(struct tb_picture_file *file, struct tb_rect area,
                        const struct tb_georef *georef, enum tb_compression compression,
                        struct tb_error *err)
{
    static const uint16_t unspecified[4] = {EXTRASAMPLE_UNSPECIFIED};
    const struct tb_picture *picture = &file->picture;
    bool floats = picture->depth == TB_DEPTH_F32, big = file->row_size * area.height > INT32_MAX;
    tb_tiff_prepare();
    TIFF *tiff = file->tiff = tb_file_open_tiff(file->path.text, big ? "w8" : "w");
    if (!tiff)
        return fail_tiff(file, err);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, area.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, area.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, picture->channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, depth_bits[picture->depth]);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 16);
    /* A fourth channel is data, which no reader may take for transparency. */
    int colours = picture->channels >= 3 ? 3 : 1;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                 colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (picture->channels > colours)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, picture->channels - colours, unspecified);
    /* Deflate with no predictor is what every reader takes. */
    if (compression != TB_COMPRESS_NONE) {
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
        TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, compression == TB_COMPRESS_BEST ? 9 : 1);
    }
    if (!georef)
        return true;
    struct tb_georef own = *georef;
    own.west += area.x * own.step;
    own.north -= area.y * own.step;
    return tb_geotiff_tag(tiff, &own, err);
}

struct tb_picture_file *tb_picture_create(const struct tb_picture *picture, const char *path,
                                          struct tb_rect area, const struct tb_georef *georef,
                                          enum tb_compression compression, struct tb_error *err)
{
    static const char *const exr_channels[] = {"R", "RG", "RGB", "RGBA"};
    struct tb_picture_file *file = tb_alloc(1, sizeof *file, err);
    if (!file)
        return NULL;
    file->picture = *picture;
    file->path = tb_path("%s", path);
    file->height = area.height;
    file->row_size = area.width * tb_picture_texel_size(picture);
    struct tb_png_shape shape = {area.width, area.height, picture->channels,
                                 depth_bits[picture->depth]};
    bool ok;
    if (picture->format == TB_IMAGE_PNG)
        ok = (file->png = tb_png_create(path, shape, compression, err));
    else if (picture->format == TB_IMAGE_EXR)
        ok = (file->exr = tb_exr_create(path, area.width, area.height,
                                        exr_channels[picture->channels - 1], err));
    else if (picture->format == TB_IMAGE_RAW)
        ok = tb_file_create(&file->raw, path, err);
    else
        ok = create_tiff(file, area, georef, compression, err);
    if (ok)
        return file;
    tb_picture_close(file);
    return NULL;
}

static bool add_row(struct tb_picture_file *file, int y, void *row, struct tb_error *err)
{
    if (file->tiff)
        return TIFFWriteScanline(file->tiff, row, y, 0) == 1 || fail_tiff(file, err);
    uint64_t stored = file->picture.south_first ? file->height - 1 - y : y;
    return tb_file_write(&file->raw, stored * file->row_size, row, file->row_size, err);
}

bool tb_picture_add(struct tb_picture_file *file, void *rows, int count, struct tb_error *err)
{
    int first = file->rows_done;
    file->rows_done += count;
    bool more = file->rows_done < file->height;
    if (file->png)
        return tb_png_write_rows(file->png, rows, count, err) &&
               (more || tb_png_finish(file->png, err));
    if (file->exr)
        return tb_exr_write_rows(file->exr, rows, count, err) &&
               (more || tb_exr_finish(file->exr, err));
    for (int y = 0; y < count; y++)
        if (!add_row(file, first + y, (char *)rows + y * file->row_size, err))
            return false;
    if (file->tiff)
        return more || TIFFFlush(file->tiff) || fail_tiff(file, err);
    return more || tb_file_finish(&file->raw, err);
}

void tb_picture_close(struct tb_picture_file *file)
{
    if (!file)
        return;
    tb_png_close(file->png);
    tb_exr_close(file->exr);
    tb_file_close(&file->raw);
    if (file->tiff)
        TIFFClose(file->tiff);
    free(file);
}
