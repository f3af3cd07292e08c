#include "base/os/sync.h"

#include "base/grid.h"

#include <sched.h>

void tb_lock(struct tb_mutex *mutex)
{
    pthread_mutex_lock(&mutex->handle);
}

void tb_unlock(struct tb_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->handle);
}

void tb_wait(struct tb_signal *signal, struct tb_mutex *mutex)
{
    pthread_cond_wait(&signal->handle, &mutex->handle);
}

void tb_wake_one(struct tb_signal *signal)
{
    pthread_cond_signal(&signal->handle);
}

void tb_wake_all(struct tb_signal *signal)
{
    pthread_cond_broadcast(&signal->handle);
}

void tb_do_once(struct tb_once *once, void (*task)(void))
{
    pthread_once(&once->handle, task);
}

bool tb_thread_start(struct tb_thread *thread, void *(*task)(void *), void *context)
{
    return pthread_create(&thread->handle, NULL, task, context) == 0;
}

void tb_thread_join(struct tb_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

int tb_core_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return TB_MIN(CPU_COUNT(&allowed), TB_MAX_JOBS);
}
