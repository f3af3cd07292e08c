/* Opening a Vulkan device, its queues and a pipeline for each kernel. */
#include "compute/vulkan/internal.h"
#include "crop.spv.h"
#include "cut.spv.h"
#include "derive.spv.h"
#include "judge.spv.h"
#include "pack.spv.h"
#include "reduce.spv.h"
#include "smooth.spv.h"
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
    return software_too || gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ||
           tb_fail(err, TB_NO_DEVICE, "the only Vulkan device is a software one");
}

static bool create_device(struct tb_gpu *gpu, struct tb_error *err)
{
    static const float priorities[] = {1, 1};
    uint32_t unused, copy_queues = 0;
    int compute = tb_vulkan_family(gpu->physical, VK_QUEUE_COMPUTE_BIT, 0, &unused);
    int copy = tb_vulkan_family(gpu->physical, VK_QUEUE_TRANSFER_BIT,
                                VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, &copy_queues);
    copy_queues = TB_MIN(copy_queues, TB_COUNT(priorities));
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

struct tb_gpu *tb_gpu_open(bool software_too, struct tb_error *err)
{
    struct tb_gpu *gpu = tb_alloc(1, sizeof *gpu, err);
    if (!gpu)
        return NULL;
    gpu->submitting = (struct tb_mutex)TB_MUTEX_INIT;
    bool ok = choose_device(gpu, software_too, err) && create_device(gpu, err) &&
              create_layouts(gpu, err);
    for (int kernel = 0; ok && kernel < TB_KERNEL_COUNT; kernel++)
        ok = create_pipeline(gpu, kernel, err);
    if (ok)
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

size_t tb_gpu_largest_arena(const struct tb_gpu *gpu)
{
    return gpu->properties.limits.maxStorageBufferRange;
}
