#include "source/mosaic/findings.h"

#include "source/trace.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Metres: past the deepest trench and the highest summit on Earth. */
static const double deepest = -11100, tallest = 9000;
static const struct tb_sighting none = {UINT64_MAX, 0};

void tb_findings_init(struct tb_findings *findings, int width)
{
    *findings = (struct tb_findings){
        .lock = TB_MUTEX_INIT,
        .width = width,
        .top_fill = NAN,
        .z_scale = 1,
        .plausible_low = -FLT_MAX,
        .plausible_high = FLT_MAX,
        .fill = none,
        .implausible = none,
        .suspect = none,
        .lowest = INFINITY,
        .highest = -INFINITY,
        .lowest_ordinary = INFINITY,
    };
}

void tb_findings_set_metres(struct tb_findings *findings, double scale, double offset,
                            float top_fill)
{
    double low = (deepest - offset) / scale, high = (tallest - offset) / scale;
    findings->in_metres = true;
    findings->top_fill = top_fill;
    findings->scale = scale;
    findings->offset = offset;
    findings->plausible_low = (float)TB_CLAMP(TB_MIN(low, high), -FLT_MAX, FLT_MAX);
    findings->plausible_high = (float)TB_CLAMP(TB_MAX(low, high), -FLT_MAX, FLT_MAX);
}

void tb_findings_excuse(struct tb_findings *findings, double z_scale, double z_offset,
                        struct tb_range range, bool other_world)
{
    double reach = other_world ? 3e4 : 0; /* Olympus Mons is 21 km high */
    findings->z_scale = z_scale;
    findings->z_offset = z_offset;
    findings->meant =
        (struct tb_range){true, fmin(fmin(deepest, -reach), range.given ? range.min : 0),
                          fmax(fmax(tallest, reach), range.given ? range.max : 0)};
}

static double final_height(const struct tb_findings *findings, float stored)
{
    return (stored * findings->scale + findings->offset) * findings->z_scale + findings->z_offset;
}

/* Exaggerating real ground makes it no less real, so the file's own height must be odd too. */
static bool is_implausible(const struct tb_findings *findings, float stored)
{
    double height = final_height(findings, stored);
    return (stored < findings->plausible_low || stored > findings->plausible_high) &&
           (height < findings->meant.min || height > findings->meant.max);
}

/* Where values are scaled, as in Terragen, the ends of the type's range are real heights. */
bool tb_findings_is_fill(const struct tb_findings *findings, float value)
{
    static const float usual[] = {-9999, -32767, -32768, -99999, -999999, -9999999};
    if (fabsf(value) > 1e30F)
        return true;
    bool implausible = value < findings->plausible_low || value > findings->plausible_high;
    if (findings->trusts_all || !(implausible || (value == -9999 && findings->scale == 1)))
        return false;
    for (size_t i = 0; i < TB_COUNT(usual); i++)
        if (value == usual[i])
            return true;
    return value == findings->top_fill;
}

/* Values that some sources fill with, and that can also be real ground. */
static bool is_suspect(float value)
{
    return value <= 0 && (value == 0 || value == -1 || value == -99 || value == -500 ||
                          value == -999 || value == -1000);
}

static void keep_lowest(struct tb_sighting *kept, struct tb_sighting other)
{
    if (other.stored < kept->stored || (other.stored == kept->stored && other.at < kept->at))
        *kept = other;
}

static void keep_first(struct tb_sighting *kept, struct tb_sighting other)
{
    if (other.at < kept->at)
        *kept = other;
}

static void look_closely(struct tb_findings *findings, struct tb_rect rect, float *stored)
{
    struct tb_sighting fill = none, implausible = none, suspect = none;
    float ordinary = INFINITY, low = TB_MAX(findings->plausible_low, -9998.0F);
    float high = TB_MIN(findings->plausible_high, 1e30F);
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++, stored++) {
            struct tb_sighting here = {(uint64_t)(rect.y + y) * findings->width + rect.x + x,
                                       *stored};
            bool strays = *stored < low || *stored > high;
            if (is_suspect(*stored)) {
                keep_lowest(&suspect, here);
            } else if (strays && tb_findings_is_fill(findings, *stored)) {
                keep_first(&fill, isinf(*stored) ? none : here);
                *stored = NAN;
            } else if (strays && is_implausible(findings, *stored)) {
                keep_first(&implausible, here);
            } else {
                ordinary = *stored < ordinary ? *stored : ordinary;
            }
        }
    tb_lock(&findings->lock);
    keep_first(&findings->fill, fill);
    keep_first(&findings->implausible, implausible);
    keep_lowest(&findings->suspect, suspect);
    findings->lowest_ordinary = TB_MIN(findings->lowest_ordinary, ordinary);
    tb_unlock(&findings->lock);
}

