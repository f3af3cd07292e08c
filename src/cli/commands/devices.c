#include "base/json.h"
#include "base/threads.h"
#include "cli/command.h"
#include "compute/device.h"
#include "compute/vulkan/gpu.h"

enum { USUAL_LAYERS = 8 };

/* The side of the smallest square terrain that `auto` gives to a hardware GPU, or 0. */
static int smallest_side_for_gpu(int jobs, struct tb_workload work)
{
    work.layers = USUAL_LAYERS;
    for (int side = 1024; side <= TB_MAX_SIDE; side += 1024) {
        work.texels = (double)side * side;
        if (tb_gpu_pays(work, jobs))
            return side;
    }
    return 0;
}

static bool run_devices(struct tb_call *call, struct tb_error *err)
{
    struct tb_run *run = call->run;
    int cores = tb_core_count(), count;
    const char *isa = tb_isa_names[tb_isa()];
    json_t *devices = json_pack("[{ss ss si}]", "device", "cpu", "name", isa, "cores", cores);
    tb_say(run, "cpu  %s, %d core%s", isa, cores, cores == 1 ? "" : "s");

    struct tb_gpu_info gpus[TB_MAX_GPUS];
    if (!tb_gpu_list(gpus, &count, err))
        tb_say(run, "gpu  none: %s", err->message);
    for (int i = 0; i < count; i++) {
        struct tb_phrase version = tb_phrase("%u.%u", gpus[i].api_major, gpus[i].api_minor);
        tb_say(run, "gpu  %s: %s, Vulkan %s%s", gpus[i].name, gpus[i].kind, version.text,
               i == 0 ? "; --device gpu takes this one" : "");
        json_array_append_new(devices, json_pack("{ss so ss ss}", "device", "gpu", "name",
                                                 tb_json_string(gpus[i].name), "kind", gpus[i].kind,
                                                 "vulkan", version.text));
    }
    bool hardware = count > 0 && gpus[0].hardware;
    int side = hardware ? smallest_side_for_gpu(cores, (struct tb_workload){0}) : 0;
    int smooth_side =
        hardware ? smallest_side_for_gpu(cores, (struct tb_workload){.smooth = true}) : 0;
    int eroded_side =
        hardware ? smallest_side_for_gpu(cores, (struct tb_workload){.erosions = 1}) : 0;
    if (side)
        tb_say(run,
               "auto takes the GPU from about %d samples a side with %d layers, or %d with "
               "--select smooth, and the CPU below that",
               side, USUAL_LAYERS, smooth_side);
    else if (smooth_side)
        tb_say(run,
               "auto takes the GPU with --select smooth from about %d samples a side, and "
               "otherwise the CPU",
               smooth_side);
    else
        tb_say(run, "auto takes the CPU%s",
               count > 0 && !gpus[0].hardware ? ": it never takes a software GPU" : "");
    if (eroded_side)
        tb_say(run, "with erosion, it takes the GPU from about %d samples a side", eroded_side);
    tb_result(run, "devices", devices);
    tb_result(run, "auto",
              json_pack("{ss so so so}", "device", side ? "gpu" : "cpu", "from_side",
                        side ? json_integer(side) : json_null(), "smooth_from_side",
                        smooth_side ? json_integer(smooth_side) : json_null(), "eroded_from_side",
                        eroded_side ? json_integer(eroded_side) : json_null()));
    return true;
}

const struct tb_command tb_command_devices = {
    .name = "devices",
    .operands = "",
    .summary = "List the CPU and the Vulkan devices, and what auto would choose",
    .description = "Every device writes the same bytes, so the choice is only one of speed.",
    .example = "devices",
    .run = run_devices,
};
