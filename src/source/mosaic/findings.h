/* findings.h: what is amiss in a source's stored values, gathered as they are read. Reading a
 * sample twice, or in another order, changes nothing. */
#ifndef TB_MOSAIC_FINDINGS_H
#define TB_MOSAIC_FINDINGS_H

#include "source/raster.h"

enum { TB_FEW_LEVELS = 256, TB_MOST_NODATA = 8 };

struct tb_sighting {
    uint64_t at; /* the first in row order; UINT64_MAX for none */
    float stored;
};

/* The fact of a source's node, and each part of it. */
struct tb_source_census {
    struct tb_sighting fill, implausible, suspect;
    struct tb_rect counted;                 /* around all that was read; none at first */
    float lowest, highest, lowest_ordinary; /* that is, not suspect */
    int met_void, met_ground;
    int level_count;             /* stops at TB_FEW_LEVELS + 1 */
    float levels[TB_FEW_LEVELS]; /* in rising order, while they are few */
};

void tb_merge_source_censuses(void *census, const void *part);

/* How a source's values are judged. */
struct tb_findings {
    int width;
    bool trusts_all;      /* no value is taken for fill */
    bool confirms_fill;   /* --nodata names one of the usual fill values */
    const char *declared; /* the numbers of --nodata, or NULL */
    bool in_metres;
    bool expects_relief; /* it names no unit, and was given a height range of many metres */
    float top_fill; /* the largest value of its type, where that is likely to be fill; or NaN */
    double scale, offset;
    float plausible_low, plausible_high; /* as stored */
    double z_scale, z_offset;
    struct tb_range meant; /* final heights that are plausible, wherever the file's own lie */
};

void tb_findings_init(struct tb_findings *findings, int width);

/* For a source with real units, whose values can be judged. Call it before threads read. */
void tb_findings_set_metres(struct tb_findings *findings, double scale, double offset,
                            float top_fill);

/* Heights are also plausible where these, which are 1 and 0 by default, bring them to Earth's, or
 * into `range`. Nothing is implausible on another world. */
void tb_findings_excuse(struct tb_findings *findings, double z_scale, double z_offset,
                        struct tb_range range, bool other_world);

/* Whether a value would be taken for undeclared fill. */
bool tb_findings_is_fill(const struct tb_findings *findings, float value);

/* All of `findings` that decides what tb_findings_inspect does. Returns the node. */
struct tb_node *tb_depend_on_findings(struct tb_node *node, const struct tb_findings *findings);

/* Also makes voids of infinities and of well-known fill values. */
void tb_findings_inspect(const struct tb_findings *findings, struct tb_rect rect, float *stored,
                         struct tb_source_census *census);

/* The least gap between the levels seen, or 0 when they are many. */
double tb_level_gap(const struct tb_source_census *census);

void tb_findings_warn(const struct tb_findings *findings, const struct tb_source_census *census,
                      const struct tb_raster *raster, bool of_terraces);

#endif
