#include "inspect/cover/residency.h"

#include "inspect/cover/table.h"

#include <math.h>
#include <stdlib.h>

struct tb_arrival {
    uint64_t id;
    double time;
};

static const struct tb_table_shape list_shape = {
    .count = 4,
    .required = 3,
    .tile_paths = true,
    .columns = {{{"z", "zoom", "level"}, 0, TB_MAX_ZOOM},
                {{"x", "column", "col"}, 0, 1 << TB_MAX_ZOOM},
                {{"y", "row"}, 0, 1 << TB_MAX_ZOOM},
                {{"time", "arrival", "arrived", "arrives", "timestamp", "t", "seconds"},
                 -1e12,
                 1e12}},
};

static int by_id(const void *a, const void *b)
{
    const struct tb_arrival *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

static bool tile_in_row(const struct tb_table_row *row, const char *path, struct tb_web_tile *tile,
                        struct tb_error *err)
{
    const double *value = row->values;
    *tile = (struct tb_web_tile){(int)value[0], (int)value[1], (int)value[2]};
    bool whole = tile->z == value[0] && tile->x == value[1] && tile->y == value[2];
    return (whole && (tile->x | tile->y) >> tile->z == 0) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: line %d: there is no tile %.10g/%.10g/%.10g; give Z/X/Y, in whole numbers "
                   "with X and Y below 2^Z",
                   path, row->line, value[0], value[1], value[2]);
}

/* A tile that is listed twice arrives the first time. */
static void sort_and_merge(struct tb_residency *residency)
{
    struct tb_arrival *arrivals = residency->arrivals;
    size_t kept = 0;
    qsort(arrivals, residency->count, sizeof *arrivals, by_id);
    for (size_t i = 0; i < residency->count; i++) {
        if (kept > 0 && arrivals[kept - 1].id == arrivals[i].id)
            arrivals[kept - 1].time = fmin(arrivals[kept - 1].time, arrivals[i].time);
        else
            arrivals[kept++] = arrivals[i];
    }
    residency->count = kept;
}

static bool take_rows(struct tb_residency *residency, struct tb_run *run, const char *path,
                      const struct tb_table *table, struct tb_error *err)
{
    const struct tb_table_row *rows = table->rows.data;
    residency->arrivals = tb_alloc(table->count + 1, sizeof *residency->arrivals, err);
    if (!residency->arrivals)
        return false;
    int first_stranger = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct tb_web_tile tile;
        if (!tile_in_row(&rows[i], path, &tile, err))
            return false;
        double time = isnan(rows[i].values[3]) ? -INFINITY : rows[i].values[3];
        if (tb_residency_bytes(residency, tile) > 0)
            residency->arrivals[residency->count++] =
                (struct tb_arrival){tb_web_tile_id(tile), time};
        else if (!first_stranger)
            first_stranger = rows[i].line;
    }
    if (first_stranger)
        tb_warn(run, "resident-not-in-set",
                "%s: %zu listed tiles are not in the set and never arrive, the first on line %d",
                path, table->count - residency->count, first_stranger);
    sort_and_merge(residency);
    return true;
}

bool tb_residency_load(struct tb_residency *residency, struct tb_run *run, const char *path,
                       struct tb_error *err)
{
    struct tb_table table = {.run = run};
    residency->listed = true;
    bool ok = tb_table_load(&table, &list_shape, path, err) &&
              take_rows(residency, run, path, &table, err);
    free(table.rows.data);
    return ok;
}

void tb_residency_free(struct tb_residency *residency)
{
    free(residency->arrivals);
    residency->arrivals = NULL;
}

double tb_residency_arrival(struct tb_residency *residency, struct tb_web_tile tile)
{
    if (!residency->listed)
        return tb_residency_bytes(residency, tile) > 0 ? -INFINITY : INFINITY;
    struct tb_arrival key = {.id = tb_web_tile_id(tile)};
    const struct tb_arrival *found =
        bsearch(&key, residency->arrivals, residency->count, sizeof key, by_id);
    return found ? found->time : INFINITY;
}

uint64_t tb_residency_bytes(struct tb_residency *residency, struct tb_web_tile tile)
{
    uint64_t size;
    return residency->failure.status == TB_OK &&
                   tb_web_tiles_size(residency->set, tile, &size, &residency->failure)
               ? size
               : 0;
}
