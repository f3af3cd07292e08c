/* Which of a mask file's channels are layers: not an alpha that is opaque all over, and only one
 * of three that are equal. And whether its values fit the range of its type. */
#include "source/masks.h"

#include "source/trace.h"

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
    bool coloured = raster->bands == 3 || raster->bands == 4;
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

int tb_mask_layer_bands(const struct tb_mask *mask, int alpha, int *bands)
{
    const struct tb_raster *raster = mask->overlay.raster;
    const struct tb_mask_traits *traits = &mask->traits;
    bool has_alpha = mask->alpha_band >= 0;
    bool keeps_alpha = has_alpha && (alpha == TB_ALPHA_AUTO ? !traits->opaque || traits->black
                                                            : alpha == TB_ALPHA_LAYER);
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

void tb_mask_watch_range(struct tb_mask *mask, const float *values, size_t count)
{
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, values, count);
    if (survey.highest > 2 * mask->overlay.raster->full_scale)
        mask->too_bright = true;
    else if (survey.highest > 0 && survey.highest <= faint_limit(mask->overlay.raster))
        mask->maybe_faint = true;
    else
        return;
    tb_trace_spoil();
}

bool tb_mask_warn_of_range(struct tb_mask *mask, struct tb_error *err)
{
    struct tb_raster *raster = mask->overlay.raster;
    double limit = faint_limit(raster);
    bool shows = true;
    raster->bands_streamed = 0;
    if (mask->maybe_faint && !tb_raster_holds(raster, raster->bands - mask->traits.opaque,
                                              limit + 1, INFINITY, &shows, err))
        return false;
    if (mask->too_bright)
        tb_warn(raster->run, "mask-range",
                "%s: has values far above %g, which is a full mask; give its range as a multiple "
                "of that, as in --mask-levels LAYER=0:255",
                raster->path.text, raster->full_scale);
    else if (!shows)
        tb_warn(raster->run, "mask-range",
                "%s: has no value above %g where a full mask is %g, so it hardly shows; stretch it "
                "with --mask-levels LAYER=0:%.4g",
                raster->path.text, limit, raster->full_scale, limit / raster->full_scale * 0.999);
    return true;
}
