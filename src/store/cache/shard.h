/* shard.h: one step of a plan. It goes through the build as any process does, but takes the work of
 * earlier rounds from the cache, does its share of its own round's, and stops. It writes no output.
 *
 * A round ends wherever the build is about to use what other shards are still making. Nothing that
 * a shard does is taken on trust: the last step is an ordinary build, which finds entries by keys
 * that it works out from the sources. All of this takes a run that is no shard, and does nothing.
 */
#ifndef TB_SHARD_H
#define TB_SHARD_H

#include "base/run.h"

enum { TB_MOST_SHARDS = 4096 };

struct tb_shard {
    int number, count; /* from 1; both 0 in an ordinary build */
    int round;         /* in round 0 it only opens the sources */

    int rounds_passed;
    bool round_has_work; /* since the last round ended, some pass has been shared out */
    bool stopped;        /* the failure that follows is only the end of its round */
    int passes;
    double largest_pass; /* samples */
};

bool tb_is_shard(const struct tb_run *run);

/* Call it before using the samples or the facts of a pass. Fails when that ends the step. */
bool tb_end_round(struct tb_run *run, struct tb_error *err);

/* The same for a pass that was made in that round, which may be over already. */
int tb_round_reached(const struct tb_run *run);
bool tb_end_round_since(struct tb_run *run, int round, struct tb_error *err);

/* Whether the step's own round is one that the build has not come to yet. */
bool tb_is_catching_up(const struct tb_run *run);

/* A pass so small that each shard does all of it, rather than wait a round for the others. */
bool tb_is_small_pass(struct tb_shard *shard, double samples);

/* How many times a terrain can be halved, and still be too large for that. */
int tb_shared_halvings(int shard_count);

/* The items from `first` up to `end`. */
struct tb_share {
    size_t first, end;
};

/* Shares are runs of neighbouring items, of about equal effort. A shard that is catching up has
 * none, and an ordinary build has all. */
struct tb_share tb_own_share(const struct tb_run *run, size_t count,
                             double (*effort)(void *context, size_t item), void *context);

/* The same for a single item. Its key chooses the shard, so that such items are spread about. */
struct tb_share tb_share_of_one(const struct tb_run *run, uint64_t key);

/* A plan has rounds for voids that may not be there. A step that reaches the build's end says so,
 * and that shard's later steps need then open nothing. */
bool tb_shard_has_finished(struct tb_run *run);
void tb_shard_finish(struct tb_run *run, bool reached_end);

#endif
