#include "stage/control/control.h"

#include <stdlib.h>
#include <string.h>

struct tb_control *tb_control_open(struct tb_folder *folder, struct tb_device *device,
                                   const struct tb_packing *packing, struct tb_error *err)
{
    int jobs = folder->files.run->jobs;
    struct tb_control *control =
        tb_alloc(1, sizeof *control + jobs * sizeof(struct tb_buffer), err);
    if (!control)
        return NULL;
    control->device = device;
    control->packing = *packing;
    control->jobs = jobs;
    const struct tb_layout *layout = &control->packing.layout;
    const char *derived = json_string_value(json_object_get(folder->stages[TB_DERIVE], "select"));
    bool has_pairs = tb_folder_has(folder, "pairs.tif") && derived &&
                     strcmp(derived, tb_select_names[packing->select]) == 0;
    if (!tb_extras_open(&control->extras, folder, layout, err) ||
        !(control->weights = tb_folder_open_map(folder, "weights.tif", err)) ||
        (has_pairs && !(control->pairs = tb_folder_open_map(folder, "pairs.tif", err)))) {
        tb_control_close(control);
        return NULL;
    }
    control->rule = (struct tb_pack_rule){layout, packing->order, folder->terrain.layer_count,
                                          control->extras.fill};
    return control;
}

void tb_control_close(struct tb_control *control)
{
    if (!control)
        return;
    tb_map_close(control->weights);
    tb_map_close(control->pairs);
    tb_extras_close(&control->extras);
    for (int i = 0; i < control->jobs; i++)
        free(control->scratch[i].data);
    free(control);
}

static bool run_and_copy(struct tb_job *job, const struct tb_weight_planes *weights,
                         struct tb_planes result, uint8_t *to, struct tb_error *err)
{
    if (!tb_job_run(job, err))
        return false;
    tb_weight_planes_tally(weights, job, weights->window);
    for (size_t i = 0, size = result.texels * result.texel_size; i < (size_t)result.count; i++)
        memcpy(to + i * size, tb_job_plane(job, result, (int)i), size);
    return true;
}

bool tb_control_read_pairs(void *context, struct tb_rect rect, void *pairs, int worker,
                           struct tb_error *err)
{
    const struct tb_control *control = context;
    struct tb_job *job = tb_device_job(control->device, worker);
    struct tb_weight_planes weights;
    tb_weight_planes_plan(&weights, &job->program, control->weights, rect, control->packing.select,
                          control->tally);
    struct tb_planes result = tb_weight_planes_derive(&weights, &job->program, TB_OUTPUT);
    return tb_job_open(job, err) && tb_weight_planes_load(&weights, job, err) &&
           run_and_copy(job, &weights, result, pairs, err);
}

bool tb_control_read(void *context, struct tb_rect rect, void *words, int worker,
                     struct tb_error *err)
{
    struct tb_control *control = context;
    struct tb_job *job = tb_device_job(control->device, worker);
    struct tb_program *program = &job->program;
    struct tb_weight_planes weights = {0};
    struct tb_planes pairs, extras = {0};
    if (control->pairs) {
        pairs = tb_program_planes(program, TB_INPUT, 4, tb_area(rect), 1);
    } else {
        tb_weight_planes_plan(&weights, program, control->weights, rect, control->packing.select,
                              control->tally);
        pairs = tb_weight_planes_derive(&weights, program, TB_SCRATCH);
    }
    if (control->extras.vary)
        extras = tb_program_planes(program, TB_INPUT, 1, tb_area(rect), 4);
    struct tb_planes result = tb_add_pack(program, pairs, extras, &control->rule, TB_OUTPUT);

    bool ok =
        tb_job_open(job, err) && (control->pairs || tb_weight_planes_load(&weights, job, err));
    for (int band = 0; ok && control->pairs && band < pairs.count; band++)
        ok = tb_map_read(control->pairs, rect, band, tb_job_plane(job, pairs, band), err);
    if (ok && extras.count)
        ok = tb_extras_read(&control->extras, rect, tb_job_plane(job, extras, 0),
                            &control->scratch[worker], err);
    return ok && run_and_copy(job, &weights, result, words, err);
}
