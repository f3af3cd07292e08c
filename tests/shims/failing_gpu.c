/* Stands in for libvulkan.so.1 in the tests. It passes everything to the loader that REAL_VULKAN
 * names, but reports the device as lost from the FAULT_AT-th call of the function FAULT. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkVoidFunction real;

static int fails(void)
{
    static atomic_long calls;
    const char *at = getenv("FAULT_AT");
    return at && ++calls >= strtol(at, NULL, 10);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    return fails() ? VK_ERROR_DEVICE_LOST : ((PFN_vkQueueSubmit)real)(queue, count, submits, fence);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
    return fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                   : ((PFN_vkAllocateMemory)real)(device, info, callbacks, memory);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name);

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    const char *fault = getenv("FAULT");
    void *loader = dlopen(getenv("REAL_VULKAN"), RTLD_NOW);
    PFN_vkVoidFunction function =
        ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(instance, name);
    if (!fault || strcmp(name, fault) != 0)
        return function;
    real = function;
    return strcmp(name, "vkQueueSubmit") == 0 ? (PFN_vkVoidFunction)submit
                                              : (PFN_vkVoidFunction)allocate;
}
