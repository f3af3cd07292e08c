/* Headerless files. All that they say is their name and their length. */
#include "source/read/readers.h"

#include "source/gdal/gdal.h"
#include "source/read/input.h"
#include "source/read/not_a_raster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUGGESTED = 8 };

struct layout {
    bool big_endian, south_first;
};

static const struct ending {
    const char *text;
    int cell;             /* TB_UNSET where it says nothing */
    bool may_have_header; /* in a file beside it */
} endings[] = {
    {".r8", TB_CELL_U8, false},   {".r16", TB_CELL_U16, false}, {".r32", TB_CELL_F32, false},
    {".f32", TB_CELL_F32, false}, {".hgt", TB_CELL_I16, false}, {".raw", TB_UNSET, true},
    {".bil", TB_UNSET, true},     {".bin", TB_UNSET, true},     {".flt", TB_CELL_F32, true},
    {".data", TB_UNSET, true},
};

static const struct ending *ending_of(const char *path)
{
    for (size_t i = 0; i < TB_COUNT(endings); i++)
        if (tb_ends_with(path, endings[i].text))
            return &endings[i];
    return NULL;
}

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    (void)head;
    return size > 0 && ending_of(path);
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    (void)band;
    const struct layout *layout = raster->state;
    size_t cell = tb_cell_size(raster->cell), row_size = cell * raster->width * raster->bands;
    size_t first = layout->south_first ? raster->height - block.y - block.height : block.y;
    uint8_t *rows = tb_reserve(&(struct tb_buffer){0}, row_size * block.height, err);
    bool ok = rows && tb_input_read(raster, first * row_size, rows, row_size * block.height, err);
    if (ok && layout->big_endian)
        TB_BEST(tb_swap_bytes, rows, tb_area(block) * raster->bands, cell);
    for (size_t y = 0; ok && y < (size_t)block.height; y++) {
        const uint8_t *row = rows + (layout->south_first ? block.height - 1 - y : y) * row_size;
        TB_BEST(tb_split_bands, (uint8_t *)planes + y * block.width * cell, tb_area(block), row,
                block.width, raster->bands, cell);
    }
    free(rows);
    return ok;
}

/* Sets the raster's shape if the length is that of `size`, or of a square when that is 0 x 0. */
static bool try_layout(struct tb_raster *raster, uint64_t length, int cell, int channels,
                       struct tb_size size)
{
    uint64_t pixel = tb_cell_size(cell) * channels, count = length / pixel;
    uint64_t width = size.width ? (uint64_t)size.width : (uint64_t)llrint(sqrt((double)count));
    uint64_t height = size.height ? (uint64_t)size.height : width;
    if (width * height * pixel != length || width > INT_MAX)
        return false;
    raster->cell = cell;
    raster->bands = channels;
    raster->width = (int)width;
    raster->height = (int)height;
    return true;
}

/* The types in the order that they are worth trying: for heights, and for masks. */
static const struct raw_pixel {
    enum tb_cell cell;
    int channels;
} usual_pixels[] = {{TB_CELL_U16, 1}, {TB_CELL_U8, 1},  {TB_CELL_U8, 4},
                    {TB_CELL_F32, 1}, {TB_CELL_U8, 3},  {TB_CELL_U16, 4},
                    {TB_CELL_U16, 3}, {TB_CELL_F32, 4}, {TB_CELL_F32, 3}};

static void suggest(struct tb_text *text, int *count, const struct tb_raster *fit)
{
    if ((*count)++ >= MOST_SUGGESTED)
        return;
    tb_text_add(text, "%s%d x %d %s", *count > 1 ? ", " : "", fit->width, fit->height,
                tb_cell_names[fit->cell]);
    tb_text_add(text, fit->bands > 1 ? " x %d (" : " (", fit->bands);
    tb_text_add(text, "--raw-type %s", tb_cell_names[fit->cell]);
    if (fit->bands > 1)
        tb_text_add(text, " --raw-channels %d", fit->bands);
    if (fit->width != fit->height)
        tb_text_add(text, " --raw-size %dx%d", fit->width, fit->height);
    tb_text_add(text, ")");
}

bool tb_refuse_raw_layout(struct tb_raster *raster, const char *cause, struct tb_error *err)
{
    uint64_t length = raster->length;
    struct tb_size asked = raster->request.raw.size;
    int cell = raster->cell, count = 0;
    struct tb_text fits = {0};
    for (int square = asked.width == 0; square < 2; square++)
        for (const struct raw_pixel *pixel = usual_pixels;
             pixel < usual_pixels + TB_COUNT(usual_pixels); pixel++)
            if (try_layout(raster, length, pixel->cell, pixel->channels,
                           square ? (struct tb_size){0} : asked) &&
                (square || raster->width != raster->height))
                suggest(&fits, &count, raster);
    uint64_t samples = length / tb_cell_size(cell);
    for (int height = (int)TB_MIN(sqrt((double)samples), TB_MAX_SIDE), oblongs = 0;
         height > 0 && oblongs < 3; height--) {
        uint64_t width = samples / height;
        if (width != (uint64_t)height && width <= 64 * (uint64_t)height &&
            try_layout(raster, length, cell, 1, (struct tb_size){(int)width, height})) {
            suggest(&fits, &count, raster);
            oblongs++;
        }
    }
    tb_error_set(err, TB_BAD_INPUT, "%s: %s; its %ju bytes %s%s", raster->path.text, cause,
                 (uintmax_t)length,
                 fits.data ? "would fit "
                           : "fit no usual layout, so it may have a header; --raw-type "
                             "and --raw-size give another",
                 fits.data ? fits.data : "");
    tb_text_free(&fits);
    return false;
}

