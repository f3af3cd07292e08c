#include "source/mosaic/piece.h"

#include "graph/work.h"
#include "source/read/alpha.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const tb_encoding_names[] = {"terrain-rgb", "terrarium", NULL};

/* Both encodings are a 24-bit number, scaled. A float holds it exactly. */
static bool join_channels(struct tb_work *work, const struct tb_piece *piece, float *channel)
{
    float *stored = work->out;
    for (int band = 1; band < 3 + piece->raster->has_alpha; band++) {
        if (!tb_read_floats(work, 0, work->area, band, channel))
            return false;
        for (size_t i = 0; i < work->count; i++)
            stored[i] = band < 3 ? stored[i] * 256 + channel[i] : channel[i] > 0 ? stored[i] : NAN;
    }
    return true;
}

static bool check_grey(struct tb_work *work, const struct tb_piece *piece, float *channel)
{
    /* Lossy files leave grey a little tinted, and some programs write red alone. */
    const float *red = work->out, tint = (float)(piece->raster->full_scale * 3 / 255);
    for (int band = 1; band < 3; band++) {
        if (!tb_read_floats(work, 0, work->area, band, channel))
            return false;
        for (size_t i = 0; i < work->count; i++)
            if (channel[i] != 0 && fabsf(channel[i] - red[i]) > tint)
                return tb_fail(work->err, TB_BAD_INPUT,
                               "%s: is in colour, not grey; give --encoding terrain-rgb or "
                               "terrarium if it is a web tile, or choose a channel with --band",
                               piece->raster->path.text);
    }
    return true;
}

static bool heed_other_bands(struct tb_work *work, const struct tb_piece *piece)
{
    float *stored = work->out, *channel = tb_borrow(work, work->count, sizeof *channel);
    if (!channel || (piece->must_be_grey && !check_grey(work, piece, channel)) ||
        (piece->encoding != TB_UNSET && !join_channels(work, piece, channel)) ||
        (piece->alpha_marks_voids &&
         !tb_read_floats(work, 0, work->area, piece->raster->bands - 1, channel)))
        return false;
    for (size_t i = 0; piece->alpha_marks_voids && i < work->count; i++)
        stored[i] = channel[i] > 0 ? stored[i] : NAN;
    return true;
}

static bool fill_stored(struct tb_work *work)
{
    const struct tb_piece *piece = work->node->state;
    if (!tb_read_floats(work, 0, work->area, piece->band, work->out) ||
        (piece->raster->bands > 1 && !heed_other_bands(work, piece)))
        return false;
    for (size_t i = 0; i < TB_COUNT(piece->nodata); i++)
        if (!isnan(piece->nodata[i]))
            TB_BEST(tb_mark_voids, work->out, work->count, piece->nodata[i]);
    struct tb_source_census census;
    tb_findings_inspect(&piece->findings, work->area, work->out, &census);
    tb_report(work, &census);
    return true;
}

static bool open_stored(struct tb_piece *piece, struct tb_error *err)
{
    static const struct tb_op op = {"how stored values become heights", .fill = fill_stored,
                                    .fact_size = sizeof(struct tb_source_census),
                                    .merge = tb_merge_source_censuses};
    const int choices[] = {piece->band, piece->encoding, piece->must_be_grey,
                           piece->alpha_marks_voids};
    struct tb_node *cells = tb_raster_node(piece->raster, err);
    struct tb_shape shape = tb_shape_like(cells, 1, TB_CELL_F32);
    struct tb_node *node = tb_node_new(&op, shape, TB_INPUTS(cells), TB_PARAMS(choices), err);
    tb_depend_on(tb_with_state(node, piece), piece->nodata, sizeof piece->nodata);
    return (piece->stored = tb_limit(node, tb_bounds(shape), TB_VOID_BEYOND));
}

/* Once the scale is settled, which may take a look at the stored values. */
static bool open_metres(struct tb_piece *piece, struct tb_error *err)
{
    piece->metres = tb_share(tb_depend_on_findings(piece->stored, &piece->findings));
    if (piece->scale != 1 || piece->offset != 0)
        piece->metres = tb_limit(tb_rescale(piece->metres, piece->scale, piece->offset, NAN, err),
                                 piece->stored->reach, TB_VOID_BEYOND);
    return piece->metres;
}

bool tb_piece_scan(struct tb_piece *piece, bool (*enough)(const struct tb_source_census *census),
                   struct tb_error *err)
{
    struct tb_rect whole = piece->stored->reach;
    int rows = TB_MIN(piece->raster->block_height, TB_TILE);
    float *stored = tb_alloc_floats(TB_TILE_SAMPLES, err);
    bool ok = stored != NULL, done = false;
    for (int y = 0; ok && !done && y < whole.height; y += rows)
        for (int x = 0; ok && !done && x < whole.width; x += TB_TILE) {
            ok = tb_read(piece->stored, tb_rect_meet(whole, (struct tb_rect){x, y, TB_TILE, rows}),
                         0, stored, err);
            done = ok && enough(tb_piece_census(piece));
        }
    free(stored);
    return ok;
}

