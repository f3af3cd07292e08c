#include "source/mosaic/findings.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Metres: past the deepest trench and the highest summit on Earth. */
static const double deepest = -11100, tallest = 9000;
static const struct tb_sighting none = {UINT64_MAX, 0};

void tb_findings_init(struct tb_findings *findings, int width)
{
    *findings = (struct tb_findings){
        .width = width,
        .top_fill = NAN,
        .z_scale = 1,
        .plausible_low = -FLT_MAX,
        .plausible_high = FLT_MAX,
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

static void look_closely(const struct tb_findings *findings, struct tb_rect rect, float *stored,
                         struct tb_source_census *census)
{
    float low = TB_MAX(findings->plausible_low, -9998.0F);
    float high = TB_MIN(findings->plausible_high, 1e30F);
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++, stored++) {
            struct tb_sighting here = {(uint64_t)(rect.y + y) * findings->width + rect.x + x,
                                       *stored};
            bool strays = *stored < low || *stored > high;
            if (is_suspect(*stored)) {
                keep_lowest(&census->suspect, here);
            } else if (strays && tb_findings_is_fill(findings, *stored)) {
                keep_first(&census->fill, isinf(*stored) ? none : here);
                *stored = NAN;
            } else if (strays && is_implausible(findings, *stored)) {
                keep_first(&census->implausible, here);
            } else if (*stored < census->lowest_ordinary) {
                census->lowest_ordinary = *stored;
            }
        }
}

static void add_level(struct tb_source_census *census, float value)
{
    float *levels = census->levels;
    int low = 0, count = census->level_count;
    if (count > TB_FEW_LEVELS)
        return;
    for (int high = count; low < high;) {
        int middle = (low + high) / 2;
        if (levels[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && levels[low] == value)
        return;
    if (census->level_count++ == TB_FEW_LEVELS) {
        memset(levels, 0, sizeof census->levels); /* zeros at its end take no room in a memo */
        return;
    }
    memmove(levels + low + 1, levels + low, (count - low) * sizeof *levels);
    levels[low] = value;
}

/* Two slots for each hash, so that two common levels seldom drive each other out. */
static void count_levels(struct tb_source_census *census, const float *stored, size_t count)
{
    enum { HASH_BITS = 10 };
    uint32_t seen[1 << HASH_BITS][2], bits;
    memset(seen, 0xFF, sizeof seen); /* a NaN */
    for (size_t i = 0; i < count; i++) {
        memcpy(&bits, &stored[i], sizeof bits);
        uint32_t *slots = seen[bits * 0x9E3779B1U >> (32 - HASH_BITS)];
        if ((slots[0] == bits) | (slots[1] == bits))
            continue;
        slots[1] = slots[0];
        slots[0] = bits;
        if (!isnan(stored[i]))
            add_level(census, stored[i]);
        if (census->level_count > TB_FEW_LEVELS)
            return;
    }
}

void tb_merge_source_censuses(void *census, const void *part)
{
    struct tb_source_census *all = census;
    const struct tb_source_census *more = part;
    if (tb_area(all->counted) == 0) {
        *all = *more;
        return;
    }
    keep_first(&all->fill, more->fill);
    keep_first(&all->implausible, more->implausible);
    keep_lowest(&all->suspect, more->suspect);
    all->counted = tb_rect_join(all->counted, more->counted);
    all->lowest = TB_MIN(all->lowest, more->lowest);
    all->highest = TB_MAX(all->highest, more->highest);
    all->lowest_ordinary = TB_MIN(all->lowest_ordinary, more->lowest_ordinary);
    all->met_void |= more->met_void;
    all->met_ground |= more->met_ground;
    if (more->level_count > TB_FEW_LEVELS)
        all->level_count = more->level_count;
    for (int i = 0; i < more->level_count && all->level_count <= TB_FEW_LEVELS; i++)
        add_level(all, more->levels[i]);
}

struct tb_node *tb_depend_on_findings(struct tb_node *node, const struct tb_findings *findings)
{
    const double facts[] = {findings->trusts_all, findings->in_metres,     findings->top_fill,
                            findings->scale,      findings->offset,        findings->z_scale,
                            findings->z_offset,   findings->plausible_low, findings->plausible_high,
                            findings->meant.min,  findings->meant.max};
    return tb_depend_on(node, facts, sizeof facts);
}

void tb_findings_inspect(const struct tb_findings *findings, struct tb_rect rect, float *stored,
                         struct tb_source_census *census)
{
    *census = (struct tb_source_census){none, none, none, rect, .lowest_ordinary = INFINITY};
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, stored, tb_area(rect));
    bool strays = survey.lowest < TB_MAX(findings->plausible_low, -9998.0F) ||
                  survey.highest > TB_MIN(findings->plausible_high, 1e30F);
    if (strays || (findings->in_metres && is_suspect(survey.lowest)))
        look_closely(findings, rect, stored, census);
    if (strays)
        TB_BEST(tb_survey_floats, &survey, stored, tb_area(rect));
    count_levels(census, stored, tb_area(rect));
    census->lowest = survey.lowest;
    census->highest = survey.highest;
    if (!is_suspect(survey.lowest))
        census->lowest_ordinary = TB_MIN(census->lowest_ordinary, survey.lowest);
    census->met_void = survey.voids > 0;
    census->met_ground = survey.voids < tb_area(rect);
}

double tb_level_gap(const struct tb_source_census *census)
{
    int count = census->level_count;
    if (count < 2 || count > TB_FEW_LEVELS)
        return 0;
    double gap = INFINITY;
    for (int i = 1; i < count; i++)
        gap = TB_MIN(gap, (double)census->levels[i] - census->levels[i - 1]);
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

void tb_findings_warn(const struct tb_findings *findings, const struct tb_source_census *census,
                      const struct tb_raster *raster, bool of_terraces)
{
    if (tb_area(census->counted) == 0)
        return;
    struct tb_run *run = raster->run;
    const char *path = raster->path.text;
    float fill = census->fill.stored, odd = census->implausible.stored;
    if (census->fill.at != none.at && !findings->trusts_all && !findings->confirms_fill)
        tb_warn(run, "undeclared-nodata",
                "%s: %.9g, %s, is a fill value that the file does not declare, and was taken for a "
                "void; confirm that with %s%s",
                path, fill, where(findings, census->fill).text, nodata_option(findings, fill).text,
                fabsf(fill) > 1e30F ? "" : ", or keep it with --nodata none");
    if (census->implausible.at != none.at)
        tb_warn(run, "implausible-heights",
                "%s: %.9g m, %s, is no height on Earth; give --units if the values are not metres, "
                "%s if it marks a void, --z-offset if they count from another level, or a "
                "--height-range that holds it if it is meant",
                path, final_height(findings, odd), where(findings, census->implausible).text,
                nodata_option(findings, odd).text);
    /* A coast comes down to the sea. A collar of fill leaves a gap that no ground is in. */
    float suspect = census->suspect.stored, gap = census->lowest_ordinary - suspect;
    if (census->suspect.at != none.at && !findings->trusts_all && census->lowest == suspect &&
        findings->offset == 0 && isfinite(gap) && gap * findings->scale > 100 &&
        census->level_count > 16 && gap > (census->highest - suspect) / 16)
        tb_warn(
            run, "suspect-fill",
            "%s: has the value %g, %s, while all its other ground is above %.0f m; if %g marks a "
            "void, give %s, and if it is ground, --nodata none",
            path, suspect + 0.0, where(findings, census->suspect).text,
            floor(census->lowest_ordinary * findings->scale), suspect + 0.0,
            nodata_option(findings, suspect).text);
    if (findings->expects_relief && census->lowest > -0.1F && census->highest < 1.1F &&
        census->highest > census->lowest && findings->scale == 1)
        tb_warn(run, "flat-heights",
                "%s: its values lie from 0 to 1, and were taken for metres; if they are shares of "
                "a range, give --z-scale and --z-offset",
                path);
    /* A handful of samples cannot have many levels. */
    int levels = census->level_count;
    bool coarse =
        raster->cell == TB_CELL_U8 || tb_area(census->counted) > (size_t)4 * TB_FEW_LEVELS;
    if (of_terraces && coarse && levels > 1 && levels <= TB_FEW_LEVELS)
        tb_warn(run, "terracing",
                "%s: has only %d height levels, so slopes will show steps; use a finer source, or "
                "--smooth-steps",
                path, levels);
}