/* The options may describe the heights and not this file, so its own length has the last word. */
static bool infer_layout(struct tb_raster *raster, uint64_t length, int named_cell)
{
    const struct tb_raw_options *raw = &raster->request.raw;
    const struct tb_size sizes[] = {raster->request.likely_size, raw->size, {0}};
    for (size_t i = 0; i < TB_COUNT(sizes); i++) {
        if (i + 1 < TB_COUNT(sizes) && sizes[i].width == 0)
            continue;
        int cell = named_cell != TB_UNSET ? named_cell : raw->type;
        if (raster->request.role == TB_ROLE_CONTROL &&
            try_layout(raster, length, TB_CELL_U32, 1, sizes[i]))
            return true;
        if (cell != TB_UNSET &&
            try_layout(raster, length, cell, TB_MAX(raw->channels, 1), sizes[i]))
            return true;
        for (const struct raw_pixel *pixel = usual_pixels;
             pixel < usual_pixels + TB_COUNT(usual_pixels); pixel++)
            if ((named_cell == TB_UNSET || named_cell == (int)pixel->cell) &&
                try_layout(raster, length, pixel->cell, pixel->channels, sizes[i]))
                return true;
    }
    return false;
}

/* How unlike ground some samples are. */
static double roughness(const void *cells, enum tb_cell cell, size_t count, float *samples)
{
    double sum = 0;
    TB_BEST(tb_cells_to_floats, samples, cells, cell, count);
    for (size_t i = 1; i < count; i++) {
        float size = fabsf(samples[i]);
        sum += cell == TB_CELL_F32 ? size != 0 && !(size > 1e-20F && size < 1e20F)
                                   : fabsf(samples[i] - samples[i - 1]);
    }
    return sum;
}

/* Only a warning: the smoother order is not always the right one. */
static bool doubt_byte_order(const struct tb_raster *raster, uint64_t length, struct tb_error *err)
{
    size_t cell = tb_cell_size(raster->cell), count = TB_MIN(length / cell, 1 << 16);
    float *samples = tb_alloc(2 * count, sizeof *samples, err);
    bool ok = samples && tb_input_read(raster, (length / cell - count) / 2 * cell, samples + count,
                                       count * cell, err);
    if (ok) {
        double as_read = roughness(samples + count, raster->cell, count, samples);
        TB_BEST(tb_swap_bytes, samples + count, count, cell);
        if (as_read > 8 * roughness(samples + count, raster->cell, count, samples) &&
            as_read > (double)count / 8)
            tb_warn(
                raster->run, "byte-order",
                "%s: was read as little-endian, but would be far smoother as big-endian; say which "
                "it is with --raw-byte-order",
                raster->path.text);
    }
    free(samples);
    return ok;
}

static void close_raw(struct tb_raster *raster)
{
    free(raster->state);
}

static bool find_layout(struct tb_raster *raster)
{
    const struct tb_raw_options *raw = &raster->request.raw;
    const struct ending *ending = ending_of(tb_raster_plain_name(raster).text);
    int named_cell = ending ? ending->cell : TB_UNSET;
    raster->cell = raw->type != TB_UNSET    ? raw->type
                   : named_cell != TB_UNSET ? named_cell
                                            : TB_CELL_U16;
    return raster->request.role == TB_ROLE_HEIGHTS
               ? try_layout(raster, raster->length, raster->cell, TB_MAX(raw->channels, 1),
                            raw->size)
               : infer_layout(raster, raster->length, named_cell);
}

/* A length that fits outweighs a short signature, but not lines of words. */
static bool take_layout(struct tb_raster *raster, struct tb_error *err)
{
    const struct tb_raw_options *raw = &raster->request.raw;
    const char *path = raster->path.text;
    char head[TB_HEAD_SIZE + 1];
    size_t size;
    if (!tb_input_head(raster, head, &size, err) || !tb_check_not_stand_in(path, head, size, err))
        return false;
    bool fits = find_layout(raster), is_prose = tb_is_prose(head, size);
    bool insists = raw->type != TB_UNSET && raster->request.role == TB_ROLE_HEIGHTS;
    if (fits && (!is_prose || insists))
        return true;
    /* Samples may be all printable, or begin as UTF-16 does. */
    bool may_be_stray =
        tb_is_printable(head, size) ? is_prose || size < 256 : (uint8_t)*head < 0xFE;
    if (may_be_stray && !tb_check_not_stray(path, head, size, err))
        return false;
    struct tb_phrase shape = raw->size.width
                                 ? tb_phrase("%d x %d samples", raw->size.width,
                                             raw->size.height ? raw->size.height : raw->size.width)
                                 : tb_phrase("a square");
    return tb_refuse_raw_layout(
        raster,
        tb_phrase("is truncated, or is not %s of %s", shape.text, tb_cell_names[raster->cell]).text,
        err);
}

