/* Checking the .tif maps: every tile decodes, and holds what its map may. */
#include "base/threads.h"
#include "inspect/check/findings.h"
#include "store/tile_codec.h"

#include <stdlib.h>
#include <string.h>

/* Whether sample i of a tile, whose bands are `area` samples apart, breaks the map's rule. */
typedef bool fault_test(const struct tb_checker *checker, const void *planes, size_t area,
                        size_t i);

static bool is_stray_height(const struct tb_checker *checker, const void *planes, size_t area,
                            size_t i)
{
    (void)area;
    float height = ((const float *)planes)[i];
    return !(height >= (float)checker->folder->terrain.lowest &&
             height <= (float)checker->folder->terrain.highest);
}

static bool is_wrong_sum(const struct tb_checker *checker, const void *planes, size_t area,
                         size_t i)
{
    int sum = 0;
    for (int layer = 0; layer < checker->folder->terrain.layer_count; layer++)
        sum += ((const uint8_t *)planes)[layer * area + i];
    return sum != UINT8_MAX;
}

static bool is_wrong_pair(const struct tb_checker *checker, const void *planes, size_t area,
                          size_t i)
{
    const uint8_t *layers = planes;
    return TB_MAX(layers[i], layers[area + i]) >= checker->folder->terrain.layer_count;
}

static bool is_wrong_word(const struct tb_checker *checker, const void *planes, size_t area,
                          size_t i)
{
    (void)area;
    return tb_names_missing_layer(checker, ((const uint32_t *)planes)[i]);
}

static const struct rule {
    const char *file, *id, *fault;
    fault_test *test;
} rules[] = {
    {"height.tif", "height-range", "are void, or outside the manifest's data_range",
     is_stray_height},
    {"weights.tif", "weight-sum", "have weights that do not sum to 255", is_wrong_sum},
    {"pairs.tif", "layer-range", "name a layer that does not exist", is_wrong_pair},
    {"control.tif", "layer-range", "name a layer that does not exist", is_wrong_word},
};

struct scan {
    const struct tb_checker *checker;
    const struct rule *rule; /* NULL for a map that may hold anything */
    struct tb_node *map;
    struct tb_buffer planes[TB_MAX_JOBS];
    struct tb_faults faults[TB_MAX_JOBS];
};

static bool scan_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    struct scan *scan = context;
    const struct tb_shape *shape = &scan->map->shape;
    struct tb_rect rect = tb_tile_rect(shape, tile);
    size_t area = tb_area(rect), size = area * tb_cell_size(shape->cell);
    uint8_t *planes = tb_reserve(&scan->planes[worker], size * shape->bands, err);
    bool ok = planes;
    for (int band = 0; ok && band < shape->bands; band++)
        ok = tb_read(scan->map, rect, band, planes + band * size, err);
    for (int i = 0; ok && scan->rule && i < (int)area; i++)
        if (scan->rule->test(scan->checker, planes, area, i))
            tb_faults_add(&scan->faults[worker],
                          (struct tb_faults){1, rect.x + i % rect.width, rect.y + i / rect.width});
    return ok;
}

static bool check_map(struct tb_checker *checker, const char *name, struct tb_error *err)
{
    struct tb_folder *folder = checker->folder;
    struct scan scan = {.checker = checker,
                        .map = tb_folder_open_unverified_map(folder, name, err)};
    for (size_t i = 0; i < TB_COUNT(rules); i++)
        if (strcmp(rules[i].file, name) == 0)
            scan.rule = &rules[i];
    bool ok = scan.map && tb_parallel(folder->files.run->jobs, tb_tile_count(&scan.map->shape),
                                      scan_tile, &scan, err);
    struct tb_faults faults = {0};
    for (int i = 0; i < TB_MAX_JOBS; i++) {
        tb_faults_add(&faults, scan.faults[i]);
        free(scan.planes[i].data);
    }
    tb_node_close(scan.map);
    if (ok && scan.rule && faults.count > 0)
        tb_add_finding(checker, scan.rule->id, name, "%s: %llu samples %s, the first at %d,%d",
                       name, (unsigned long long)faults.count, scan.rule->fault, faults.x,
                       faults.y);
    return ok || tb_add_unreadable(checker, name, err);
}

bool tb_check_maps(struct tb_checker *checker, struct tb_error *err)
{
    const struct tb_publisher *files = &checker->folder->files;
    const char *name;
    json_t *hash;
    json_object_foreach (files->outputs, name, hash)
        if (tb_ends_with(name, ".tif") &&
            tb_path_stamp(tb_publisher_path(files, name).text).kind == TB_PATH_FILE &&
            !check_map(checker, name, err))
            return false;
    return true;
}
