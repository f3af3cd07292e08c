/* check.h: verifying a terrain folder against its manifest and against what it promises. */
#ifndef TB_CHECK_H
#define TB_CHECK_H

#include "inspect/check/findings.h"

/* NAN for no limit. */
struct tb_budgets {
    double max_dropped; /* percent of all weight */
    double max_size;    /* megabytes */
};

struct tb_checker tb_check_start(struct tb_run *run, const struct tb_budgets *budgets);
bool tb_check_terrain(struct tb_checker *checker, struct tb_folder *folder, struct tb_error *err);

/* Reports what was found under "findings", and fails with TB_FOUND if there is anything. */
bool tb_check_finish(struct tb_checker *checker, const char *path, struct tb_error *err);

#endif