static void note_options_used(const struct tb_raster *raster)
{
    static const char *const options[] = {"raw-type", "raw-size", "raw-channels", "raw-rows"};
    for (size_t i = 0; i < TB_COUNT(options); i++)
        tb_run_used(raster->run, options[i]);
    if (raster->cell != TB_CELL_U8)
        tb_run_used(raster->run, "raw-byte-order");
}

bool tb_raw_open(struct tb_raster *raster, struct tb_error *err)
{
    const char *path = raster->path.text;
    const struct tb_raw_options *raw = &raster->request.raw;
    bool heights = raster->request.role == TB_ROLE_HEIGHTS;
    bool is_srtm = tb_ends_with(tb_raster_plain_name(raster).text, ".hgt");
    if (!take_layout(raster, err))
        return false;
    note_options_used(raster);
    struct layout *layout = raster->state = tb_alloc(1, sizeof *layout, err);
    if (!layout)
        return false;
    *layout = (struct layout){raw->byte_order == TB_UNSET ? is_srtm : raw->byte_order == 1,
                              raw->row_order == 1};
    raster->format = "headerless";
    raster->is_picture = true;
    raster->is_rgb = raster->bands == 3 || raster->bands == 4;
    raster->has_alpha = raster->bands == 4;
    raster->has_nodata = is_srtm;
    raster->nodata = INT16_MIN;
    raster->sequential = raster->packed_name && !layout->south_first;
    raster->decode = decode;
    raster->close = close_raw;
    if (raster->request.quiet)
        return true;
    tb_note(raster->run, "raw-layout",
            "%s: has no header, and was read as %d x %d %s%s, %s-endian, %s row first; the --raw "
            "options say otherwise",
            path, raster->width, raster->height, tb_cell_names[raster->cell],
            raster->bands > 1 ? tb_phrase(" x %d", raster->bands).text : "",
            layout->big_endian ? "big" : "little", layout->south_first ? "south" : "north");
    return !heights || is_srtm || raw->byte_order != TB_UNSET ||
           doubt_byte_order(raster, raster->length, err);
}

/* The name of a header beside the file, or an empty one. */
static struct tb_path header_of(const struct tb_raster *raster)
{
    static const char *const headers[] = {"hdr", "HDR", "aux", "rsc"};
    struct tb_path name = tb_raster_plain_name(raster);
    const struct ending *ending = ending_of(name.text);
    for (size_t i = 0; ending && ending->may_have_header && i < 2 * TB_COUNT(headers); i++) {
        struct tb_path header = i % 2 ? tb_path("%s.%s", name.text, headers[i / 2])
                                      : tb_path_with_ending(name.text, headers[i / 2]);
        if (tb_input_has_sidecar(raster, header.text))
            return header;
    }
    return (struct tb_path){""};
}

static bool has_layout_options(const struct tb_raster *raster)
{
    return raster->request.raw.type != TB_UNSET || raster->request.raw.size.width > 0;
}

bool tb_may_be_headerless(const struct tb_raster *raster)
{
    struct tb_path name = tb_raster_plain_name(raster);
    if (ending_of(name.text))
        return !header_of(raster).text[0];
    return has_layout_options(raster) && raster->request.role == TB_ROLE_HEIGHTS &&
           !tb_is_source_name(name.text);
}

/* A header beside the file comes first. So does content, unless the length fits. */
static bool open_raw(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_path header = header_of(raster);
    bool is_srtm = tb_ends_with(tb_raster_plain_name(raster).text, ".hgt");
    if (!header.text[0] && !is_srtm && find_layout(raster))
        return tb_raw_open(raster, err);
    const char *driver = tb_gdal_identify(raster->run, tb_raster_name(raster));
    bool by_header =
        driver && tb_name_index((const char *[]){"EHdr", "ENVI", "GenBin", NULL}, driver) >= 0;
    if (driver && strcmp(driver, "XYZ") != 0 && (!by_header || header.text[0]))
        return tb_gdal_open(raster, NULL, err);
    /* GDAL disowns a file that is far shorter than its header says, and the rest may be a square.
     */
    if (tb_ends_with(header.text, ".hdr") && !has_layout_options(raster))
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: truncated, or %s does not describe it; --raw-type or --raw-size reads "
                       "it without that header",
                       raster->path.text, tb_path_name(header.text));
    return tb_raw_open(raster, err);
}

const struct tb_reader tb_raw_reader = {recognises, open_raw};
