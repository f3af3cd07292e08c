/* findings.h: what the parts of `check` share. */
#ifndef TB_CHECK_FINDINGS_H
#define TB_CHECK_FINDINGS_H

#include "stage/control/packing.h"

struct tb_checker {
    struct tb_run *run;
    const struct tb_budgets *budgets;
    struct tb_folder *folder; /* NULL when an export is checked alone */
    struct tb_packing packing;
    json_t *findings;
    size_t files;
    uint64_t bytes;
};

void tb_add_finding(struct tb_checker *checker, const char *id, const char *file,
                    const char *format, ...) TB_PRINTF(4, 5);

/* A file that cannot be read is a finding; any other failure stays one, and gives false. */
bool tb_add_unreadable(struct tb_checker *checker, const char *file,
                       const struct tb_error *failure);

/* Texels that break one rule. Start from {0}. The first is the northmost, then the westmost. */
struct tb_faults {
    uint64_t count;
    int x, y;
};

void tb_faults_add(struct tb_faults *faults, struct tb_faults more);

bool tb_names_missing_layer(const struct tb_checker *checker, uint32_t word);

/* Findings name the files as in `shown_folder`, unless that is NULL. `editable` is NULL, or shell
 * patterns of the files that need not match their hashes. */
bool tb_check_files(struct tb_checker *checker, const struct tb_publisher *files,
                    const char *shown_folder, const char *const *editable, struct tb_error *err);
bool tb_check_maps(struct tb_checker *checker, struct tb_error *err);
bool tb_check_atlas(struct tb_checker *checker, struct tb_error *err);

#endif
