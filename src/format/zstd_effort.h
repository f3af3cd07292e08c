/* zstd_effort.h: how hard libzstd should look for repeats. */
#ifndef TB_ZSTD_EFFORT_H
#define TB_ZSTD_EFFORT_H

#include <zstd.h>

struct tb_zstd_effort {
    int level;
    int hash_log, window_log; /* 0 leaves them to the level */
};

/* Left to itself, level 12 takes over 40 MB for each of the many streams that are open at once. */
#define TB_ZSTD_BEST ((struct tb_zstd_effort){.level = 12, .hash_log = 17, .window_log = 19})

static inline void tb_zstd_set_effort(ZSTD_CCtx *packer, struct tb_zstd_effort effort)
{
    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, effort.level);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_hashLog, effort.hash_log);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, effort.window_log);
}

#endif
