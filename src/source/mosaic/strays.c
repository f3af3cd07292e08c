/* A source that lies far from the rest of its mosaic, so that nearly all between would be void. */
#include "source/geo/coordinates.h"
#include "source/mosaic/mosaic.h"

#include <math.h>
#include <stdlib.h>

static const double round_the_globe = 4e7; /* metres */

/* The metres that a piece takes up along one axis of the finest sheet. */
struct piece_span {
    double from, to;
    const struct tb_piece *piece;
};

struct gap {
    double width, covered; /* metres: its own, and those of the pieces on both sides */
    const struct tb_piece *stray, *nearest;
};

static bool add_spans(const struct tb_sheet *finest, const struct tb_sheet *sheet,
                      struct piece_span *across, struct piece_span *down, struct tb_error *err)
{
    struct tb_regrid onto;
    bool ok = tb_regrid_open(&onto, &finest->grid, &sheet->grid, TB_NEAREST, err);
    for (int i = 0; ok && i < sheet->member_count; i++) {
        const struct tb_member *member = &sheet->members[i];
        const struct tb_grid *grid = &member->piece->grid;
        double x = member->x + grid->width / 2.0, y = member->y + grid->height / 2.0;
        tb_regrid_locate(&onto, 1, &x, &y);
        x = isfinite(x) ? x * finest->spacing[0] : round_the_globe;
        y = isfinite(y) ? y * finest->spacing[1] : round_the_globe;
        double half_x = grid->width * sheet->spacing[0] / 2;
        double half_y = grid->height * sheet->spacing[1] / 2;
        across[i] = (struct piece_span){x - half_x, x + half_x, member->piece};
        down[i] = (struct piece_span){y - half_y, y + half_y, member->piece};
    }
    tb_regrid_close(&onto);
    return ok || tb_fail(err, err->status, "%s: %s", sheet->members[0].piece->raster->path.text,
                         err->message);
}

static int by_start(const void *first, const void *second)
{
    const struct piece_span *a = first, *b = second;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->piece > b->piece) - (a->piece < b->piece);
}

/* The side with fewer pieces has strayed; of two alike, the one that was named later. */
static struct gap widest_gap(struct piece_span *spans, int count)
{
    qsort(spans, count, sizeof *spans, by_start);
    struct gap gap = {0};
    const struct piece_span *last = spans;
    for (int i = 1; i < count; i++) {
        if (spans[i].from - last->to > gap.width) {
            bool after = 2 * i == count ? spans[i].piece > last->piece : 2 * i > count;
            gap = (struct gap){spans[i].from - last->to, .stray = (after ? &spans[i] : last)->piece,
                               .nearest = (after ? last : &spans[i])->piece};
        }
        last = spans[i].to > last->to ? &spans[i] : last;
    }
    gap.covered = last->to - spans[0].from - gap.width;
    return gap;
}

static bool report(struct tb_run *run, struct gap gap, bool refuses, struct tb_error *err)
{
    struct tb_phrase cause = tb_misplacement(&gap.stray->grid);
    struct tb_text message = {0};
    tb_text_add(&message,
                "%s: lies %.0f km from %s and the other sources; %s. Leave it out or mend its "
                "position; or, if it belongs, say with --voids what lies between",
                gap.stray->raster->path.text, gap.width / 1000, gap.nearest->raster->path.text,
                cause.text[0] ? cause.text
                              : "its coordinates may be in another CRS, zone or unit than theirs");
    if (refuses)
        tb_error_set(err, TB_BAD_INPUT, "%s", message.data ? message.data : "");
    else
        tb_warn(run, "far-apart", "%s", message.data ? message.data : "");
    tb_text_free(&message);
    return !refuses;
}

bool tb_check_strays(const struct tb_dem *dem, bool resampled, struct tb_error *err)
{
    int count = dem->piece_count;
    if (count < 2 || dem->options.voids)
        return true;
    struct piece_span *across = tb_alloc(count, 2 * sizeof *across, err);
    bool ok = across != NULL;
    for (int i = 0, done = 0; ok && i < dem->sheet_count; done += dem->sheets[i++].member_count)
        ok = add_spans(tb_finest_sheet(dem), &dem->sheets[i], across + done, across + count + done,
                       err);
    if (ok) {
        struct gap sideways = widest_gap(across, count), down = widest_gap(across + count, count);
        struct gap gap = sideways.width > down.width ? sideways : down;
        bool remote = gap.width > 1e6 && gap.width > 4 * gap.covered;
        /* At the sources' own spacing, so much void would take hours to fill. */
        if (gap.stray && (remote || (gap.width > 1e5 && gap.width > 20 * gap.covered)))
            ok = report(dem->run, gap, remote && !resampled, err);
    }
    free(across);
    return ok;
}
