/* targets.h: a fuzzing target for each parser, for libFuzzer and for replaying what it found. */
#ifndef TB_FUZZ_TARGETS_H
#define TB_FUZZ_TARGETS_H

#include "base/error.h"

#include <stdint.h>

struct fuzz_target;

/* Ends the process, listing the targets, when there is none of that name. */
const struct fuzz_target *fuzz_find(const char *name);

/* Whether the parser takes the input. Aborts when it fails in any way but a refusal.
 * Files are written in the working folder, which must be one that seeds.py prepared. */
bool fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size,
              struct tb_error *err);

#endif
