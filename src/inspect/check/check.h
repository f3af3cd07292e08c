/* check.h: verifying a terrain folder against its manifest and against what it promises. */
#ifndef TB_CHECK_H
#define TB_CHECK_H

#include "store/folder.h"

/* NAN for no limit. */
struct tb_budgets {
    double max_dropped; /* percent of all weight */
    double max_size;    /* megabytes */
};

/* Reports what it finds under "findings", and fails with TB_FOUND if there is anything. */
bool tb_check(struct tb_folder *folder, const struct tb_budgets *budgets, struct tb_error *err);

#endif
