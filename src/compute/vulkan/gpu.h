/* gpu.h: the Vulkan back end. The loader is opened at run time, so none of this need exist. */
#ifndef TB_GPU_H
#define TB_GPU_H

#include "compute/program.h"

enum { TB_MAX_GPUS = 32 };

struct tb_gpu_info {
    char name[256];
    const char *kind; /* "discrete", "integrated", "virtual", "other" or "software" */
    bool hardware;
    uint32_t api_major, api_minor;
};

/* The devices that can compute, best first. Fails with TB_NO_DEVICE, saying why, if there is none.
 */
bool tb_gpu_list(struct tb_gpu_info infos[TB_MAX_GPUS], int *count, struct tb_error *err);

struct tb_gpu;

/* Opens the best device. The status is TB_NO_DEVICE if there is none, TB_SYSTEM if it failed. */
struct tb_gpu *tb_gpu_open(bool software_too, struct tb_error *err);
void tb_gpu_close(struct tb_gpu *gpu); /* takes NULL; close its lanes first */
const char *tb_gpu_name(const struct tb_gpu *gpu);

/* Whether it has the room, and the features that the kernels need. */
bool tb_gpu_can_run(const struct tb_gpu *gpu, const struct tb_program *program);

/* What one thread needs to keep one program in flight. Its buffers are reused from job to job. */
struct tb_gpu_lane;

struct tb_gpu_lane *tb_gpu_lane_open(struct tb_gpu *gpu, struct tb_error *err);
void tb_gpu_lane_close(struct tb_gpu_lane *lane); /* takes NULL */

/* Makes room for a program, and gives host memory for its inputs and outputs. */
uint8_t *tb_gpu_lane_reserve(struct tb_gpu_lane *lane, const struct tb_program *program,
                             struct tb_error *err);

/* Uploads, runs, downloads and waits. */
bool tb_gpu_lane_run(struct tb_gpu_lane *lane, const struct tb_program *program,
                     struct tb_error *err);

#endif
