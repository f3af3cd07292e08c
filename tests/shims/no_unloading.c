/* Linked into sanitized builds. What a Vulkan driver keeps for good would look leaked, by no
 * library that can be named, once the loader had unloaded it. */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
