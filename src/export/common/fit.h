/* fit.h: choosing a size that an engine takes. */
#ifndef TB_FIT_H
#define TB_FIT_H

#include "export/target.h"

/* A side is legal when it is pieces * unit + shared samples long. */
struct tb_fit_rule {
    const char *target;
    enum tb_fit_mode usual;
    int unit, shared;
    int most_pieces;   /* along a side */
    bool square_cells; /* the engine has one spacing for both axes */
    int abutting_tile; /* if not 0, a side must also divide into equal tiles of about this size */
};

/* Along x or y: written sample i lies at sample first + i * step of the terrain. */
struct tb_fit_axis {
    int pieces, size;
    int ground; /* the samples after these are padding */
    int first;
    double step;
    double spacing; /* metres */
};

struct tb_fit {
    enum tb_fit_mode mode;
    struct tb_fit_axis x, y;
};

/* The terrain as it is. */
struct tb_fit tb_fit_none(const struct tb_terrain *terrain);

bool tb_fit_plan(struct tb_fit *fit, const struct tb_folder *folder, const struct tb_fit_rule *rule,
                 const struct tb_export_options *options, struct tb_error *err);

/* The same ground, with `size` samples from the first to the last along one axis. */
struct tb_fit_axis tb_fit_respace(struct tb_fit_axis axis, int size);

bool tb_fit_pads(const struct tb_fit *fit);
bool tb_fit_resamples(const struct tb_fit *fit);

/* The longest tile, up to `largest`, that divides a side exactly. */
int tb_abutting_tile(int side, int largest);

/* Says what was done, and saves the size and spacing among the settings. */
void tb_fit_report(struct tb_export_job *job, const struct tb_fit *fit, const char *target);

#endif
