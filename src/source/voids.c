/* Voids are filled like a membrane, by one sweep of multigrid: halve the map until it has no
 * voids; then, level by level, start each void from the coarser level and relax it towards the
 * mean of its neighbours. Every value is a mean of valid heights. The levels live on disk, and a
 * tile needs only a margin as wide as its rounds of relaxation. */
#include "source/voids.h"

#include "ops/ops.h"

#include <math.h>

enum { FINEST_ROUNDS = 12, MOST_ROUNDS = 48 };

bool tb_void_policy(const char *text, struct tb_void_policy *policy, struct tb_error *err)
{
    int named = tb_name_index((const char *[]){"fill", "hole", NULL}, text ? text : "fill");
    double height = NAN;
    if (named < 0 && !(tb_parse_numbers(text, "", 1, &height) && fabs(height) < 1e30))
        return tb_fail(err, TB_USAGE, "--voids: \"%s\" is not fill, hole or a height in metres",
                       text);
    *policy = (struct tb_void_policy){named == 1, (float)height};
    return true;
}

static struct tb_node *fill_level(struct tb_run *run, const char *scratch, struct tb_node *map,
                                  int rounds, struct tb_error *err)
{
    struct tb_node *halved = tb_survey(tb_halve(tb_share(map), err), -INFINITY, INFINITY, err);
    struct tb_node *coarser = tb_map_spool(run, scratch, TB_COMPRESS_NONE, tb_share(halved), err);
    bool has_voids =
        coarser && tb_extremes_of(halved).voids > 0 && tb_extremes_of(halved).count > 1;
    tb_node_close(halved);
    if (has_voids)
        coarser = tb_map_spool(
            run, scratch, TB_COMPRESS_NONE,
            fill_level(run, scratch, coarser, TB_MIN(2 * rounds, MOST_ROUNDS), err), err);
    return tb_relax_voids(map, coarser, rounds, err);
}

struct tb_node *tb_fill_voids(struct tb_run *run, const char *scratch, struct tb_node *map,
                              struct tb_error *err)
{
    return fill_level(run, scratch, map, FINEST_ROUNDS, err);
}
