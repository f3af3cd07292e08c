/* namesakes.h: the files of a folder whose names agree up to the first dot, as sidecars' do. */
#ifndef TB_NAMESAKES_H
#define TB_NAMESAKES_H

#include "base/run.h"

/* A folder by the names in it. A file by its bytes and by its namesakes' names, since a sidecar
 * that appears beside it changes how it is read. 0 for what is neither, or if any of those files is
 * newer than `latest_ns`.
 *
 * A mosaic has thousands of files in one folder, so each listing and each answer is kept in
 * `listings`, an object that starts empty. */
uint64_t tb_hash_with_namesakes(struct tb_run *run, json_t *listings, const char *path,
                                int64_t latest_ns);

#endif
