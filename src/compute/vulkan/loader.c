/* volk is shipped as source, and compiled here. */
#define VOLK_IMPLEMENTATION
#include <volk.h>
