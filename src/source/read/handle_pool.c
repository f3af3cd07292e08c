#include "source/read/handle_pool.h"

#include "base/os/sync.h"

#include <string.h>

enum { MOST_IDLE = 96 };

static struct {
    struct tb_mutex lock;
    int count;
    struct idle {
        const void *owner;
        void *handle;
        void (*close)(void *handle);
    } idle[MOST_IDLE]; /* the oldest first */
} pool = {.lock = TB_MUTEX_INIT};

static struct idle take_at(int index)
{
    struct idle taken = pool.idle[index];
    memmove(&pool.idle[index], &pool.idle[index + 1], (--pool.count - index) * sizeof taken);
    return taken;
}

static struct idle take(const void *owner)
{
    struct idle taken = {0};
    tb_lock(&pool.lock);
    for (int i = pool.count - 1; i >= 0 && !taken.handle; i--)
        if (pool.idle[i].owner == owner)
            taken = take_at(i);
    tb_unlock(&pool.lock);
    return taken;
}

void *tb_idle_take(const void *owner)
{
    return take(owner).handle;
}

void tb_idle_keep(const void *owner, void *handle, void (*close)(void *handle))
{
    tb_lock(&pool.lock);
    struct idle oldest = pool.count == MOST_IDLE ? take_at(0) : (struct idle){0};
    pool.idle[pool.count++] = (struct idle){owner, handle, close};
    tb_unlock(&pool.lock);
    if (oldest.handle)
        oldest.close(oldest.handle);
}

void tb_idle_close_all(const void *owner)
{
    for (struct idle taken; (taken = take(owner)).handle;)
        taken.close(taken.handle);
}
