/* report.h: printing what a run has to say. */
#ifndef TB_REPORT_H
#define TB_REPORT_H

#include "cli/options/common.h"

/* A progress line on standard error; for a terminal only. */
void tb_print_progress(const char *phase, size_t done, size_t total);

/* The object that --json prints. A new reference. */
json_t *tb_report_json(const struct tb_run *run, const struct tb_error *outcome);

/* Returns the exit code. */
int tb_print_report(const struct tb_run *run, const struct tb_report_options *options,
                    const struct tb_error *outcome);

#endif
