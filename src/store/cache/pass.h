/* pass.h: numbered items of work, each of which is found in the cache or else made and added to it.
 *
 * A shard does only its share, and leaves a receipt: the keys of its items, and what they added to
 * the facts. Shards of later rounds go by the receipts, so they read none of the pass's sources. */
#ifndef TB_PASS_H
#define TB_PASS_H

#include "graph/node.h"
#include "store/cache/entry.h"

/* The functions are called from many threads, and a worker is asked for an item's key first. */
struct tb_pass {
    const char *name; /* for progress */
    size_t count;
    double samples;        /* in all */
    struct tb_node *graph; /* that is read, and whose facts are wanted */
    bool is_for_last_step; /* no shard reads what it makes */
    void *context;

    double (*effort)(void *context, size_t item);
    uint64_t (*key)(void *context, size_t item, int worker); /* or TB_NO_KEY */

    /* Adds the item's slices and notes. It may take the entry's key away. */
    bool (*make)(void *context, size_t item, int worker, struct tb_entry *entry,
                 struct tb_error *err);
    /* Optional: takes in an entry that was found instead. False if it is not what `make` makes. */
    bool (*accept)(void *context, size_t item, int worker, const struct tb_entry *entry);
};

/* The entries of a pass that has run. In a shard, those of others are there from the next round. */
struct tb_pass_results;

struct tb_pass_results *tb_run_pass(struct tb_run *run, const struct tb_pass *pass,
                                    struct tb_error *err);
void tb_pass_results_free(struct tb_pass_results *results); /* takes NULL */

/* These are safe from many threads. An entry lasts as long as the results; NULL is tb_entry_lost.
 */
const struct tb_entry *tb_entry_of(struct tb_pass_results *results, size_t item,
                                   struct tb_error *err);
uint64_t tb_stored_size_of(const struct tb_pass_results *results, size_t item);

#endif
