#include "source/read/idle.h"

#include <pthread.h>
#include <string.h>

enum { MOST_IDLE = 96 };

static struct {
    pthread_mutex_t lock;
    int count;
    struct idle {
        const void *owner;
        void *handle;
        void (*close)(void *handle);
    } idle[MOST_IDLE]; /* the oldest first */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct idle take_at(int index)
{
    struct idle taken = pool.idle[index];
    memmove(&pool.idle[index], &pool.idle[index + 1], (--pool.count - index) * sizeof taken);
    return taken;
}

static struct idle take(const void *owner)
{
    struct idle taken = {0};
    pthread_mutex_lock(&pool.lock);
    for (int i = pool.count - 1; i >= 0 && !taken.handle; i--)
        if (pool.idle[i].owner == owner)
            taken = take_at(i);
    pthread_mutex_unlock(&pool.lock);
    return taken;
}

void *tb_idle_take(const void *owner)
{
    return take(owner).handle;
}

void tb_idle_keep(const void *owner, void *handle, void (*close)(void *handle))
{
    pthread_mutex_lock(&pool.lock);
    struct idle oldest = pool.count == MOST_IDLE ? take_at(0) : (struct idle){0};
    pool.idle[pool.count++] = (struct idle){owner, handle, close};
    pthread_mutex_unlock(&pool.lock);
    if (oldest.handle)
        oldest.close(oldest.handle);
}

void tb_idle_close_all(const void *owner)
{
    for (struct idle taken; (taken = take(owner)).handle;)
        taken.close(taken.handle);
}
