#include "export/common/fit.h"

#include <math.h>

/* Resampling goes up to the next legal size, unless the one below loses hardly anything: 1024
 * becomes Unreal's 1009. */
static const double least_kept = 0.98;
static const double slack = 1e-6; /* of a sample, for rounding */

static struct tb_fit_axis whole_axis(int samples, double spacing)
{
    return (struct tb_fit_axis){1, samples, samples, 0, 1, spacing};
}

struct tb_fit tb_fit_none(const struct tb_terrain *terrain)
{
    return (struct tb_fit){TB_FIT_PAD, whole_axis(terrain->width, terrain->spacing),
                           whole_axis(terrain->height, terrain->spacing)};
}

int tb_abutting_tile(int side, int largest)
{
    int tile = TB_MIN(side, largest);
    while (side % tile != 0)
        tile--;
    return tile;
}

static int size_of(const struct tb_fit_rule *rule, int pieces)
{
    return pieces * rule->unit + rule->shared;
}

static bool divides(const struct tb_fit_rule *rule, int pieces)
{
    int size = size_of(rule, pieces), tile = rule->abutting_tile;
    return tile == 0 || size <= tile || tb_abutting_tile(size, tile) > tile / 4;
}

static int pieces_for(const struct tb_fit_rule *rule, enum tb_fit_mode mode, int samples)
{
    int length = samples - rule->shared, below = length / rule->unit;
    bool down = mode == TB_FIT_CROP ||
                (mode == TB_FIT_RESAMPLE && below * rule->unit >= least_kept * length);
    int pieces = TB_MAX(down ? below : tb_ceil_div(length, rule->unit), 1);
    while (mode == TB_FIT_CROP && pieces > 1 && !divides(rule, pieces))
        pieces--;
    while (pieces <= rule->most_pieces && !divides(rule, pieces))
        pieces++;
    return pieces;
}

static bool take_side(const struct tb_fit_rule *rule, int side, int *pieces, struct tb_error *err)
{
    *pieces = TB_MAX((side - rule->shared) / rule->unit, 1);
    if (size_of(rule, *pieces) != side)
        return tb_fail(err, TB_USAGE, "--fit-size: %s takes no side of %d samples; try %d or %d",
                       rule->target, side, size_of(rule, *pieces), size_of(rule, *pieces + 1));
    if (*pieces > rule->most_pieces)
        return tb_fail(err, TB_USAGE, "--fit-size: %s takes at most %d samples a side",
                       rule->target, size_of(rule, rule->most_pieces));
    return divides(rule, *pieces) ||
           tb_fail(err, TB_USAGE, "--fit-size: %d samples make no equal tiles of about %d; try %d",
                   side, rule->abutting_tile, size_of(rule, pieces_for(rule, TB_FIT_PAD, side)));
}

/* Chooses the pieces for the longer side and then the shorter, which follows it in proportion. */
static bool choose_pieces(struct tb_fit *fit, const struct tb_fit_rule *rule,
                          const struct tb_export_options *options, struct tb_error *err)
{
    struct tb_size wanted = options->fit_size;
    if (wanted.height)
        return take_side(rule, wanted.width, &fit->x.pieces, err) &&
               take_side(rule, wanted.height, &fit->y.pieces, err);
    struct tb_fit_axis *longer = fit->x.size >= fit->y.size ? &fit->x : &fit->y;
    struct tb_fit_axis *shorter = longer == &fit->x ? &fit->y : &fit->x;
    longer->pieces = pieces_for(rule, fit->mode, longer->size);
    bool capped = longer->pieces > rule->most_pieces &&
                  (options->fit == TB_FIT_RESAMPLE || options->fit == TB_FIT_CROP);
    if (capped)
        for (longer->pieces = rule->most_pieces; !divides(rule, longer->pieces);)
            longer->pieces--;
    if (wanted.width && !take_side(rule, wanted.width, &longer->pieces, err))
        return false;

    int samples = shorter->size;
    enum tb_fit_mode mode = fit->mode;
    if (mode == TB_FIT_RESAMPLE && (rule->square_cells || capped || wanted.width)) {
        double scale = (size_of(rule, longer->pieces) - 1.0) / TB_MAX(longer->size - 1, 1);
        samples = (int)floor((samples - 1) * scale + slack) + 1;
        mode = rule->square_cells ? TB_FIT_PAD : mode;
    }
    shorter->pieces = TB_MIN(pieces_for(rule, mode, samples), longer->pieces);
    return true;
}

