/* A lane's Vulkan objects and memory. */
#include "compute/vulkan/internal.h"

#include <stdlib.h>

static bool create_descriptors(struct tb_gpu_lane *lane, struct tb_error *err)
{
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &size,
    };
    if (!TB_VK(err, vkCreateDescriptorPool, lane->gpu->device, &pool, NULL, &lane->descriptor_pool))
        return false;
    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = lane->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &lane->gpu->set_layout,
    };
    return TB_VK(err, vkAllocateDescriptorSets, lane->gpu->device, &set, &lane->descriptors);
}

static bool create_commands(struct tb_gpu_lane *lane, enum tb_phase phase, struct tb_error *err)
{
    VkDevice device = lane->gpu->device;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = lane->gpu->queues[phase].family};
    if (!TB_VK(err, vkCreateCommandPool, device, &pool, NULL, &lane->pools[phase]))
        return false;
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = lane->pools[phase],
        .commandBufferCount = 1,
    };
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    return TB_VK(err, vkAllocateCommandBuffers, device, &commands, &lane->commands[phase]) &&
           (phase == TB_DOWNLOAD
                ? TB_VK(err, vkCreateFence, device, &fence, NULL, &lane->done)
                : TB_VK(err, vkCreateSemaphore, device, &semaphore, NULL, &lane->finished[phase]));
}

struct tb_gpu_lane *tb_gpu_lane_open(struct tb_gpu *gpu, struct tb_error *err)
{
    struct tb_gpu_lane *lane = tb_alloc(1, sizeof *lane, err);
    if (!lane)
        return NULL;
    lane->gpu = gpu;
    bool ok = create_descriptors(lane, err);
    for (int phase = 0; ok && phase < TB_PHASES; phase++)
        ok = create_commands(lane, phase, err);
    if (ok)
        return lane;
    tb_gpu_lane_close(lane);
    return NULL;
}

static void free_buffer(VkDevice device, struct tb_gpu_buffer *buffer)
{
    vkDestroyBuffer(device, buffer->handle, NULL);
    vkFreeMemory(device, buffer->memory, NULL);
    *buffer = (struct tb_gpu_buffer){0};
}

void tb_gpu_lane_close(struct tb_gpu_lane *lane)
{
    if (!lane)
        return;
    VkDevice device = lane->gpu->device;
    vkDeviceWaitIdle(device); /* a program that failed part-way may have left work behind */
    for (int phase = 0; phase < TB_PHASES; phase++)
        vkDestroyCommandPool(device, lane->pools[phase], NULL);
    for (size_t i = 0; i < TB_COUNT(lane->finished); i++)
        vkDestroySemaphore(device, lane->finished[i], NULL);
    vkDestroyFence(device, lane->done, NULL);
    vkDestroyDescriptorPool(device, lane->descriptor_pool, NULL);
    free_buffer(device, &lane->host);
    free_buffer(device, &lane->arena);
    free(lane);
}

/* Vulkan lists the better types first, and promises one with `needed` for any buffer. */
static uint32_t memory_type(const struct tb_gpu *gpu, uint32_t allowed,
                            VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked)
{
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (~gpu->memory.memoryTypes[i].propertyFlags & (needed | liked)) == 0)
            return i;
    return liked ? memory_type(gpu, allowed, needed, 0) : 0;
}

static bool grow_buffer(const struct tb_gpu *gpu, struct tb_gpu_buffer *buffer, size_t size,
                        bool on_host, struct tb_error *err)
{
    VkDevice device = gpu->device;
    free_buffer(device, buffer);
    /* Allocating is slow, so leave room. */
    size = TB_MIN(size + size / 4, gpu->properties.limits.maxStorageBufferRange);
    uint32_t families[] = {gpu->queues[TB_COMPUTE].family, gpu->queues[TB_UPLOAD].family};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (on_host ? 0 : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
        .sharingMode =
            families[0] == families[1] ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
        .queueFamilyIndexCount = TB_COUNT(families),
        .pQueueFamilyIndices = families,
    };
    if (!TB_VK(err, vkCreateBuffer, device, &info, NULL, &buffer->handle))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = on_host ? memory_type(gpu, needs.memoryTypeBits,
                                                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                     VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                                 VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                                   : memory_type(gpu, needs.memoryTypeBits, 0,
                                                 VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
    };
    bool ok =
        TB_VK(err, vkAllocateMemory, device, &allocation, NULL, &buffer->memory) &&
        TB_VK(err, vkBindBufferMemory, device, buffer->handle, buffer->memory, 0) &&
        (!on_host || TB_VK(err, vkMapMemory, device, buffer->memory, 0, size, 0, &buffer->mapped));
    buffer->size = ok ? size : 0;
    return ok;
}

uint8_t *tb_gpu_lane_reserve(struct tb_gpu_lane *lane, const struct tb_program *program,
                             struct tb_error *err)
{
    size_t shared = TB_MAX(tb_program_start(program, TB_SCRATCH), 1);
    size_t whole = tb_program_start(program, TB_REGIONS);
    if (shared > lane->host.size && !grow_buffer(lane->gpu, &lane->host, shared, true, err))
        return NULL;
    if (whole <= lane->arena.size)
        return lane->host.mapped;
    if (!grow_buffer(lane->gpu, &lane->arena, whole, false, err))
        return NULL;
    VkDescriptorBufferInfo arena = {lane->arena.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = lane->descriptors,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = &arena,
    };
    vkUpdateDescriptorSets(lane->gpu->device, 1, &write, 0, NULL);
    return lane->host.mapped;
}
