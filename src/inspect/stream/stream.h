/* stream.h: what `info`, `check`, `diff` and `cover` do with a stream. */
#ifndef TB_INSPECT_STREAM_H
#define TB_INSPECT_STREAM_H

#include "format/stream_file.h"
#include "inspect/check/findings.h"
#include "inspect/cover/cover.h"

/* `at` is a sample to spell out, or NANs. */
bool tb_describe_stream(struct tb_run *run, const char *path, const double at[2],
                        struct tb_error *err);

/* Decodes every node. With a `source`, also holds level 0 to that terrain. */
bool tb_check_stream(struct tb_checker *checker, const char *path, const char *shown,
                     struct tb_folder *source, struct tb_error *err);

/* Fails with TB_FOUND if any setting or node differs. */
bool tb_diff_streams(struct tb_run *run, const char *a, const char *b, struct tb_error *err);

bool tb_cover_stream(struct tb_run *run, const char *path, const struct tb_cover_options *options,
                     struct tb_error *err);

#endif
