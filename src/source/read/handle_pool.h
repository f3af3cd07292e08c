/* handle_pool.h: open handles that nobody is using. A mosaic may have more files than a process may
 * keep open, so the oldest are closed. Safe from many threads. */
#ifndef TB_HANDLE_POOL_H
#define TB_HANDLE_POOL_H

/* One of the owner's, or NULL. */
void *tb_idle_take(const void *owner);
void tb_idle_keep(const void *owner, void *handle, void (*close)(void *handle));
void tb_idle_close_all(const void *owner);

#endif
