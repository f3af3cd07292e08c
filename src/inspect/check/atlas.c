/* Checking the atlas: every level of every page decodes, and its seams, sums and layers are right.
 */
#include "base/threads.h"
#include "inspect/check/findings.h"
#include "stage/atlas/block_file.h"
#include "stage/atlas/read.h"

#include <stdlib.h>
#include <string.h>

/* One level of the maps of one kind, read side by side, since weights sum across maps. */
struct task {
    const struct tb_checker *checker;
    const struct tb_atlas *atlas;
    const struct tb_atlas_map *maps;
    int map_count, level;
    struct tb_faults seams, sums, layers;
    struct tb_error failure;
};

struct rows {
    int side, width; /* of a block and of the atlas, in texels */
    int shared;      /* lines that neighbouring blocks both hold; 0 where nothing is promised */
    size_t texel_size, size;
    uint8_t *current,
        *kept; /* a row of each map; the last `shared` such rows of the blocks above */
};

static void check_seams(struct task *task, const struct rows *rows, int y)
{
    size_t texel = rows->texel_size, all = rows->size * task->map_count;
    int in_block = y % rows->side, first_shared = rows->side - rows->shared;
    for (const uint8_t *row = rows->current; row < rows->current + all; row += rows->size)
        for (int x = rows->side; x < rows->width; x += rows->side)
            if (memcmp(row + (x - rows->shared) * texel, row + x * texel, rows->shared * texel) !=
                0)
                tb_faults_add(&task->seams, (struct tb_faults){1, x, y});
    if (y >= rows->side && in_block < rows->shared) {
        const uint8_t *above = rows->kept + in_block * all;
        for (size_t i = 0; i < all / texel; i++)
            if (memcmp(above + i * texel, rows->current + i * texel, texel) != 0)
                tb_faults_add(&task->seams, (struct tb_faults){1, (int)(i % rows->width), y});
    }
    if (in_block >= first_shared)
        memcpy(rows->kept + (in_block - first_shared) * all, rows->current, all);
}

static void check_texels(struct task *task, const struct rows *rows, int y)
{
    for (int x = 0; task->maps->kind == TB_ATLAS_CONTROL && x < rows->width; x++)
        if (tb_names_missing_layer(task->checker, ((const uint32_t *)rows->current)[x]))
            tb_faults_add(&task->layers, (struct tb_faults){1, x, y});
    for (int x = 0; task->maps->kind == TB_ATLAS_WEIGHTS && x < rows->width; x++) {
        int sum = 0;
        for (int channel = 0; channel < 4 * task->map_count; channel++)
            sum += rows->current[channel / 4 * rows->size + 4 * x + channel % 4];
        if (sum != UINT8_MAX)
            tb_faults_add(&task->sums, (struct tb_faults){1, x, y});
    }
}

static bool read_level(struct task *task, struct tb_atlas_rows **readers, struct rows *rows,
                       struct tb_error *err)
{
    for (int map = 0; map < task->map_count; map++)
        if (!(readers[map] = tb_atlas_rows_open(task->checker->folder, task->atlas,
                                                &task->maps[map], task->level, err)))
            return false;
    for (int y = 0; y < task->atlas->blocks.height * rows->side; y++) {
        for (int map = 0; map < task->map_count; map++)
            if (!tb_atlas_rows_read(readers[map], 1, rows->current + map * rows->size, err))
                return false;
        check_seams(task, rows, y);
        check_texels(task, rows, y);
    }
    return true;
}

static bool check_level(void *tasks, size_t index, int worker, struct tb_error *err)
{
    (void)worker;
    struct task *task = (struct task *)tasks + index;
    const struct tb_atlas *atlas = task->atlas;
    struct rows rows = {.side = atlas->block >> task->level,
                        .texel_size = tb_texel_size(task->maps->format)};
    rows.width = atlas->blocks.width * rows.side;
    rows.size = rows.width * rows.texel_size;
    if (task->level <= tb_atlas_last_safe_level(atlas, task->maps->kind))
        rows.shared = atlas->gutter ? 2 * atlas->gutter >> task->level : 1;
    rows.current = tb_alloc(1 + rows.shared, rows.size * task->map_count, err);
    if (!rows.current)
        return false;
    rows.kept = rows.current + rows.size * task->map_count;
    struct tb_atlas_rows *readers[TB_MAX_ATLAS_MAPS] = {NULL};
    if (read_level(task, readers, &rows, &task->failure))
        task->failure.status = TB_OK;
    for (int map = 0; map < task->map_count; map++)
        tb_atlas_rows_close(readers[map]);
    free(rows.current);
    return true;
}

static void report(struct tb_checker *checker, const struct task *task, const char *id,
                   struct tb_faults faults, const char *fault)
{
    const struct tb_atlas *atlas = task->atlas;
    int side = atlas->block >> task->level, x = faults.x / side, y = faults.y / side;
    struct tb_phrase page =
        tb_atlas_page_name(task->maps, x / atlas->page_blocks, y / atlas->page_blocks);
    if (faults.count > 0)
        tb_add_finding(checker, id, page.text,
                       "%s, level %d: %llu texels %s, the first in block %d,%d",
                       tb_atlas_kind_names[task->maps->kind], task->level,
                       (unsigned long long)faults.count, fault, x, y);
}

bool tb_check_atlas(struct tb_checker *checker, struct tb_error *err)
{
    struct tb_atlas atlas;
    struct tb_block_file records;
    if (!tb_atlas_of(&atlas, checker->folder, err))
        return tb_add_unreadable(checker, "terrain.json", err);
    bool ok = tb_block_file_open(&records, checker->folder, &atlas, err) ||
              tb_add_unreadable(checker, TB_BLOCK_FILE, err);
    tb_file_close(&records.file);
    struct task *tasks =
        ok ? tb_alloc((size_t)TB_ATLAS_KINDS * atlas.levels, sizeof *tasks, err) : NULL;
    if (!tasks)
        return false;
    size_t count = 0;
    for (int first = 0, end = 0; first < atlas.map_count; first = end) {
        while (end < atlas.map_count && atlas.maps[end].kind == atlas.maps[first].kind)
            end++;
        for (int level = 0; level < atlas.levels; level++)
            tasks[count++] = (struct task){.checker = checker,
                                           .atlas = &atlas,
                                           .maps = &atlas.maps[first],
                                           .map_count = end - first,
                                           .level = level};
    }
    ok = tb_parallel(checker->folder->files.run->jobs, count, check_level, tasks, err);
    for (const struct task *task = tasks; ok && task < tasks + count; task++) {
        report(checker, task, "seam", task->seams, "differ from their copy in the next block");
        report(checker, task, "weight-sum", task->sums, "have weights that do not sum to 255");
        report(checker, task, "layer-range", task->layers, "name a layer that does not exist");
        bool told = task->level > 0 && task[-1].failure.status != TB_OK;
        if (task->failure.status != TB_OK && !told) {
            *err = task->failure;
            ok = tb_add_unreadable(checker, tb_phrase("atlas/%s", task->maps->name).text, err);
        }
    }
    free(tasks);
    return ok;
}
