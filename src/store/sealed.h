/* sealed.h: files in a folder's .cache that end with a seal: a hash of their bytes, of the release,
 * and of a `setting` that stands for all else they depend on. One whose seal fails is ignored. */
#ifndef TB_SEALED_H
#define TB_SEALED_H

#include "store/folder.h"

/* The bytes, to be freed, and their `*size`. NULL for none, for over `most`, or under --force. */
void *tb_load_sealed(const struct tb_folder *folder, const char *name, uint64_t setting,
                     size_t most, size_t *size);

/* The same, for a file whose size is known. */
void *tb_load_sealed_exactly(const struct tb_folder *folder, const char *name, uint64_t setting,
                             size_t size);

/* `data` has room for a uint64_t more. A failure is harmless. */
void tb_save_sealed(const struct tb_folder *folder, const char *name, uint64_t setting, void *data,
                    size_t size);

#endif
