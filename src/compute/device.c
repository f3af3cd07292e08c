#include "compute/device.h"

#include "base/json.h"
#include "compute/vulkan/gpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

const char *const tb_device_names[] = {"auto", "cpu", "gpu", NULL};

enum { CPU_JOB_TEXELS = 1 << 16, GPU_JOB_TEXELS = 1 << 20 };

struct tb_device {
    struct tb_run *run;
    enum tb_device_choice choice;
    bool starting;
    struct tb_thread starter;
    struct tb_gpu *_Atomic gpu; /* NULL until it is ready */
    atomic_bool gpu_worked, gpu_failed;
    struct tb_error failure;
    struct tb_mutex lock;
    struct tb_job *idle;
};

struct tb_device *tb_device_open(struct tb_run *run, enum tb_device_choice choice,
                                 struct tb_error *err)
{
    struct tb_device *device = tb_alloc(1, sizeof *device, err);
    if (!device)
        return NULL;
    device->run = run;
    device->choice = choice;
    device->lock = (struct tb_mutex)TB_MUTEX_INIT;
    struct tb_gpu *gpu = choice == TB_DEVICE_GPU ? tb_gpu_open(true, err) : NULL;
    device->gpu = gpu;
    if (choice == TB_DEVICE_GPU && !gpu) {
        tb_error_set(err, TB_NO_DEVICE,
                     "--device gpu: %s; `terrabake devices` lists what there is, and --device cpu "
                     "writes the same bytes",
                     err->message);
        free(device);
        return NULL;
    }
    return device;
}

static void give_up_gpu(struct tb_device *device, const struct tb_error *failure)
{
    if (!atomic_exchange(&device->gpu_failed, true))
        device->failure = *failure;
}

static struct tb_gpu *working_gpu(struct tb_device *device)
{
    return !device || device->gpu_failed ? NULL : device->gpu;
}

static void free_job(struct tb_job *job)
{
    tb_gpu_lane_close(job->lane);
    free(job->memory.data);
    free(job);
}

void tb_device_close(struct tb_device *device)
{
    struct tb_run *run = device->run;
    if (device->starting)
        tb_thread_join(&device->starter);
    if (device->gpu_failed)
        tb_warn(run, "gpu-failed",
                "the GPU failed (%s), so the CPU did the rest; the bytes are the same",
                device->failure.message);
    bool gpu = !device->gpu_failed && (device->gpu_worked || device->choice == TB_DEVICE_GPU);
    tb_result(run, "device", json_string(tb_device_names[gpu ? TB_DEVICE_GPU : TB_DEVICE_CPU]));
    tb_result(run, "device_name",
              tb_json_string(gpu ? tb_gpu_name(device->gpu) : tb_isa_names[tb_isa()]));
    for (struct tb_job *job; (job = device->idle); free_job(job))
        device->idle = job->next_idle;
    tb_gpu_close(device->gpu);
    free(device);
}

bool tb_gpu_pays(struct tb_workload work, int jobs)
{
    /* Seconds, as `make bench BENCH=devices` finds them on an NVIDIA Hopper card beside a Xeon. */
    const double start_and_stop = 0.6, saved_a_weight = 0.2e-9, saved_a_smooth_texel = 33e-9;
    const double saved_an_eroded_texel = 300e-9, saved_a_generated_texel = 60e-9;
    double saved =
        work.texels *
        (work.layers * saved_a_weight + work.smooth * saved_a_smooth_texel +
         work.erosions * saved_an_eroded_texel + work.generated * saved_a_generated_texel);
    return saved / jobs >= start_and_stop;
}

static void *start_gpu(void *argument)
{
    struct tb_device *device = argument;
    struct tb_error failure;
    struct tb_gpu *gpu = tb_gpu_open(false, &failure);
    device->gpu = gpu;
    if (!gpu && failure.status != TB_NO_DEVICE)
        give_up_gpu(device, &failure);
    return NULL;
}

void tb_device_expect(struct tb_device *device, struct tb_workload work)
{
    if (!device)
        return;
    tb_run_used(device->run, "device");
    if (device->choice == TB_DEVICE_AUTO && !device->starting &&
        tb_gpu_pays(work, device->run->jobs))
        device->starting = tb_thread_start(&device->starter, start_gpu, device);
}

size_t tb_device_job_texels(struct tb_device *device)
{
    return working_gpu(device) ? GPU_JOB_TEXELS : CPU_JOB_TEXELS;
}

struct tb_job *tb_job_take(struct tb_device *device, struct tb_error *err)
{
    struct tb_job *job = NULL;
    if (device) {
        tb_lock(&device->lock);
        job = device->idle;
        device->idle = job ? job->next_idle : NULL;
        tb_unlock(&device->lock);
    }
    if (!job && !(job = tb_alloc(1, sizeof *job, err)))
        return NULL;
    job->device = device;
    tb_program_clear(&job->program);
    return job;
}

void tb_job_give_back(struct tb_job *job)
{
    if (!job)
        return;
    if (!job->device) {
        free_job(job);
        return;
    }
    tb_lock(&job->device->lock);
    job->next_idle = job->device->idle;
    job->device->idle = job;
    tb_unlock(&job->device->lock);
}

static bool open_on_cpu(struct tb_job *job, struct tb_error *err)
{
    job->on_gpu = false;
    uint8_t *memory =
        tb_reserve(&job->memory, tb_program_start(&job->program, TB_REGIONS) + TB_PLANE_ALIGN, err);
    job->arena = memory ? memory + -(uintptr_t)memory % TB_PLANE_ALIGN : NULL;
    return memory;
}

bool tb_job_open(struct tb_job *job, struct tb_error *err)
{
    size_t size = tb_program_start(&job->program, TB_REGIONS);
    if (size >= TB_NOWHERE)
        return tb_fail(err, TB_SYSTEM,
                       "one block would need %.1f GB of memory; use a smaller --block", size / 1e9);
    tb_program_place(&job->program);
    struct tb_gpu *gpu = working_gpu(job->device);
    if (gpu && tb_gpu_can_run(gpu, &job->program)) {
        struct tb_error failure;
        if (!job->lane)
            job->lane = tb_gpu_lane_open(gpu, &failure);
        job->arena = job->lane ? tb_gpu_lane_reserve(job->lane, &job->program, &failure) : NULL;
        job->on_gpu = job->arena;
        if (job->on_gpu)
            return true;
        give_up_gpu(job->device, &failure);
    }
    return open_on_cpu(job, err);
}

bool tb_job_run(struct tb_job *job, struct tb_error *err)
{
    if (job->on_gpu) {
        struct tb_error failure;
        if (tb_gpu_lane_run(job->lane, &job->program, &failure)) {
            job->device->gpu_worked = true;
            return true;
        }
        give_up_gpu(job->device, &failure);
        const uint8_t *inputs = job->arena; /* mapped memory outlives a lost device */
        if (!open_on_cpu(job, err))
            return false;
        memcpy(job->arena, inputs, job->program.sizes[TB_INPUT]);
    }
    tb_run_steps(job->arena, job->program.steps, job->program.step_count);
    return true;
}

void *tb_job_plane(const struct tb_job *job, struct tb_planes planes, int index)
{
    return job->arena + tb_program_start(&job->program, planes.region) + planes.offset +
           index * planes.stride;
}
