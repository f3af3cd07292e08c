/* Finding Vulkan devices. */
#include "compute/vulkan/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In order of preference. */
static const struct {
    VkPhysicalDeviceType type;
    const char *name;
} kinds[] = {
    {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"},
    {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
    {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
    {VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
    {VK_PHYSICAL_DEVICE_TYPE_CPU, "software"},
};

bool tb_vulkan_check(VkResult result, const char *call, struct tb_error *err)
{
    if (result == VK_SUCCESS)
        return true;
    const char *meaning = result == VK_ERROR_DEVICE_LOST            ? "the device was lost"
                          : result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? "the device is out of memory"
                          : result == VK_ERROR_OUT_OF_HOST_MEMORY   ? "out of memory"
                          : result == VK_TIMEOUT                    ? "no answer"
                                                                    : "failed";
    return tb_fail(err, TB_SYSTEM, "%s: %s, VkResult %d", call, meaning, result);
}

int tb_vulkan_family(VkPhysicalDevice device, VkQueueFlags wanted, VkQueueFlags unwanted,
                     uint32_t *queue_count)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = TB_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & (wanted | unwanted)) == wanted) {
            *queue_count = families[i].queueCount;
            return (int)i;
        }
    return -1;
}

static VkResult list_extensions(VkPhysicalDevice device, uint32_t *count,
                                VkExtensionProperties *list)
{
    return device ? vkEnumerateDeviceExtensionProperties(device, NULL, count, list)
                  : vkEnumerateInstanceExtensionProperties(NULL, count, list);
}

bool tb_vulkan_has_extension(VkPhysicalDevice device, const char *name)
{
    uint32_t count = 0;
    struct tb_error ignored;
    list_extensions(device, &count, NULL);
    VkExtensionProperties *list = tb_alloc(count + 1, sizeof *list, &ignored);
    if (!list || list_extensions(device, &count, list) < 0)
        count = 0;
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(list[i].extensionName, name) == 0;
    free(list);
    return found;
}

/* The loader hides drivers that fall short of Vulkan, such as MoltenVK, unless it is asked for
 * them. What they lack concerns drawing. Their devices need the second extension. */
static VkResult create_instance(VkInstance *instance)
{
    static const char *const wanted[] = {"VK_KHR_portability_enumeration",
                                         "VK_KHR_get_physical_device_properties2"};
    enum { ENUMERATE_PORTABILITY = 1 }; /* older headers have no name for it */
    const char *extensions[TB_COUNT(wanted)];
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "terrabake",
        .apiVersion = VK_API_VERSION_1_0,
    };
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .ppEnabledExtensionNames = extensions};
    for (size_t i = 0; i < TB_COUNT(wanted); i++)
        if (tb_vulkan_has_extension(VK_NULL_HANDLE, wanted[i])) {
            extensions[info.enabledExtensionCount++] = wanted[i];
            info.flags |= i == 0 ? ENUMERATE_PORTABILITY : 0;
        }
    return vkCreateInstance(&info, NULL, instance);
}

bool tb_vulkan_find(VkInstance *instance, VkPhysicalDevice devices[TB_MAX_GPUS], int *count,
                    struct tb_error *err)
{
    *instance = VK_NULL_HANDLE;
    *count = 0;
    if (volkInitialize() != VK_SUCCESS)
        return tb_fail(err, TB_NO_DEVICE, "no Vulkan loader (" TB_VULKAN_LOADER ") is installed");
    if (create_instance(instance) != VK_SUCCESS) {
        *instance = VK_NULL_HANDLE;
        return tb_fail(err, TB_NO_DEVICE, "no working Vulkan driver is installed");
    }
    volkLoadInstance(*instance);

    VkPhysicalDevice found[TB_MAX_GPUS];
    uint32_t found_count = TB_MAX_GPUS, queues;
    if (vkEnumeratePhysicalDevices(*instance, &found_count, found) < 0)
        found_count = 0;
    for (size_t kind = 0; kind < TB_COUNT(kinds); kind++)
        for (uint32_t i = 0; i < found_count; i++) {
            VkPhysicalDeviceProperties properties;
            vkGetPhysicalDeviceProperties(found[i], &properties);
            if (properties.deviceType == kinds[kind].type &&
                properties.limits.maxComputeWorkGroupInvocations >= TB_GROUP_SIZE &&
                properties.limits.maxComputeWorkGroupSize[0] >= TB_GROUP_SIZE &&
                tb_vulkan_family(found[i], VK_QUEUE_COMPUTE_BIT, 0, &queues) >= 0)
                devices[(*count)++] = found[i];
        }
    return *count > 0 || tb_fail(err, TB_NO_DEVICE, "Vulkan finds no device that can compute");
}

bool tb_gpu_list(struct tb_gpu_info infos[TB_MAX_GPUS], int *count, struct tb_error *err)
{
    VkInstance instance;
    VkPhysicalDevice devices[TB_MAX_GPUS];
    bool ok = tb_vulkan_find(&instance, devices, count, err);
    for (int i = 0; i < *count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        infos[i] = (struct tb_gpu_info){
            .hardware = properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
            .api_major = VK_API_VERSION_MAJOR(properties.apiVersion),
            .api_minor = VK_API_VERSION_MINOR(properties.apiVersion),
        };
        snprintf(infos[i].name, sizeof infos[i].name, "%s", properties.deviceName);
        for (size_t kind = 0; kind < TB_COUNT(kinds); kind++)
            if (kinds[kind].type == properties.deviceType)
                infos[i].kind = kinds[kind].name;
    }
    if (instance)
        vkDestroyInstance(instance, NULL);
    return ok;
}
