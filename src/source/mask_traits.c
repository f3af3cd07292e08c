/* Which of a mask file's channels are layers: not an alpha that is opaque all over, and only one
 * of three that are equal. */
#include "source/masks.h"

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
