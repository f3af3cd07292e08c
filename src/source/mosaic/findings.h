/* findings.h: what is amiss in a source's stored values, gathered as they are read. Reading a
 * sample twice, or in another order, changes nothing. */
#ifndef TB_MOSAIC_FINDINGS_H
#define TB_MOSAIC_FINDINGS_H

#include "source/raster.h"

#include <stdatomic.h>

enum { TB_FEW_LEVELS = 256, TB_MOST_NODATA = 8 };

struct tb_sighting {
    uint64_t at; /* the first in row order; UINT64_MAX for none */
    float stored;
};

struct tb_findings {
    struct tb_mutex lock;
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

    struct tb_sighting fill, implausible, suspect;
    float lowest, highest, lowest_ordinary; /* that is, not suspect */
    atomic_int level_count;                 /* stops at TB_FEW_LEVELS + 1 */
    float levels[TB_FEW_LEVELS + 1];
    struct tb_rect counted; /* around all that was read while the levels were few */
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

/* Also makes voids of infinities and of well-known fill values. Safe from many threads. `source` is
 * the raster's number in a trace. */
void tb_findings_inspect(struct tb_findings *findings, int source, struct tb_rect rect,
                         float *stored);

/* All that unremarkable samples add, once the levels are known to be many. */
void tb_findings_add_range(struct tb_findings *findings, float lowest, float highest);

/* The least gap between the levels seen, or 0 when they are many. */
double tb_findings_level_gap(const struct tb_findings *findings);

void tb_findings_warn(const struct tb_findings *findings, const struct tb_raster *raster,
                      bool of_terraces);

#endif
