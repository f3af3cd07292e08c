/* run_compute SPIRV INPUT UNIFORMS OUTPUT BYTES GROUPS: runs a compute shader on lavapipe.
 * Binding 0 is the uniform block, 1 the input and 2 the output, of BYTES bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { BINDINGS = 3, LARGEST = 16 << 20 };

#define NEED(condition)                                               \
    do {                                                              \
        if (!(condition)) {                                           \
            fprintf(stderr, "run_compute: failed: %s\n", #condition); \
            exit(1);                                                  \
        }                                                             \
    } while (0)
#define VK(call) NEED((call) == VK_SUCCESS)
#define INFO(Name, TYPE, ...)                          \
    &(Vk##Name)                                        \
    {                                                  \
        .sType = VK_STRUCTURE_TYPE_##TYPE, __VA_ARGS__ \
    }

static VkDevice device;

static size_t load(const char *path, void *data)
{
    FILE *file = fopen(path, "rb");
    NEED(file);
    size_t size = fread(data, 1, LARGEST, file);
    fclose(file);
    return size;
}

static void open_lavapipe(void)
{
    VkInstance instance;
    VkPhysicalDevice all[16], lavapipe = VK_NULL_HANDLE;
    uint32_t count = 16;
    VK(vkCreateInstance(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO), NULL, &instance));
    VK(vkEnumeratePhysicalDevices(instance, &count, all));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (properties.vendorID == VK_VENDOR_ID_MESA)
            lavapipe = all[i];
    }
    NEED(lavapipe);
    VK(vkCreateDevice(
        lavapipe,
        INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
             .pQueueCreateInfos = INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                       .queueCount = 1, .pQueuePriorities = &(float){1})),
        NULL, &device));
}

static VkDescriptorType type_of(uint32_t binding)
{
    return binding ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

/* lavapipe has one memory type, which the host sees coherently. */
static void *bind_buffer(VkDescriptorSet set, uint32_t binding)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VK(vkCreateBuffer(
        device,
        INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = LARGEST,
             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT),
        NULL, &buffer));
    VK(vkAllocateMemory(device,
                        INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = LARGEST),
                        NULL, &memory));
    VK(vkBindBufferMemory(device, buffer, memory, 0));
    VK(vkMapMemory(device, memory, 0, LARGEST, 0, &mapped));
    VkDescriptorBufferInfo range = {buffer, 0, binding ? LARGEST : 4096};
    vkUpdateDescriptorSets(device, 1,
                           INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
                                .dstBinding = binding, .descriptorCount = 1,
                                .descriptorType = type_of(binding), .pBufferInfo = &range),
                           0, NULL);
    return mapped;
}

static VkDescriptorSet make_set(VkPipelineLayout *pipeline_layout)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorPoolSize sizes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, type_of(i), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        sizes[i] = (VkDescriptorPoolSize){type_of(i), 1};
    }
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VK(vkCreateDescriptorSetLayout(device,
                                   INFO(DescriptorSetLayoutCreateInfo,
                                        DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS,
                                        .pBindings = bindings),
                                   NULL, &layout));
    VK(vkCreatePipelineLayout(device,
                              INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = 1, .pSetLayouts = &layout),
                              NULL, pipeline_layout));
    VK(vkCreateDescriptorPool(device,
                              INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                   .maxSets = 1, .poolSizeCount = BINDINGS, .pPoolSizes = sizes),
                              NULL, &pool));
    VK(vkAllocateDescriptorSets(device,
                                INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                     .descriptorPool = pool, .descriptorSetCount = 1,
                                     .pSetLayouts = &layout),
                                &set));
    return set;
}

static VkPipeline make_pipeline(const char *path, VkPipelineLayout layout)
{
    static uint32_t code[LARGEST / 4];
    size_t size = load(path, code);
    VkShaderModule module;
    VkPipeline pipeline;
    VK(vkCreateShaderModule(
        device,
        INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code),
        NULL, &module));
    VK(vkCreateComputePipelines(
        device, VK_NULL_HANDLE, 1,
        INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
             .stage =
                 *INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                       .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main")),
        NULL, &pipeline));
    return pipeline;
}

static void dispatch(VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set,
                     uint32_t groups)
{
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    VK(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL,
                           &pool));
    VK(vkAllocateCommandBuffers(device,
                                INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = pool, .commandBufferCount = 1),
                                &commands));
    VK(vkBeginCommandBuffer(commands, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, groups, 1, 1);
    VK(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(device, 0, 0, &queue);
    VK(vkQueueSubmit(
        queue, 1,
        INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
        VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
}

int main(int count, char **words)
{
    NEED(count == 7);
    open_lavapipe();
    VkPipelineLayout layout;
    VkDescriptorSet set = make_set(&layout);
    load(words[3], bind_buffer(set, 0));
    load(words[2], bind_buffer(set, 1));
    const void *results = bind_buffer(set, 2);
    size_t size = strtoul(words[5], NULL, 10);
    NEED(size <= LARGEST);
    dispatch(make_pipeline(words[1], layout), layout, set, strtoul(words[6], NULL, 10));
    FILE *output = fopen(words[4], "wb");
    NEED(output && fwrite(results, 1, size, output) == size && fclose(output) == 0);
    return 0;
}
