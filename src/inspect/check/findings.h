/* findings.h: what the parts of `check` share. */
#ifndef TB_FINDINGS_H
#define TB_FINDINGS_H

#include "stage/packing.h"

struct tb_checker {
    struct tb_folder *folder;
    struct tb_packing packing;
    json_t *findings;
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

bool tb_check_maps(struct tb_checker *checker, struct tb_error *err);
bool tb_check_atlas(struct tb_checker *checker, struct tb_error *err);

#endif
