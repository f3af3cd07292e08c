/* namesakes.h: the files of a folder whose names agree up to the first dot, as sidecars' do. */
#ifndef TB_NAMESAKES_H
#define TB_NAMESAKES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Adds their names to `hash`, and gives the time of the newest. An empty `name` stands for every
 * file. False when the folder cannot be listed.
 *
 * A mosaic has thousands of inputs in one folder, so each listing and each answer is kept in
 * `folders`, an object that starts empty. */
bool tb_hash_namesakes(json_t *folders, const char *folder, const char *name, uint64_t *hash,
                       int64_t *newest_ns);

#endif
