/* platform.h: the types and words that differ from one system to the next. */
#ifndef TB_PLATFORM_H
#define TB_PLATFORM_H

#ifdef _WIN32

#include <stdint.h>
#include <stdio.h>

/* Each of Windows' own is one pointer, so windows.h and its macros can stay out of other files. */
typedef void *tb_os_mutex, *tb_os_signal, *tb_os_once, *tb_os_thread;
#define TB_OS_MUTEX_INIT NULL
#define TB_OS_SIGNAL_INIT NULL
#define TB_OS_ONCE_INIT NULL

typedef struct {
    void *handle;
    uint64_t locked_folder;
} tb_os_file;

#define TB_SLASHES "/\\"
#define TB_PRINTF_DIALECT __MINGW_PRINTF_FORMAT
#define TB_VULKAN_LOADER "vulkan-1.dll"

#else

#include <pthread.h>

typedef pthread_mutex_t tb_os_mutex;
typedef pthread_cond_t tb_os_signal;
typedef pthread_once_t tb_os_once;
typedef pthread_t tb_os_thread;
#define TB_OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define TB_OS_SIGNAL_INIT PTHREAD_COND_INITIALIZER
#define TB_OS_ONCE_INIT PTHREAD_ONCE_INIT

typedef int tb_os_file;

#define TB_SLASHES "/"
#define TB_PRINTF_DIALECT printf
#define TB_VULKAN_LOADER "libvulkan.so.1"

#endif

#endif