static bool has_many_levels(const struct tb_source_census *census)
{
    return census->level_count > TB_FEW_LEVELS;
}

bool tb_piece_step(struct tb_piece *piece, double *step, struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    bool whole = raster->cell != TB_CELL_F32;
    if (raster->cell != TB_CELL_U8 && !tb_piece_scan(piece, has_many_levels, err))
        return false;
    /* Bytes that were widened to 16 bits step by 257. A wider gap is a cliff. */
    double gap = raster->cell == TB_CELL_U8 ? 0 : tb_level_gap(tb_piece_census(piece));
    *step = fabs(piece->scale) * (whole ? TB_CLAMP(gap, 1, 257) : gap);
    return true;
}

static bool choose_band(struct tb_piece *piece, const struct tb_dem_options *options, bool quiet,
                        struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    const char *path = raster->path.text;
    piece->encoding = options->encoding;
    if (piece->encoding != TB_UNSET)
        return (raster->cell == TB_CELL_U8 && raster->bands >= 3 + raster->has_alpha &&
                raster->bands <= 4) ||
               tb_fail(err, TB_BAD_INPUT,
                       "%s: is not 8-bit RGB, so it cannot be %s; drop --encoding", path,
                       tb_encoding_names[piece->encoding]);
    if (options->band != TB_UNSET) {
        piece->band = options->band - 1;
        return options->band <= raster->bands ||
               tb_fail(err, TB_USAGE, "%s: has no band %d; --band can be 1 to %d", path,
                       options->band, raster->bands);
    }
    piece->must_be_grey = raster->is_rgb && raster->cell != TB_CELL_F32;
    if (!quiet && !piece->must_be_grey && raster->bands - raster->has_alpha > 1)
        tb_note(raster->run, "first-band", "%s: took the first of %d bands; --band chooses another",
                path, raster->bands);
    return true;
}

static bool choose_alpha(struct tb_piece *piece, const struct tb_dem_options *options,
                         struct tb_error *err)
{
    const struct tb_raster *raster = piece->raster;
    /* Where a colour channel is chosen, each holds a map of its own, and so does alpha. */
    bool packed = raster->is_picture && raster->is_rgb && options->band != TB_UNSET;
    if (piece->encoding != TB_UNSET || packed || piece->findings.trusts_all)
        return true;
    return tb_alpha_is_cover(piece->raster, piece->band, &piece->alpha_marks_voids, err);
}

static bool choose_nodata(struct tb_piece *piece, const struct tb_dem_options *options,
                          struct tb_error *err)
{
    const char *text = options->nodata;
    for (size_t i = 0; i < TB_COUNT(piece->nodata); i++)
        piece->nodata[i] = NAN;
    piece->findings.trusts_all = text && strcasecmp(text, "none") == 0;
    /* An encoded height is void where red, green and blue all are. */
    double channels = options->encoding == TB_UNSET ? 1 : 0x010101, values[TB_MOST_NODATA];
    if (piece->raster->has_nodata && !piece->findings.trusts_all)
        piece->nodata[0] = (float)(piece->raster->nodata * channels);
    if (!text || piece->findings.trusts_all || strcasecmp(text, "nan") == 0)
        return true;
    int count = 1;
    while (count <= TB_MOST_NODATA && !tb_parse_numbers(text, ",", count, values))
        count++;
    /* "-9,999" and "-3,4e38" are one number each, as some people write them. */
    bool is_one = count == 2 && values[0] < 0 && isdigit((unsigned char)strchr(text, ',')[1]) &&
                  values[0] > -100 && values[1] > 0;
    if (count > TB_MOST_NODATA || is_one)
        return tb_fail(err, TB_USAGE,
                       "--nodata: \"%s\" is not a number, a list such as 0,-9999, or none", text);
    for (int i = 0; i < count; i++)
        piece->nodata[1 + i] = (float)TB_CLAMP(values[i], -FLT_MAX, FLT_MAX);
    piece->findings.declared = text;
    return true;
}

bool tb_piece_open(struct tb_piece *piece, struct tb_raster *raster,
                   const struct tb_dem_options *options, bool quiet, struct tb_error *err)
{
    *piece = (struct tb_piece){.raster = raster, .void_height = NAN};
    tb_findings_init(&piece->findings, raster->width);
    if (!choose_nodata(piece, options, err) || !choose_band(piece, options, quiet, err) ||
        !choose_alpha(piece, options, err) || !tb_piece_place(piece, options, quiet, err) ||
        !open_stored(piece, err) || !tb_piece_scale(piece, options, quiet, err))
        return false;
    for (size_t i = 1; i < TB_COUNT(piece->nodata); i++)
        piece->findings.confirms_fill |= tb_findings_is_fill(&piece->findings, piece->nodata[i]);
    return open_metres(piece, err);
}

void tb_piece_close(struct tb_piece *piece)
{
    struct tb_error ignored;
    tb_node_close(piece->metres);
    tb_node_close(piece->stored);
    if (piece->mended)
        tb_remove_file(piece->mended->path.text, &ignored);
    tb_raster_close(piece->mended);
    free(piece->own_crs);
}
