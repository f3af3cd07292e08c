/* Which of a mask file's channels are layers: not an alpha that is opaque all over, and only one
 * of three that are equal. And whether its values fit the range of its type. */
#include "source/paint/masks.h"

#include "graph/work.h"

#include <math.h>
#include <stdlib.h>

enum { STUDY_WIDTH = 1024, STUDY_ROWS = 32 };

static bool study_rect(struct tb_mask *mask, struct tb_rect rect, float *planes,
                       struct tb_error *err)
{
    struct tb_raster *raster = mask->overlay.raster;
    struct tb_mask_traits *traits = &mask->traits;
    size_t count = tb_area(rect);
    for (int band = 0; band < raster->bands; band++) {
        float *plane = band == 0 ? planes : planes + count;
        if (!tb_raster_read_floats(raster, rect, band, plane, err))
            return false;
        struct tb_survey survey;
        TB_BEST(tb_survey_floats, &survey, plane, count);
        if (band == mask->alpha_band) {
            traits->opaque &= survey.lowest >= raster->full_scale;
            traits->clear &= survey.highest <= 0;
            continue;
        }
        traits->black &= survey.highest <= 0;
        for (size_t i = 0; band > 0 && traits->grey && i < count; i++)
            traits->grey = !(plane[i] < planes[i] || plane[i] > planes[i]);
    }
    return true;
}

bool tb_mask_study(struct tb_mask *mask, bool thoroughly, struct tb_error *err)
{
    const struct tb_raster *raster = mask->overlay.raster;
    struct tb_mask_traits *traits = &mask->traits;
    bool coloured = raster->bands == 3 || (raster->bands == 4 && mask->alpha_band >= 0);
    *traits = (struct tb_mask_traits){mask->alpha_band >= 0, coloured, true, true};
    struct tb_rect whole = {0, 0, raster->width, raster->height};
    float *planes = tb_alloc_floats(2 * STUDY_WIDTH * STUDY_ROWS, err);
    bool ok = planes != NULL;
    int y = 0;
    /* Black rows say nothing: they are grey, and any alpha is in order over them. */
    for (; ok && y < whole.height && (traits->opaque || traits->grey) &&
           (thoroughly || traits->black);
         y += STUDY_ROWS)
        for (int x = 0; ok && x < whole.width && (traits->opaque || traits->grey); x += STUDY_WIDTH)
            ok = study_rect(mask,
                            tb_rect_meet(whole, (struct tb_rect){x, y, STUDY_WIDTH, STUDY_ROWS}),
                            planes, err);
    free(planes);
    mask->guessed = y < whole.height && (traits->opaque || traits->grey);
    return ok;
}

bool tb_mask_tests_band(const struct tb_mask *mask, int band)
{
    return mask->guessed && (band == mask->alpha_band ? mask->traits.opaque : mask->traits.grey);
}

int tb_mask_layer_bands(const struct tb_mask *mask, int alpha, int *bands)
{
    const struct tb_raster *raster = mask->overlay.raster;
    const struct tb_mask_traits *traits = &mask->traits;
    bool has_alpha = mask->alpha_band >= 0;
    bool keeps_alpha =
        has_alpha && !mask->overlay.alpha_is_cover &&
        (alpha == TB_ALPHA_AUTO ? !traits->opaque || traits->black : alpha == TB_ALPHA_LAYER);
    /* A splat map whose first three layers happen to be absent still has all four. */
    bool is_empty_splat = traits->black && (keeps_alpha || !raster->is_rgb);
    int count = traits->grey && !is_empty_splat ? 1 : raster->bands - has_alpha;
    for (int i = 0; i < count; i++)
        bands[i] = i;
    if (keeps_alpha)
        bands[count++] = mask->alpha_band;
    return count;
}

/* The most that a mask of 0 and 1 holds, or one of bytes in a wider type. */
static double faint_limit(const struct tb_raster *raster)
{
    return raster->full_scale >= INT16_MAX ? UINT8_MAX : raster->full_scale >= UINT8_MAX;
}

/* Where masks end that are in per cent or per mille, or have fewer bits than their type. */
static const double usual_ends[] = {1, 100, 255, 1000, 1023, 4095, 10000, UINT16_MAX};

