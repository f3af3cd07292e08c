#include "cli/execute.h"

#include "base/threads.h"
#include "cli/options/common.h"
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

    tb_run_timed(run, "total", started);
    if (options.timings)
        report_timings(run);
    return ok;
}

bool tb_execute(struct tb_call *call, struct tb_error *err)
{
    struct tb_report_options options;
    if (!tb_call_options(call, &tb_report_group, &options, err))
        return false;
    call->run->strict = options.strict;
    bool ok = call->command->computes ? compute(call, err) : call->command->run(call, err);
    return ok && tb_run_may_publish(call->run, err);
}
