/* survey.c: streaming a lattice of any size into a scene, a band of rows at a time.
 *
 * A band is cut into columns of whole cells, so threads share no cell and every sum has one order.
 */
#include "inspect/preview/subject.h"

#include "base/threads.h"

#include <stdlib.h>

struct survey {
    const struct tb_subject *subject;
    struct tb_scene *scene;
    int factor;
    struct tb_rect band;
    int step;    /* texels along the side of a part, at most */
    int columns; /* texels across one task */
    struct tb_patch patches[TB_MAX_JOBS];
    struct tb_census censuses[]; /* one for each task of a band */
};

static void add_patch(const struct survey *survey, const struct tb_patch *patch)
{
    const struct tb_lattice *lattice = survey->subject->lattice;
    struct tb_rect part = patch->part;
    int factor = survey->factor;
    const struct tb_scene_cell *texel = patch->cells;
    for (int y = part.y; y < part.y + part.height; y++) {
        int rows = TB_MIN(factor, lattice->height - y / factor * factor);
        struct tb_scene_cell *cell = tb_cell_at(survey->scene, part.x / factor, y / factor);
        for (int x = part.x, left = x / factor * factor; x < part.x + part.width;
             left += factor, cell++) {
            struct tb_scene_cell sum = {0};
            for (int end = TB_MIN(left + factor, part.x + part.width); x < end; x++, texel++)
                sum = (struct tb_scene_cell){tb_color_add(sum.color, texel->color, 1),
                                             sum.height + texel->height, sum.hole + texel->hole};
            float share = 1 / (float)(rows * TB_MIN(factor, lattice->width - left));
            cell->color = tb_color_add(cell->color, sum.color, share);
            cell->height += sum.height * share;
            cell->hole += sum.hole * share;
        }
    }
}

static bool survey_column(void *context, size_t item, int worker, struct tb_error *err)
{
    struct survey *survey = context;
    int left = (int)item * survey->columns,
        right = TB_MIN(left + survey->columns, survey->band.width);
    int width = tb_ceil_div(right - left, tb_ceil_div(right - left, 2 * survey->step));
    for (int x = left; x < right; x += width) {
        struct tb_rect part = {x, survey->band.y, TB_MIN(width, right - x), survey->band.height};
        if (!tb_subject_read(survey->subject, part, &survey->patches[worker],
                             &survey->censuses[item], err))
            return false;
        add_patch(survey, &survey->patches[worker]);
    }
    return true;
}

/* A whole row of tiles, unless the atlas's rows would then take too much memory. */
static int band_rows(const struct tb_subject *subject, int step, size_t memory)
{
    size_t row_bytes = 1;
    for (int i = 0; i < TB_INPUT_COUNT; i++)
        row_bytes += subject->inputs[i].rows ? subject->lattice->width * sizeof(uint32_t) : 0;
    while (step > 1 && step * row_bytes > memory / 4)
        step /= 2;
    return step;
}

static void average_censuses(const struct tb_census *censuses, int count, double texels,
                             struct tb_census *means)
{
    *means = (struct tb_census){0};
    for (int i = 0; i < count; i++) {
        for (size_t layer = 0; layer < TB_COUNT(means->shares); layer++)
            means->shares[layer] += censuses[i].shares[layer] / texels;
        means->quantity += censuses[i].quantity / texels;
        means->holes += censuses[i].holes / texels;
        means->blocked += censuses[i].blocked / texels;
        tb_raise_peak(&means->worst, censuses[i].worst);
    }
}

bool tb_subject_survey(struct tb_subject *subject, int factor, struct tb_scene *scene,
                       struct tb_census *means, struct tb_error *err)
{
    const struct tb_lattice *lattice = subject->lattice;
    struct tb_run *run = lattice->folder->files.run;
    int step = TB_MAX(TB_TILE >> lattice->level, 1), columns = tb_ceil_div(step, factor) * factor;
    int tasks = tb_ceil_div(lattice->width, columns), rows = band_rows(subject, step, run->memory);
    *scene =
        (struct tb_scene){tb_ceil_div(lattice->width, factor), tb_ceil_div(lattice->height, factor),
                          lattice->spacing * factor, NULL};
    scene->cells = tb_alloc((size_t)scene->width * scene->height, sizeof *scene->cells, err);
    struct survey *survey =
        scene->cells ? tb_alloc(1, sizeof *survey + tasks * sizeof *means, err) : NULL;
    if (!survey)
        return false;
    *survey = (struct survey){
        .subject = subject, .scene = scene, .factor = factor, .step = step, .columns = columns};
    int jobs =
        (int)TB_CLAMP(run->memory >> 24, 1, (size_t)run->jobs); /* a patch takes up to 5 MB */
    bool ok = true;
    for (int top = 0; ok && top < lattice->height; top += rows) {
        survey->band =
            (struct tb_rect){0, top, lattice->width, TB_MIN(rows, lattice->height - top)};
        for (int i = 0; ok && i < TB_INPUT_COUNT; i++)
            ok = tb_input_next_band(&subject->inputs[i], top, survey->band.height, err);
        ok = ok && tb_parallel(jobs, tasks, survey_column, survey, err);
        tb_run_progress(run, "preview", top + survey->band.height, lattice->height);
    }
    average_censuses(survey->censuses, tasks, (double)lattice->width * lattice->height, means);
    for (int i = 0; i < jobs; i++) {
        free(survey->patches[i].memory.data);
        free(survey->patches[i].scratch.data);
    }
    free(survey);
    return ok;
}
