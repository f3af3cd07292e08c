/* TIFF. GDAL reads the tags, and decodes whatever is unusual. The common layouts are decoded here,
 * because GDAL's predictors and copies cost several times the decompression under them. */
#include "source/read/readers.h"

#include "base/hash.h"
#include "format/geotiff.h"
#include "kernels/predictor.h"
#include "source/gdal/gdal.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

/* A chunk is a tile or a strip. */
struct direct {
    struct tb_raster *general; /* the same file, through GDAL */
    uint16_t compression, predictor;
    bool swapped;
    int width, height; /* of a chunk */
    size_t across, per_band;
    int samples; /* in one pixel of a chunk */
    uint64_t *offsets, *sizes;
    _Atomic uint64_t *hashes; /* of the stored chunks; 0 until one is read */
};

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)path;
    return size >= 4 && (memcmp(head, "II*\0", 4) == 0 || memcmp(head, "MM\0*", 4) == 0 ||
                         memcmp(head, "II+\0", 4) == 0 || memcmp(head, "MM\0+", 4) == 0);
}

/* Returns the bytes that came out, or 0. */
static size_t decompress(uint16_t compression, const void *stored, size_t size, void *pixels,
                         size_t room)
{
    size_t made = 0;
    if (compression == COMPRESSION_ZSTD) {
        made = ZSTD_decompress(pixels, room, stored, size);
        return ZSTD_isError(made) ? 0 : made;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = inflater && libdeflate_zlib_decompress(inflater, stored, size, pixels, room, &made) ==
                              LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return ok ? made : 0;
}

/* `pixels` has room for a chunk and one more row. */
static void place_chunk(const struct tb_raster *raster, uint8_t *pixels, struct tb_rect part,
                        struct tb_rect block, uint8_t *planes)
{
    const struct direct *direct = raster->state;
    size_t cell = tb_cell_size(raster->cell), row_size = cell * direct->width * direct->samples;
    uint8_t *spare = pixels + row_size * direct->height;
    uint8_t *to = planes + ((size_t)(part.y - block.y) * block.width + (part.x - block.x)) * cell;
    for (int y = 0; y < part.height; y++, pixels += row_size, to += block.width * cell) {
        if (direct->predictor == PREDICTOR_FLOATINGPOINT) {
            TB_BEST(tb_unpredict_floats, part.width == direct->width ? to : spare, pixels,
                    direct->width, 1);
            if (part.width < direct->width)
                memcpy(to, spare, part.width * cell);
            continue;
        }
        if (direct->swapped)
            TB_BEST(tb_swap_bytes, pixels, row_size / cell, cell);
        TB_BEST(tb_split_bands, to, tb_area(block), pixels, part.width, direct->samples, cell);
        for (int band = 0; direct->predictor == PREDICTOR_HORIZONTAL && band < direct->samples;
             band++)
            TB_BEST(tb_sum_cells, to + band * tb_area(block) * cell, part.width, cell);
    }
}

static size_t chunk_at(const struct direct *direct, int x, int y, int band)
{
    return band * direct->per_band + y / direct->height * direct->across + x / direct->width;
}

/* The chunk as it is stored, to be freed. */
static void *read_chunk(const struct direct *direct, const struct tb_file *file, size_t chunk,
                        struct tb_error *err)
{
    size_t size = direct->sizes[chunk];
    void *stored = tb_reserve(&(struct tb_buffer){0}, size, err);
    if (!stored || !tb_file_read(file, direct->offsets[chunk], stored, size, err)) {
        free(stored);
        return NULL;
    }
    direct->hashes[chunk] = tb_hash(stored, size, 0);
    return stored;
}

static bool load_chunk(const struct direct *direct, const struct tb_file *file, size_t chunk,
                       uint8_t *pixels, size_t needed, size_t room, struct tb_error *err)
{
    if (direct->compression == COMPRESSION_NONE)
        return tb_file_read(file, direct->offsets[chunk], pixels, needed, err);
    void *stored = read_chunk(direct, file, chunk, err);
    bool ok = stored && (decompress(direct->compression, stored, direct->sizes[chunk], pixels,
                                    room) >= needed ||
                         tb_fail(err, TB_BAD_INPUT,
                                 "%s: its tile or strip %zu is damaged; copy or download it again",
                                 file->path.text, chunk));
    free(stored);
    return ok;
}

static uint64_t hash_of_chunk(const struct tb_raster *raster, size_t chunk)
{
    const struct direct *direct = raster->state;
    struct tb_error ignored;
    struct tb_file file = {0};
    if (direct->hashes[chunk] == TB_NO_KEY && tb_file_open(&file, raster->path.text, &ignored))
        free(read_chunk(direct, &file, chunk, &ignored));
    tb_file_close(&file);
    return direct->hashes[chunk];
}

static uint64_t fingerprint(struct tb_raster *raster, struct tb_rect rect)
{
    const struct direct *direct = raster->state;
    const int form[] = {direct->compression, direct->predictor, direct->swapped,
                        direct->width,       direct->height,    direct->samples};
    uint64_t hash = tb_hash(form, sizeof form, 0);
    int left = rect.x - rect.x % direct->width, top = rect.y - rect.y % direct->height;
    for (int band = 0; band < raster->bands / direct->samples; band++)
        for (int y = top; y < rect.y + rect.height; y += direct->height)
            for (int x = left; x < rect.x + rect.width; x += direct->width) {
                uint64_t chunk = hash_of_chunk(raster, chunk_at(direct, x, y, band));
                if (chunk == TB_NO_KEY)
                    return chunk;
                hash = tb_hash(&chunk, sizeof chunk, hash);
            }
    return hash;
}

static double bytes_a_sample(const struct tb_raster *raster, int x, int y)
{
    const struct direct *direct = raster->state;
    return (double)direct->sizes[chunk_at(direct, x, y, 0)] / direct->width / direct->height;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    const struct direct *direct = raster->state;
    if (!direct->offsets || direct->compression == COMPRESSION_LZW) /* listed for fingerprints */
        return direct->general->decode(direct->general, block, band, planes, err);
    struct tb_file file = {0};
    size_t row_size = tb_cell_size(raster->cell) * direct->width * direct->samples;
    uint8_t *pixels = tb_reserve(&(struct tb_buffer){0}, row_size * (direct->height + 1), err);
    bool ok = pixels && tb_file_open(&file, raster->path.text, err);
    for (int y = block.y; ok && y < block.y + block.height; y += direct->height)
        for (int x = block.x; ok && x < block.x + block.width; x += direct->width) {
            struct tb_rect part =
                tb_rect_meet(block, (struct tb_rect){x, y, direct->width, direct->height});
            ok = load_chunk(direct, &file, chunk_at(direct, x, y, band), pixels,
                            row_size * part.height, row_size * direct->height, err);
            if (ok)
                place_chunk(raster, pixels, part, block, planes);
        }
    tb_file_close(&file);
    free(pixels);
    return ok;
}

static bool is_plain(TIFF *tiff, const struct tb_raster *raster, struct direct *direct)
{
    uint16_t bits = 0, samples = 0, planar = 0, photometric = 0, fill_order = 0, format = 0;
    uint32_t width = raster->width, height = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_FILLORDER, &fill_order);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &width);
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &height);
    uint16_t codec = direct->compression;
    if (codec != COMPRESSION_NONE && codec != COMPRESSION_ZSTD && codec != COMPRESSION_LZW &&
        codec != COMPRESSION_ADOBE_DEFLATE && codec != COMPRESSION_DEFLATE)
        return false;
    if (codec != COMPRESSION_NONE)
        TIFFGetField(tiff, TIFFTAG_PREDICTOR, &direct->predictor);
    height = TIFFIsTiled(tiff) ? height : TB_MIN(height, (uint32_t)raster->height);
    if (width < 1 || height < 1 || (uint64_t)width * height > 1 << 26)
        return false;
    direct->swapped = TIFFIsByteSwapped(tiff);
    direct->samples = planar == PLANARCONFIG_SEPARATE ? 1 : samples;
    direct->width = (int)width;
    direct->height = (int)height;
    direct->across = tb_ceil_div(raster->width, direct->width);
    direct->per_band = direct->across * tb_ceil_div(raster->height, direct->height);
    bool floats = format == SAMPLEFORMAT_IEEEFP;
    return bits == 8 * tb_cell_size(raster->cell) && floats == (raster->cell == TB_CELL_F32) &&
           samples == raster->bands && photometric <= PHOTOMETRIC_PALETTE &&
           fill_order == FILLORDER_MSB2LSB &&
           (samples == 1 || raster->separate_bands == (planar == PLANARCONFIG_SEPARATE)) &&
           (direct->predictor <= PREDICTOR_HORIZONTAL ||
            (direct->predictor == PREDICTOR_FLOATINGPOINT && floats && direct->samples == 1 &&
             !direct->swapped)) &&
           (raster->block_width % direct->width == 0 || raster->block_width >= raster->width) &&
           (raster->block_height % direct->height == 0 || raster->block_height >= raster->height) &&
           !tb_gdal_is_masked(direct->general);
}

