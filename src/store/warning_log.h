/* warning_log.h: the warnings and notes that a folder's stages gave, kept for reports.
 *
 * They name the user's files, so they live in .cache and not in the manifest. */
#ifndef TB_WARNING_LOG_H
#define TB_WARNING_LOG_H

#include "base/run.h"

struct tb_warning_log {
    json_t *stages;            /* [[{id, message, note}]], by stage; NULL when they are not known */
    bool running;              /* whether this run has started a stage */
    int stage;                 /* the last that it started */
    size_t filed, filed_notes; /* how many of the run's are in `stages` */
};

void tb_warning_log_load(struct tb_warning_log *log, const char *path);

/* Forgets the warnings of a stage and all after it. The run's next ones are that stage's. */
void tb_warning_log_start(struct tb_warning_log *log, const struct tb_run *run, int stage);

/* A failure is ignored: the log is a convenience. */
void tb_warning_log_save(struct tb_warning_log *log, const struct tb_run *run, const char *path);

#endif
