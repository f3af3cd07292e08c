#include "source/mosaic/tile_join.h"

#include <math.h>
#include <stdlib.h>

enum { DEPTH = 3, MOST_SAMPLES = 1 << 18 };

/* One of the two tiles. Lines run along the join, and are counted away from it. */
struct side {
    struct tb_node *tile;
    bool down, is_before;
    int length, lines;
    float *nearest; /* DEPTH lines; the last repeats in a thinner tile */
};

static double difference(float a, float b)
{
    double gap = fabs((double)a - b);
    return isfinite(gap) ? gap : isfinite(a) != isfinite(b);
}

static int line_at(const struct side *side, int position)
{
    return side->is_before ? side->lines - 1 - position : position;
}

static bool read_nearest(const struct side *side, struct tb_error *err)
{
    for (size_t line = 0; line < DEPTH; line++) {
        int at = line_at(side, TB_MIN((int)line, side->lines - 1));
        struct tb_rect rect = side->down ? (struct tb_rect){0, at, side->length, 1}
                                         : (struct tb_rect){at, 0, 1, side->length};
        if (!tb_read(side->tile, rect, 0, side->nearest + line * side->length, err))
            return false;
    }
    return true;
}

/* Sums along the join, from both sides. */
struct roughness {
    double gap, step;  /* between neighbouring lines: across the join, and beside it */
    double kink, bend; /* the same for changes of slope */
    double jolt;       /* the change from bend to kink */
    double unlike;     /* between the second lines of the two */
    bool has_relief;
};

static void add_roughness(struct roughness *sums, const struct side *side, const float *facing)
{
    const float *edge = side->nearest, *second = edge + side->length;
    const float *third = second + side->length;
    for (int i = 0; i < side->length; i++) {
        sums->gap += difference(edge[i], facing[i]);
        sums->step += difference(edge[i], second[i]);
        sums->kink += difference(facing[i] - edge[i], edge[i] - second[i]);
        sums->bend += difference(edge[i] - second[i], second[i] - third[i]);
        sums->jolt += difference(facing[i] - third[i], 3 * (edge[i] - second[i]));
        sums->unlike += difference(second[i], facing[side->length + i]);
        sums->has_relief |= difference(edge[i], edge[0]) > 0;
    }
}

/* With an overlap of n lines, each tile's edge is line n - 1 of the other. */
static bool add_misfits(double *misfits, const struct side *side, const float *facing,
                        struct tb_error *err)
{
    int width = side->tile->shape.width, rows = TB_MAX(MOST_SAMPLES / width, 1);
    float *samples = tb_alloc_floats((size_t)rows * width, err);
    bool ok = samples != NULL;
    for (int top = 0; ok && top < side->tile->shape.height; top += rows) {
        struct tb_rect rect = {0, top, width, TB_MIN(rows, side->tile->shape.height - top)};
        const float *sample = samples;
        ok = tb_read(side->tile, rect, 0, samples, err);
        for (int y = top; ok && y < top + rect.height; y++)
            for (int x = 0; x < width; x++)
                misfits[line_at(side, side->down ? y : x)] +=
                    difference(*sample++, facing[side->down ? x : y]);
    }
    free(samples);
    return ok;
}

static bool search(struct tb_join *join, const struct side sides[2], struct roughness sums,
                   struct tb_error *err)
{
    double *misfits = tb_alloc(TB_MAX(sides[0].lines, sides[1].lines), sizeof *misfits, err);
    bool ok = misfits && add_misfits(misfits, &sides[0], sides[1].nearest, err) &&
              add_misfits(misfits, &sides[1], sides[0].nearest, err);
    int best = 0;
    for (int line = 1; ok && line < TB_MIN(sides[0].lines - 1, sides[1].lines); line++)
        best = misfits[line] < misfits[best] ? line : best;
    /* Tiles that were eroded or compressed apart agree only nearly, as other lines may by chance;
     * so that counts only where abutting would leave a crease. */
    if (ok && (misfits[best] == 0 || (misfits[best] < sums.step / 2 && sums.kink > 2 * sums.bend)))
        *join = (struct tb_join){true, true, .overlap = best + 1,
                                 .misfit = misfits[best] > 0 ? misfits[best] / sums.step : 0};
    free(misfits);
    return ok;
}

bool tb_study_join(struct tb_join *join, struct tb_node *before, struct tb_node *after, bool down,
                   bool searches, struct tb_error *err)
{
    int length = down ? before->shape.width : before->shape.height;
    float *lines = tb_alloc_floats((size_t)2 * DEPTH * length, err);
    if (!lines)
        return false;
    const struct side sides[] = {
        {before, down, true, length, down ? before->shape.height : before->shape.width, lines},
        {after, down, false, length, down ? after->shape.height : after->shape.width,
         lines + (size_t)DEPTH * length},
    };
    struct roughness sums = {0};
    bool ok = read_nearest(&sides[0], err) && read_nearest(&sides[1], err);
    for (int i = 0; ok && i < 2; i++)
        add_roughness(&sums, &sides[i], sides[!i].nearest);
    bool goes_on = sums.kink < sums.step / 2 || sums.jolt < sums.bend / 2;
    /* The sea at an island's far sides matches too: count that as worse than true neighbours, and
     * as better than strangers. */
    bool tells = sums.gap > 0 || (sums.unlike > 0 && sums.has_relief);
    *join = (struct tb_join){
        .tells = tells,
        .fits = sums.gap == 0 || goes_on,
        .is_cliff = sums.step > 0 && sums.gap > 8 * sums.step,
        .overlap = sums.gap == 0,
        .misfit = !tells         ? 4
                  : sums.gap > 0 ? sums.gap / sums.step
                                 : 0,
    };
    ok = ok && (join->fits || !searches || search(join, sides, sums, err));
    free(lines);
    return ok;
}