/* `levels` is in rising order. Returns the new count. */
static int add_level(float *levels, int count, float value)
{
    int low = 0;
    for (int high = count; low < high;) {
        int middle = (low + high) / 2;
        if (levels[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (count > TB_FEW_LEVELS || (low < count && levels[low] == value))
        return count;
    memmove(levels + low + 1, levels + low, (count - low) * sizeof *levels);
    levels[low] = value;
    return count + 1;
}

static struct tb_rect around(struct tb_rect a, struct tb_rect b)
{
    int x = TB_MIN(a.x, b.x), y = TB_MIN(a.y, b.y);
    return (struct tb_rect){x, y, TB_MAX(a.x + a.width, b.x + b.width) - x,
                            TB_MAX(a.y + a.height, b.y + b.height) - y};
}

static void count_levels(struct tb_findings *findings, const float *stored, struct tb_rect rect)
{
    size_t count = tb_area(rect);
    float levels[TB_FEW_LEVELS + 1], recent[64];
    int found = 0;
    for (size_t i = 0; i < TB_COUNT(recent); i++)
        recent[i] = NAN;
    for (size_t i = 0; i < count && found <= TB_FEW_LEVELS; i++) {
        uint32_t bits;
        memcpy(&bits, &stored[i], sizeof bits);
        float *seen = &recent[bits * 0x9E3779B1U >> 26];
        if (*seen != stored[i] && !isnan(stored[i]))
            found = add_level(levels, found, *seen = stored[i]);
    }
    tb_lock(&findings->lock);
    for (int i = 0; i < found; i++)
        findings->level_count = add_level(findings->levels, findings->level_count, levels[i]);
    findings->counted = tb_area(findings->counted) > 0 ? around(findings->counted, rect) : rect;
    tb_unlock(&findings->lock);
}

void tb_findings_add_range(struct tb_findings *findings, float lowest, float highest)
{
    tb_lock(&findings->lock);
    findings->lowest = TB_MIN(findings->lowest, lowest);
    findings->highest = TB_MAX(findings->highest, highest);
    if (!is_suspect(lowest))
        findings->lowest_ordinary = TB_MIN(findings->lowest_ordinary, lowest);
    tb_unlock(&findings->lock);
}

void tb_findings_inspect(struct tb_findings *findings, int source, struct tb_rect rect,
                         float *stored)
{
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, stored, tb_area(rect));
    bool strays = survey.lowest < TB_MAX(findings->plausible_low, -9998.0F) ||
                  survey.highest > TB_MIN(findings->plausible_high, 1e30F);
    bool floor_is_suspect = findings->in_metres && is_suspect(survey.lowest);
    if (strays || floor_is_suspect) {
        look_closely(findings, rect, stored);
        tb_trace_spoil();
    }
    if (strays)
        TB_BEST(tb_survey_floats, &survey, stored, tb_area(rect));
    if (findings->level_count <= TB_FEW_LEVELS)
        count_levels(findings, stored, rect);
    tb_findings_add_range(findings, survey.lowest, survey.highest);
    tb_trace_range(source, rect, survey.lowest, survey.highest);
}

double tb_findings_level_gap(const struct tb_findings *findings)
{
    int count = findings->level_count;
    if (count < 2 || count > TB_FEW_LEVELS)
        return 0;
    double gap = INFINITY;
    for (int i = 1; i < count; i++)
        gap = TB_MIN(gap, (double)findings->levels[i] - findings->levels[i - 1]);
    return gap;
}

static struct tb_phrase where(const struct tb_findings *findings, struct tb_sighting sighting)
{
    return tb_phrase("first at column %d, row %d", (int)(sighting.at % findings->width),
                     (int)(sighting.at / findings->width));
}

/* With the values that it has already, which it must keep. */
static struct tb_phrase nodata_option(const struct tb_findings *findings, float value)
{
    return tb_phrase("--nodata %s%s%.9g", findings->declared ? findings->declared : "",
                     findings->declared ? "," : "", value + 0.0);
}

void tb_findings_warn(const struct tb_findings *findings, const struct tb_raster *raster,
                      bool of_terraces)
{
    struct tb_run *run = raster->run;
    const char *path = raster->path.text;
    float fill = findings->fill.stored, odd = findings->implausible.stored;
    if (findings->fill.at != none.at && !findings->trusts_all && !findings->confirms_fill)
        tb_warn(run, "undeclared-nodata",
                "%s: %.9g, %s, is a fill value that the file does not declare, and was taken for a "
                "void; confirm that with %s%s",
                path, fill, where(findings, findings->fill).text,
                nodata_option(findings, fill).text,
                fabsf(fill) > 1e30F ? "" : ", or keep it with --nodata none");
    if (findings->implausible.at != none.at)
        tb_warn(run, "implausible-heights",
                "%s: %.9g m, %s, is no height on Earth; give --units if the values are not metres, "
                "%s if it marks a void, --z-offset if they count from another level, or a "
                "--height-range that holds it if it is meant",
                path, final_height(findings, odd), where(findings, findings->implausible).text,
                nodata_option(findings, odd).text);
    /* A coast comes down to the sea. A collar of fill leaves a gap that no ground is in. */
    float suspect = findings->suspect.stored, gap = findings->lowest_ordinary - suspect;
    if (findings->suspect.at != none.at && !findings->trusts_all && findings->lowest == suspect &&
        findings->offset == 0 && isfinite(gap) && gap * findings->scale > 100 &&
        findings->level_count > 16 && gap > (findings->highest - suspect) / 16)
        tb_warn(
            run, "suspect-fill",
            "%s: has the value %g, %s, while all its other ground is above %.0f m; if %g marks a "
            "void, give %s, and if it is ground, --nodata none",
            path, suspect + 0.0, where(findings, findings->suspect).text,
            floor(findings->lowest_ordinary * findings->scale), suspect + 0.0,
            nodata_option(findings, suspect).text);
    if (findings->expects_relief && findings->lowest > -0.1F && findings->highest < 1.1F &&
        findings->highest > findings->lowest && findings->scale == 1)
        tb_warn(run, "flat-heights",
                "%s: its values lie from 0 to 1, and were taken for metres; if they are shares of "
                "a range, give --z-scale and --z-offset",
                path);
    /* A handful of samples cannot have many levels. */
    int levels = findings->level_count;
    bool coarse =
        raster->cell == TB_CELL_U8 || tb_area(findings->counted) > (size_t)4 * TB_FEW_LEVELS;
    if (of_terraces && coarse && levels > 1 && levels <= TB_FEW_LEVELS)
        tb_warn(run, "terracing",
                "%s: has only %d height levels, so slopes will show steps; use a finer source, or "
                "--smooth-steps",
                path, levels);
}
