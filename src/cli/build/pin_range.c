#include "cli/build/pin_range.h"

#include <math.h>
#include <string.h>

static bool add_range(struct tb_call *call, const char *name, double min, double max,
                      struct tb_error *err)
{
    struct tb_argument *arguments =
        tb_call_alloc(call, call->argument_count + 1, sizeof *arguments, err);
    const char *text =
        tb_call_text(call, err, "%s:%s", tb_number_text(min).text, tb_number_text(max).text);
    if (!arguments || !text)
        return false;
    call->arguments = memcpy(arguments, call->arguments, call->argument_count * sizeof *arguments);
    arguments[call->argument_count++] = (struct tb_argument){name, text};
    return true;
}

/* --height-range also says what a file with no units stands for, and that must stay as it was. */
static bool keep_source_range(struct tb_call *call, json_t *sources, struct tb_error *err)
{
    double min, max;
    for (size_t i = 0; !tb_call_has(call, "source-range") && i < json_array_size(sources); i++)
        if (json_unpack(json_array_get(sources, i), "{s[FF]}", "source_range", &min, &max) == 0)
            return add_range(call, "source-range", min, max, err);
    return true;
}

bool tb_pin_height_range(struct tb_call *call, const char *output, tb_importer *import,
                         struct tb_error *err)
{
    if (tb_call_has(call, "height-range"))
        return true;
    struct tb_run trial, *run = call->run;
    tb_run_init(&trial);
    trial.jobs = run->jobs;
    trial.memory = run->memory;
    trial.allow_network = run->allow_network;
    trial.overwrite = true; /* nothing is committed */
    json_object_set_new(trial.doubted, "paint-range", json_true());
    call->run = &trial;
    struct tb_folder *folder = tb_folder_open(&trial, output, TB_CREATE, err);
    bool ok = folder && import(call, folder, err);
    call->run = run;
    if (ok) {
        double lowest = folder->terrain.lowest, highest = folder->terrain.highest;
        double headroom = fmax((highest - lowest) / 10, 1), step = pow(10, floor(log10(headroom)));
        double min = floor((lowest - headroom) / step) * step,
               max = ceil((highest + headroom) / step) * step;
        /* Rules that go by shares of the range must not follow it as it widens. */
        bool pins_paint = json_array_size(trial.used) > 0 && !tb_call_has(call, "paint-range");
        ok = (!pins_paint || add_range(call, "paint-range", lowest, highest, err)) &&
             keep_source_range(call, json_object_get(trial.results, "sources"), err) &&
             add_range(call, "height-range", min, max, err);
        tb_note(run, "range-pinned",
                "this build and the recipe pin --height-range %g:%g, so that a new summit redoes "
                "only its own pages",
                min, max);
    }
    tb_folder_close(folder);
    if (!ok) /* one of them may have been saved meanwhile */
        json_object_update(run->inputs, trial.inputs);
    tb_run_remove_empty_folders(&trial);
    tb_run_free(&trial);
    return ok;
}
