/* known_hashes.h: not hashing a file again while its size, times and inode stay the same.
 * This is only ever a shortcut: without it every answer is the same, and slower. */
#ifndef TB_KNOWN_HASHES_H
#define TB_KNOWN_HASHES_H

#include "base/run.h"

#include <stdint.h>

/* The hash of a file's bytes. Safe from many threads. */
bool tb_known_hash(struct tb_run *run, const char *path, uint64_t *hash, struct tb_error *err);

/* For a file that this run has just written. */
void tb_remember_hash(struct tb_run *run, const char *path, uint64_t hash);

/* Whatever else is dear to find, under a key that names all it depends on. Empty when unknown. */
struct tb_phrase tb_known_fact(struct tb_run *run, const char *key);
void tb_remember_fact(struct tb_run *run, const char *key, const char *fact);

/* Carry the hashes from run to run, until the system starts again. Only those that were used are
 * saved; failure is harmless. */
void tb_load_known_hashes(struct tb_run *run, const char *path);
void tb_save_known_hashes(struct tb_run *run, const char *path);

#endif
