/* depfile.h: the files that a build read, as a rule for Make or Ninja. */
#ifndef TB_DEPFILE_H
#define TB_DEPFILE_H

#include "base/run.h"

/* Fails if writing would replace some other kind of file. */
bool tb_may_write_depfile(const struct tb_run *run, const char *path, struct tb_error *err);

bool tb_write_depfile(struct tb_run *run, const char *path, const char *target,
                      struct tb_error *err);

#endif
