/* internal.h: what the parts of the Vulkan back end share. */
#ifndef TB_VULKAN_INTERNAL_H
#define TB_VULKAN_INTERNAL_H

#include "base/os/sync.h"
#include "compute/vulkan/gpu.h"

#include <volk.h>

/* A program passes through these in turn. Where the card has copy engines, one lane's upload
 * overlaps another's steps and a third's download. */
enum tb_phase { TB_UPLOAD, TB_COMPUTE, TB_DOWNLOAD, TB_PHASES };

struct tb_gpu_queue {
    uint32_t family;
    VkQueue handle;
};

struct tb_gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceFeatures features;
    VkDevice device;
    struct tb_gpu_queue queues[TB_PHASES]; /* some may be the same */
    struct tb_mutex submitting, compiling;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkPipeline pipelines[TB_KERNEL_COUNT];
};

struct tb_gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    size_t size;
    void *mapped;
};

struct tb_gpu_lane {
    struct tb_gpu *gpu;
    struct tb_gpu_buffer host, arena;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors;
    VkCommandPool pools[TB_PHASES];
    VkCommandBuffer commands[TB_PHASES];
    VkSemaphore finished[TB_PHASES - 1];
    VkFence done;
};

/* Makes the pipelines of those kernels that no program has used yet. */
bool tb_gpu_compile(struct tb_gpu *gpu, const struct tb_program *program, struct tb_error *err);

/* True on success; otherwise err names the call. */
#define TB_VK(err, call, ...) tb_vulkan_check(call(__VA_ARGS__), #call, err)
bool tb_vulkan_check(VkResult result, const char *call, struct tb_error *err);

/* Opens the loader and finds the devices that can compute, best first. Destroy the instance,
 * unless it is still null, whether or not this succeeds. */
bool tb_vulkan_find(VkInstance *instance, VkPhysicalDevice devices[TB_MAX_GPUS], int *count,
                    struct tb_error *err);

/* Of a device or, given none, of the loader and its drivers. */
bool tb_vulkan_has_extension(VkPhysicalDevice device, const char *name);

/* The first queue family that can do all of `wanted` and none of `unwanted`, or -1. */
int tb_vulkan_family(VkPhysicalDevice device, VkQueueFlags wanted, VkQueueFlags unwanted,
                     uint32_t *queue_count);

#endif