static bool list_chunks(TIFF *tiff, struct tb_raster *raster, struct tb_error *err)
{
    struct direct *direct = raster->state;
    const char *path = raster->path.text;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &direct->compression);
    size_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    uint64_t length = tb_path_stamp(path).size, *offsets = NULL, *sizes = NULL;
    bool sparse = false; /* GDAL knows what a missing chunk stands for */
    bool whole = TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &offsets) &&
                 TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &sizes) && offsets && sizes;
    for (size_t i = 0; whole && i < count; i++) {
        whole = sizes[i] <= length && offsets[i] <= length - sizes[i];
        sparse |= sizes[i] == 0;
    }
    if (!whole || length < 2 * count)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: truncated: its %ju bytes do not hold all that its header lists", path,
                       (uintmax_t)length);
    if (sparse || !is_plain(tiff, raster, direct) ||
        count < direct->per_band * (raster->bands / direct->samples))
        return true;
    if (!(direct->hashes = tb_alloc(count, sizeof *direct->hashes, err)) ||
        !(direct->offsets = tb_alloc(2 * count, sizeof *offsets, err)))
        return false;
    raster->fingerprint = fingerprint;
    raster->bytes_a_sample = bytes_a_sample;
    memcpy(direct->offsets, offsets, count * sizeof *offsets);
    direct->sizes = memcpy(direct->offsets + count, sizes, count * sizeof *sizes);
    return true;
}

static void close_tiff(struct tb_raster *raster)
{
    struct direct *direct = raster->state;
    tb_raster_close(direct->general);
    free(direct->offsets);
    free(direct->hashes);
    free(direct);
}

static bool open_tiff(struct tb_raster *raster, struct tb_error *err)
{
    struct direct *direct = raster->state = tb_alloc(1, sizeof *direct, err);
    if (!direct)
        return false;
    raster->close = close_tiff;
    direct->general = tb_raster_new(raster->sources, raster->path.text, &raster->request, err);
    if (!direct->general || !tb_gdal_open(direct->general, "GTiff", err))
        return false;
    tb_raster_take_after(raster, direct->general);
    raster->decode = decode;
    tb_tiff_prepare();
    TIFF *tiff = tb_file_open_tiff(raster->path.text, "rm");
    if (!tiff)
        return tb_fail(err, TB_BAD_INPUT, "%s: truncated or malformed TIFF", raster->path.text);
    bool ok = list_chunks(tiff, raster, err);
    TIFFClose(tiff);
    return ok;
}

const struct tb_reader tb_tiff_reader = {recognises, open_tiff};