static void lay_axis(struct tb_fit_axis *axis, enum tb_fit_mode mode, double step)
{
    int samples = axis->ground;
    axis->step = mode == TB_FIT_RESAMPLE && step > 0 ? step : 1;
    axis->first = mode == TB_FIT_CROP ? TB_MAX(samples - axis->size, 0) / 2 : 0;
    axis->ground = (int)TB_MIN(floor((samples - 1) / axis->step + slack) + 1, axis->size);
    axis->spacing *= axis->step;
}

bool tb_fit_plan(struct tb_fit *fit, const struct tb_folder *folder, const struct tb_fit_rule *rule,
                 const struct tb_export_options *options, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    *fit = tb_fit_none(terrain);
    fit->mode = options->fit != TB_UNSET  ? (enum tb_fit_mode)options->fit
                : options->fit_size.width ? TB_FIT_RESAMPLE
                                          : rule->usual;
    if (!choose_pieces(fit, rule, options, err))
        return false;
    if (TB_MAX(fit->x.pieces, fit->y.pieces) > rule->most_pieces)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: %d x %d samples is more than %s takes, %d a side; give --fit resample "
                       "or --fit crop",
                       folder->files.folder.text, terrain->width, terrain->height, rule->target,
                       size_of(rule, rule->most_pieces));
    fit->x.size = size_of(rule, fit->x.pieces);
    fit->y.size = size_of(rule, fit->y.pieces);
    if (fit->mode == TB_FIT_PAD && (fit->x.size < terrain->width || fit->y.size < terrain->height))
        return tb_fail(err, TB_USAGE,
                       "--fit pad cannot make %d x %d samples into %d x %d; give a larger "
                       "--fit-size, or another --fit",
                       terrain->width, terrain->height, fit->x.size, fit->y.size);
    double across = (terrain->width - 1.0) / (fit->x.size - 1);
    double down = (terrain->height - 1.0) / (fit->y.size - 1);
    lay_axis(&fit->x, fit->mode, rule->square_cells ? TB_MAX(across, down) : across);
    lay_axis(&fit->y, fit->mode, rule->square_cells ? TB_MAX(across, down) : down);
    return true;
}

struct tb_fit_axis tb_fit_respace(struct tb_fit_axis axis, int size)
{
    double ratio = (axis.size - 1.0) / (size - 1);
    axis.ground = (int)floor((axis.ground - 1) / ratio + slack) + 1;
    axis.size = size;
    axis.step *= ratio;
    axis.spacing *= ratio;
    return axis;
}

bool tb_fit_pads(const struct tb_fit *fit)
{
    return fit->x.ground < fit->x.size || fit->y.ground < fit->y.size;
}

bool tb_fit_resamples(const struct tb_fit *fit)
{
    return fit->x.step != 1 || fit->y.step != 1;
}

void tb_fit_report(struct tb_export_job *job, const struct tb_fit *fit, const char *target)
{
    static const char *const names[] = {"resample", "pad", "crop"};
    static const char *const done[] = {"resampled", "padded", "cropped about the middle"};
    static const char *const others[] = {"pad or crop keeps the samples as they are",
                                         "crop or resample leaves no padding",
                                         "pad or resample keeps all the ground"};
    const struct tb_terrain *terrain = &job->folder->terrain;
    bool changed = fit->x.size != terrain->width || fit->y.size != terrain->height;
    json_object_update_new(job->settings,
                           json_pack("{ss s[ii] s[ii] s[ff]}", "fit",
                                     changed ? names[fit->mode] : "none", "size", fit->x.size,
                                     fit->y.size,                                   //
                                     "unpadded_size", fit->x.ground, fit->y.ground, //
                                     "spacing", fit->x.spacing, fit->y.spacing));
    struct tb_phrase how =
        fit->mode == TB_FIT_CROP && tb_fit_pads(fit)
            ? tb_phrase("%s to %d x %d, and padded", done[fit->mode], fit->x.ground, fit->y.ground)
            : tb_phrase("%s", done[fit->mode]);
    if (changed)
        tb_run_used(job->run, "fit");
    if (changed)
        tb_note(job->run, "fitted", "%s: %d x %d samples %s to %d x %d%s; --fit %s", target,
                terrain->width, terrain->height, how.text, fit->x.size, fit->y.size,
                tb_fit_pads(fit) ? ", with holes" : "", others[fit->mode]);
}
