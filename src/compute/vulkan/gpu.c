/* Opening a Vulkan device, its queues and a pipeline for each kernel. */
#include "compute/vulkan/internal.h"
#include "crop.spv.h"
#include "cut.spv.h"
#include "derive.spv.h"
#include "enlarge.spv.h"
#include "gullies.spv.h"
#include "judge.spv.h"
#include "pack.spv.h"
#include "paint.spv.h"
#include "reduce.spv.h"
#include "relief.spv.h"
#include "smooth.spv.h"
#include "soil.spv.h"
#include "survey.spv.h"
#include "tent.spv.h"

#include <stdlib.h>

static bool choose_device(struct tb_gpu *gpu, bool software_too, struct tb_error *err)
{
    VkPhysicalDevice devices[TB_MAX_GPUS];
    int count;
    if (!tb_vulkan_find(&gpu->instance, devices, &count, err))
        return false;
    gpu->physical = devices[0];
    vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
    vkGetPhysicalDeviceFeatures(gpu->physical, &gpu->features);
    return software_too || gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ||
           tb_fail(err, TB_NO_DEVICE, "the only Vulkan device is a software one");
}

static bool create_device(struct tb_gpu *gpu, struct tb_error *err)
{
    static const float priorities[] = {1, 1};
    uint32_t compute_queues = 0, copy_queues = 0;
    int compute = tb_vulkan_family(gpu->physical, VK_QUEUE_COMPUTE_BIT, 0, &compute_queues);
    int copy = tb_vulkan_family(gpu->physical, VK_QUEUE_TRANSFER_BIT,
                                VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, &copy_queues);
    copy_queues = TB_MIN(copy_queues, 2);
    VkDeviceQueueCreateInfo queues[] = {
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, compute, 1, priorities},
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, copy, copy_queues, priorities},
    };
    static const char *const subset = "VK_KHR_portability_subset"; /* required where offered */
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = copy_queues ? 2 : 1,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = tb_vulkan_has_extension(gpu->physical, subset),
        .ppEnabledExtensionNames = &subset,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = gpu->features.shaderInt64},
    };
    VkDevice device;
    if (!TB_VK(err, vkCreateDevice, gpu->physical, &info, NULL, &device))
        return false;
    gpu->device = device;
    for (int phase = 0; phase < TB_PHASES; phase++) {
        struct tb_gpu_queue *queue = &gpu->queues[phase];
        bool copies = phase != TB_COMPUTE && copy_queues > 0;
        queue->family = copies ? copy : compute;
        vkGetDeviceQueue(device, queue->family,
                         copies && phase == TB_DOWNLOAD ? copy_queues - 1 : 0, &queue->handle);
    }
    return true;
}

static bool create_layouts(struct tb_gpu *gpu, struct tb_error *err)
{
    VkDescriptorSetLayoutBinding arena = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                          VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &arena,
    };
    VkPushConstantRange step = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct tb_step)};
    VkPipelineLayoutCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &step,
    };
    return TB_VK(err, vkCreateDescriptorSetLayout, gpu->device, &set, NULL, &gpu->set_layout) &&
           TB_VK(err, vkCreatePipelineLayout, gpu->device, &pipeline, NULL, &gpu->pipeline_layout);
}

static bool create_pipeline(struct tb_gpu *gpu, enum tb_kernel kernel, struct tb_error *err)
{
#define SHADER(name) \
    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, sizeof name##_spirv, name##_spirv},
    static const VkShaderModuleCreateInfo shaders[] = {TB_KERNELS(SHADER)};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = gpu->pipeline_layout,
    };
    if (!TB_VK(err, vkCreateShaderModule, gpu->device, &shaders[kernel], NULL, &info.stage.module))
        return false;
    bool ok = TB_VK(err, vkCreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                    &gpu->pipelines[kernel]);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return ok;
}

bool tb_gpu_compile(struct tb_gpu *gpu, const struct tb_program *program, struct tb_error *err)
{
    bool ok = true;
    tb_lock(&gpu->compiling);
    for (int i = 0; ok && i < program->step_count; i++)
        ok = gpu->pipelines[program->steps[i].kernel] ||
             create_pipeline(gpu, program->steps[i].kernel, err);
    tb_unlock(&gpu->compiling);
    return ok;
}

struct tb_gpu *tb_gpu_open(bool software_too, struct tb_error *err)
{
    struct tb_gpu *gpu = tb_alloc(1, sizeof *gpu, err);
    if (!gpu)
        return NULL;
    gpu->submitting = gpu->compiling = (struct tb_mutex)TB_MUTEX_INIT;
    if (choose_device(gpu, software_too, err) && create_device(gpu, err) &&
        create_layouts(gpu, err))
        return gpu;
    tb_gpu_close(gpu);
    return NULL;
}

void tb_gpu_close(struct tb_gpu *gpu)
{
    if (gpu && gpu->device) {
        for (int kernel = 0; kernel < TB_KERNEL_COUNT; kernel++)
            vkDestroyPipeline(gpu->device, gpu->pipelines[kernel], NULL);
        vkDestroyPipelineLayout(gpu->device, gpu->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu && gpu->instance)
        vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}

const char *tb_gpu_name(const struct tb_gpu *gpu)
{
    return gpu->properties.deviceName;
}

bool tb_gpu_can_run(const struct tb_gpu *gpu, const struct tb_program *program)
{
    for (int i = 0; !gpu->features.shaderInt64 && i < program->step_count; i++)
        if (program->steps[i].kernel >= TB_KERNEL_enlarge)
            return false;
    return tb_program_start(program, TB_REGIONS) <= gpu->properties.limits.maxStorageBufferRange;
}
