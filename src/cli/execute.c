#include "cli/execute.h"

#include "base/os/files.h"
#include "base/threads.h"
#include "cli/idle.h"
#include "cli/options/common.h"
#include "cli/recipe/recipe.h"
#include "compute/device.h"

/* Outside the budget are GDAL and its libraries, and a margin for what malloc keeps. */
enum { MB = 1000000, FIXED_MB = 76, LEAST_MB_A_JOB = 24, DEFAULT_MB_A_JOB = 48 };

static void budget(struct tb_run *run, const struct tb_compute_options *options)
{
    run->jobs = options->jobs ? options->jobs : tb_core_count();
    if (options->memory == TB_UNSET) {
        run->memory = TB_MAX(run->memory, (size_t)run->jobs * DEFAULT_MB_A_JOB * MB);
        return;
    }
    run->memory = (size_t)(options->memory - FIXED_MB) * MB;
    run->jobs = TB_MIN(run->jobs, (options->memory - FIXED_MB) / LEAST_MB_A_JOB);
}

static void report_timings(struct tb_run *run)
{
    size_t i;
    const json_t *timing;
    tb_say(run, "Timings:");
    json_array_foreach (run->timings, i, timing)
        tb_say(run, "  %7.3f s  %s", json_number_value(json_object_get(timing, "seconds")),
               json_string_value(json_object_get(timing, "phase")));
    tb_result(run, "timings", json_incref(run->timings));
}

static void say_what_was_used(struct tb_run *run, const struct tb_compute_options *options)
{
    static const char *const compressed[] = {".tif", ".png",     ".ktx2", ".exr",
                                             ".res", ".pmtiles", ".html", ".glb"};
    bool compresses = false;
    for (size_t i = 0; !compresses && i < json_array_size(run->outputs); i++)
        compresses = tb_ends_with_any(json_string_value(json_array_get(run->outputs, i)),
                                      compressed, TB_COUNT(compressed));
    if (compresses)
        tb_run_used(run, "compress");
    if (json_array_size(run->outputs) > 0)
        tb_run_used(run, "overwrite");
    if (options->device != TB_DEVICE_GPU)
        tb_run_used(run, "device");
    if (json_object_size(run->inputs) > 0)
        tb_run_used(run, "allow-network");
}

static bool compute(struct tb_call *call, struct tb_error *err)
{
    double started = tb_seconds();
    struct tb_run *run = call->run;
    struct tb_compute_options options;
    if (!tb_call_options(call, &tb_compute_group, &options, err))
        return false;
    budget(run, &options);
    run->compression = options.compress;
    run->overwrite = options.overwrite;
    run->allow_network = options.allow_network;

    call->device = tb_device_open(run, options.device, err);
    if (!call->device)
        return false;
    bool ok = call->command->run(call, err);
    tb_device_close(call->device);
    say_what_was_used(run, &options);

    tb_run_timed(run, "total", started);
    if (options.timings)
        report_timings(run);
    return ok;
}

static bool try_once(struct tb_call *call, const char *recipe, struct tb_error *err)
{
    struct tb_report_options options;
    if ((recipe && !tb_recipe_apply(call, recipe, err)) ||
        !tb_call_options(call, &tb_report_group, &options, err))
        return false;
    call->run->strict = options.strict;
    if (options.quiet)
        call->run->on_progress = NULL;
    tb_doubt_options(call);
    if (recipe)
        tb_run_used(call->run, "allow-outside");
    bool ok = call->command->computes ? compute(call, err) : call->command->run(call, err);
    if (ok || err->status == TB_FOUND)
        tb_note_idle_options(call);
    return ok && tb_run_may_publish(call->run, err);
}

bool tb_execute(struct tb_call *call, const char *recipe, struct tb_error *err)
{
    static const double pauses[] = {0.1, 0.4, 1.5}; /* for whoever is saving to finish */
    struct tb_run *run = call->run;
    struct tb_call given = *call;
    for (size_t tries = 0; !try_once(call, recipe, err);) {
        tb_run_remove_empty_folders(run);
        const char *changed = tb_run_changed_input(run);
        if (!changed && !run->start_again)
            return false;
        if (changed && tries == TB_COUNT(pauses))
            return tb_run_may_publish(run, err); /* a half-written file fails in many ways */
        struct tb_path path = tb_path("%s", changed ? changed : "");
        if (changed)
            tb_pause(pauses[tries++]);
        else
            given.restarts++;
        void (*on_progress)(const char *, size_t, size_t) = run->on_progress;
        tb_run_free(run);
        tb_run_init(run);
        run->on_progress = on_progress;
        if (path.text[0])
            tb_note(run, "source-changed",
                    "%s: changed while it was being read, so it was read again", path.text);
        given.owned = call->owned;
        *call = given;
    }
    return true;
}
