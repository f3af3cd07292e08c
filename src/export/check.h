/* check.h: the part of `check` that verifies exports. */
#ifndef TB_EXPORT_CHECK_H
#define TB_EXPORT_CHECK_H

#include "inspect/check/findings.h"

/* Every export that the checker's terrain is known to have. */
bool tb_check_exports(struct tb_checker *checker, struct tb_error *err);

/* Whether a folder holds an export, and no terrain. */
bool tb_is_export_folder(const char *path);
bool tb_check_export_folder(struct tb_checker *checker, const char *path, struct tb_error *err);

#endif