static double usual_end_from(double highest)
{
    for (size_t i = 0; i < TB_COUNT(usual_ends); i++)
        if (highest <= usual_ends[i])
            return usual_ends[i];
    return highest;
}

/* Softly painted masks end anywhere, so between the extremes only an exact usual end counts. */
static bool suggests_shorter_range(const struct tb_raster *raster, double highest)
{
    return highest > 0 && (highest <= faint_limit(raster) || (highest < raster->full_scale / 2 &&
                                                              highest == usual_end_from(highest)));
}

enum { TOO_BRIGHT = 1, TOO_FAINT = 2 };

static bool watch(struct tb_work *work)
{
    const struct tb_raster *raster = work->node->state;
    if (!tb_read_input(work, 0, work->area, 0, work->out))
        return false;
    if (!*(const bool *)work->params)
        return true;
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, work->out, work->count);
    uint64_t doubts = survey.highest > 2 * raster->full_scale          ? TOO_BRIGHT
                      : suggests_shorter_range(raster, survey.highest) ? TOO_FAINT
                                                                       : 0;
    if (doubts)
        tb_report(work, &doubts);
    return true;
}

struct tb_node *tb_mask_watch_range(const struct tb_raster *mask, struct tb_node *values,
                                    bool matters, struct tb_error *err)
{
    static const struct tb_op op = {"how the masks combine", .fill = watch,
                                    .fact_size = sizeof(uint64_t), .merge = tb_merge_flags};
    return tb_with_state(
        tb_node_new(&op, tb_shape_of(values), TB_INPUTS(values), TB_PARAMS(matters), err), mask);
}

/* Of the whole file, unless a value passes `enough` first. */
static bool survey_file(struct tb_raster *raster, int bands, double enough, struct tb_survey *all,
                        struct tb_error *err)
{
    struct tb_rect whole = {0, 0, raster->width, raster->height};
    float *values = tb_alloc_floats(STUDY_WIDTH * STUDY_ROWS, err);
    bool ok = values != NULL;
    *all = (struct tb_survey){INFINITY, -INFINITY, 0};
    tb_blocks_stream(raster->blocks, 0);
    for (int y = 0; ok && all->highest <= enough && y < whole.height; y += STUDY_ROWS)
        for (int x = 0; ok && x < whole.width; x += STUDY_WIDTH)
            for (int band = 0; ok && band < bands; band++) {
                struct tb_rect rect =
                    tb_rect_meet(whole, (struct tb_rect){x, y, STUDY_WIDTH, STUDY_ROWS});
                struct tb_survey part;
                if (!(ok = tb_raster_read_floats(raster, rect, band, values, err)))
                    break;
                if (raster->has_nodata && raster->nodata != 0 &&
                    raster->nodata != raster->full_scale)
                    TB_BEST(tb_mark_voids, values, tb_area(rect), (float)raster->nodata);
                TB_BEST(tb_survey_floats, &part, values, tb_area(rect));
                all->lowest = TB_MIN(all->lowest, part.lowest);
                all->highest = TB_MAX(all->highest, part.highest);
            }
    free(values);
    return ok;
}

bool tb_mask_warn_of_range(struct tb_raster *mask, int bands, uint64_t doubts, bool is_layer,
                           struct tb_error *err)
{
    double full = mask->full_scale;
    struct tb_survey all;
    if (!doubts)
        return true;
    if (!survey_file(mask, bands, doubts & TOO_BRIGHT ? INFINITY : full / 2, &all, err))
        return false;
    bool is_wash = all.lowest == all.highest && all.highest > faint_limit(mask);
    if (!(doubts & TOO_BRIGHT) && (is_wash || !suggests_shorter_range(mask, all.highest)))
        return true;
    double top = usual_end_from(all.highest), end = top / full;
    /* A little under, so that rounding leaves the top value full. */
    struct tb_phrase remedy =
        is_layer ? tb_phrase("give --mask-levels LAYER=0:%.6g or, to keep it as it is, LAYER=0:1",
                             end < 1 ? end * 0.99999 : end)
                 : tb_phrase("stretch it, as `gdal_translate -ot Byte -scale 0 %g` does", top);
    tb_warn(mask->run, "mask-range",
            "%s: its highest value is %g, where a full mask is %g; if %g is full, %s",
            mask->path.text, all.highest, full, top, remedy.text);
    return true;
}
