/* Recording a program as commands, and running it. */
#include "compute/vulkan/internal.h"

enum { MOST_GROUPS = 65535 }; /* the least that Vulkan promises */
static const uint64_t patience_ns = UINT64_C(120) * 1000 * 1000 * 1000;

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags writer, VkAccessFlags write,
                    VkPipelineStageFlags reader, VkAccessFlags access)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, write, access};
    vkCmdPipelineBarrier(commands, writer, reader, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void dispatch(const struct tb_gpu *gpu, VkCommandBuffer commands, const struct tb_step *step)
{
    bool by_plane = step->kernel == TB_KERNEL_cut || step->kernel == TB_KERNEL_reduce;
    size_t items = ((size_t)step->texels * step->texel_size + 3) / 4;
    size_t groups = (items + TB_GROUP_SIZE - 1) / TB_GROUP_SIZE;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipelines[step->kernel]);
    vkCmdPushConstants(commands, gpu->pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *step,
                       step);
    vkCmdDispatch(commands, TB_MIN(groups, MOST_GROUPS), by_plane ? step->planes : 1, 1);
}

/* Some steps could share a barrier, but validation sees the arena as a whole and would object. */
static void record_steps(const struct tb_gpu_lane *lane, const struct tb_program *program)
{
    VkCommandBuffer commands = lane->commands[TB_COMPUTE];
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, lane->gpu->pipeline_layout, 0,
                            1, &lane->descriptors, 0, NULL);
    for (int i = 0; i < program->step_count; i++) {
        if (i > 0)
            barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
        dispatch(lane->gpu, commands, &program->steps[i]);
    }
}

static bool record(const struct tb_gpu_lane *lane, enum tb_phase phase,
                   const struct tb_program *program, struct tb_error *err)
{
    VkCommandBuffer commands = lane->commands[phase];
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!TB_VK(err, vkResetCommandPool, lane->gpu->device, lane->pools[phase], 0) ||
        !TB_VK(err, vkBeginCommandBuffer, commands, &begin))
        return false;
    VkBufferCopy inputs = {0, 0, program->sizes[TB_INPUT]};
    VkBufferCopy outputs = {inputs.size, inputs.size, program->sizes[TB_OUTPUT]};
    if (phase == TB_UPLOAD && inputs.size > 0)
        vkCmdCopyBuffer(commands, lane->host.handle, lane->arena.handle, 1, &inputs);
    if (phase == TB_COMPUTE)
        record_steps(lane, program);
    if (phase == TB_DOWNLOAD && outputs.size > 0) {
        vkCmdCopyBuffer(commands, lane->arena.handle, lane->host.handle, 1, &outputs);
        barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    }
    return TB_VK(err, vkEndCommandBuffer, commands);
}

static bool submit(const struct tb_gpu_lane *lane, enum tb_phase phase, struct tb_error *err)
{
    VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    bool first = phase == TB_UPLOAD, last = phase == TB_DOWNLOAD;
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = !first,
        .pWaitSemaphores = first ? NULL : &lane->finished[phase - 1],
        .pWaitDstStageMask = &everything,
        .commandBufferCount = 1,
        .pCommandBuffers = &lane->commands[phase],
        .signalSemaphoreCount = !last,
        .pSignalSemaphores = last ? NULL : &lane->finished[phase],
    };
    return TB_VK(err, vkQueueSubmit, lane->gpu->queues[phase].handle, 1, &info,
                 last ? lane->done : VK_NULL_HANDLE);
}

bool tb_gpu_lane_run(struct tb_gpu_lane *lane, const struct tb_program *program,
                     struct tb_error *err)
{
    struct tb_gpu *gpu = lane->gpu;
    bool ok = tb_gpu_compile(gpu, program, err);
    for (int phase = 0; ok && phase < TB_PHASES; phase++)
        ok = record(lane, phase, program, err);
    tb_lock(&gpu->submitting);
    for (int phase = 0; ok && phase < TB_PHASES; phase++)
        ok = submit(lane, phase, err);
    tb_unlock(&gpu->submitting);
    return ok && TB_VK(err, vkWaitForFences, gpu->device, 1, &lane->done, VK_TRUE, patience_ns) &&
           TB_VK(err, vkResetFences, gpu->device, 1, &lane->done);
}
