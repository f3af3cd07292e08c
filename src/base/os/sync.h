/* sync.h: the system's threads and locks. Most work wants base/threads.h instead. */
#ifndef TB_SYNC_H
#define TB_SYNC_H

#include "base/os/platform.h"

#include <stdbool.h>

struct tb_mutex {
    tb_os_mutex handle;
};

struct tb_signal {
    tb_os_signal handle;
};

struct tb_once {
    tb_os_once handle;
};

struct tb_thread {
    tb_os_thread handle;
};

/* clang-format off */
#define TB_MUTEX_INIT {TB_OS_MUTEX_INIT}
#define TB_SIGNAL_INIT {TB_OS_SIGNAL_INIT}
#define TB_ONCE_INIT {TB_OS_ONCE_INIT}
/* clang-format on */

void tb_lock(struct tb_mutex *mutex);
void tb_unlock(struct tb_mutex *mutex);

/* Gives up the mutex while it waits, and may wake for no reason. */
void tb_wait(struct tb_signal *signal, struct tb_mutex *mutex);
void tb_wake_one(struct tb_signal *signal);
void tb_wake_all(struct tb_signal *signal);

void tb_do_once(struct tb_once *once, void (*task)(void));

bool tb_thread_start(struct tb_thread *thread, void *(*task)(void *), void *context);
void tb_thread_join(struct tb_thread *thread);

/* The cores that this process may use. */
int tb_core_count(void);

enum { TB_MAX_JOBS = 256 };

#endif
