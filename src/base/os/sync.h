/* sync.h: the system's threads and locks. Most work wants base/threads.h instead. */
#ifndef TB_SYNC_H
#define TB_SYNC_H

#include <pthread.h>
#include <stdbool.h>

struct tb_mutex {
    pthread_mutex_t handle;
};

struct tb_signal {
    pthread_cond_t handle;
};

struct tb_once {
    pthread_once_t handle;
};

struct tb_thread {
    pthread_t handle;
};

/* clang-format off */
#define TB_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define TB_SIGNAL_INIT {PTHREAD_COND_INITIALIZER}
#define TB_ONCE_INIT {PTHREAD_ONCE_INIT}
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
