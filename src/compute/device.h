/* device.h: running programs on the CPU or a GPU, with the same bytes from either.
 *
 * A thread takes a job, adds planes and steps to job->program, opens the job, fills the inputs,
 * runs it and reads the outputs. If the GPU fails, the CPU runs that job and all that follow. */
#ifndef TB_DEVICE_H
#define TB_DEVICE_H

#include "base/run.h"
#include "compute/program.h"

enum tb_device_choice { TB_DEVICE_AUTO, TB_DEVICE_CPU, TB_DEVICE_GPU };
extern const char *const tb_device_names[];

struct tb_device;
struct tb_gpu_lane;

/* TB_DEVICE_GPU fails with TB_NO_DEVICE when there is none. */
struct tb_device *tb_device_open(struct tb_run *run, enum tb_device_choice choice,
                                 struct tb_error *err);

/* Puts what was used in the run's results, and warns if a GPU failed. */
void tb_device_close(struct tb_device *device);

struct tb_workload {
    double texels;
    int layers;
    int erosions; /* --enlarge eroded and --erode are one each */
    bool smooth, generated;
};

/* Whether `auto` starts a hardware GPU for this. */
bool tb_gpu_pays(struct tb_workload work, int jobs);

/* Tells `auto` what is coming. A GPU starts in the background, and takes over when ready. */
void tb_device_expect(struct tb_device *device, struct tb_workload work);

/* About how many texels a job should have: enough to hide a GPU's latency, or to fit a cache. */
size_t tb_device_job_texels(struct tb_device *device);

struct tb_job {
    struct tb_program program;
    struct tb_device *device;
    uint8_t *arena; /* once open; on a GPU it holds the inputs and outputs alone */
    bool on_gpu;
    struct tb_buffer memory;
    struct tb_gpu_lane *lane;
    struct tb_job *next_idle;
};

/* A job with an empty program, for one thread until it is given back. Its memory is reused,
 * unless the device is NULL, which stands for the CPU. */
struct tb_job *tb_job_take(struct tb_device *device, struct tb_error *err);
void tb_job_give_back(struct tb_job *job); /* takes NULL */
bool tb_job_open(struct tb_job *job, struct tb_error *err);
bool tb_job_run(struct tb_job *job, struct tb_error *err);

/* A plane of the inputs or outputs. Running may move the arena, so ask again afterwards. */
void *tb_job_plane(const struct tb_job *job, struct tb_planes planes, int index);

#endif
