#include "store/cache/shard.h"

#include "base/grid.h"
#include "base/hash.h"
#include "graph/node.h"
#include "store/cache/entry.h"

#include <string.h>

/* All shards together spend no more on a small pass than this part of a large one. */
enum { SMALL_PART = 7 };

bool tb_is_shard(const struct tb_run *run)
{
    return run->cache && run->cache->shard.count > 0;
}

int tb_round_reached(const struct tb_run *run)
{
    return run->cache ? run->cache->shard.rounds_passed + 1 : 1;
}

bool tb_is_catching_up(const struct tb_run *run)
{
    return tb_is_shard(run) && tb_round_reached(run) < run->cache->shard.round;
}

bool tb_end_round(struct tb_run *run, struct tb_error *err)
{
    if (!tb_is_shard(run))
        return true;
    struct tb_shard *shard = &run->cache->shard;
    if (!shard->round_has_work && shard->round > 0)
        return true;
    shard->stopped = !tb_is_catching_up(run);
    if (shard->stopped)
        return tb_fail(err, TB_SYSTEM, "round %d is over", shard->round);
    shard->rounds_passed++;
    shard->round_has_work = false;
    return true;
}

bool tb_end_round_since(struct tb_run *run, int round, struct tb_error *err)
{
    return tb_round_reached(run) > round || tb_end_round(run, err);
}

bool tb_is_small_pass(struct tb_shard *shard, double samples)
{
    shard->largest_pass = TB_MAX(shard->largest_pass, samples);
    return samples <= TB_TILE_SAMPLES || samples * SMALL_PART * shard->count <= shard->largest_pass;
}

int tb_shared_halvings(int shard_count)
{
    int halvings = 0;
    while (4 << 2 * halvings < (SMALL_PART + 1) * shard_count)
        halvings++;
    return halvings;
}

struct tb_share tb_own_share(const struct tb_run *run, size_t count,
                             double (*effort)(void *context, size_t item), void *context)
{
    if (!tb_is_shard(run))
        return (struct tb_share){0, count};
    const struct tb_shard *shard = &run->cache->shard;
    struct tb_share share = {0};
    if (tb_is_catching_up(run))
        return share;
    double total = 0, before = 0;
    for (size_t item = 0; item < count; item++)
        total += effort(context, item);
    for (size_t item = 0; item < count; item++) {
        double own = effort(context, item);
        int owner = total > 0 ? (int)((before + own / 2) / total * shard->count) + 1 : 1;
        if (TB_MIN(owner, shard->count) > shard->number)
            break;
        share.first += TB_MIN(owner, shard->count) < shard->number;
        share.end++;
        before += own;
    }
    return share;
}

struct tb_share tb_share_of_one(const struct tb_run *run, uint64_t key)
{
    if (!tb_is_shard(run))
        return (struct tb_share){0, 1};
    const struct tb_shard *shard = &run->cache->shard;
    return (struct tb_share){0, !tb_is_catching_up(run) &&
                                    (int)(key % shard->count) + 1 == shard->number};
}

static uint64_t key_of_end(const struct tb_disk_cache *cache)
{
    const struct tb_shard *shard = &cache->shard;
    return tb_hash((int[]){shard->number, shard->count}, sizeof(int[2]), cache->job);
}

/* The round in which it last reached the end; or 0. */
static int last_round(struct tb_disk_cache *cache)
{
    struct tb_entry entry = {0};
    int round = 0;
    if (tb_entry_load(cache, (struct tb_entry_place){.key = key_of_end(cache)}, &entry) &&
        entry.notes_size == sizeof round)
        memcpy(&round, entry.notes.data, sizeof round);
    tb_entry_free(&entry);
    return round;
}

bool tb_shard_has_finished(struct tb_run *run)
{
    int round = tb_is_shard(run) ? last_round(run->cache) : 0;
    return round > 0 && round < run->cache->shard.round;
}

void tb_shard_finish(struct tb_run *run, bool reached_end)
{
    struct tb_disk_cache *cache = run->cache;
    struct tb_error ignored;
    struct tb_entry entry = {.place.key = key_of_end(cache)};
    int round = reached_end ? cache->shard.round : 0;
    if (round != last_round(cache) && tb_entry_note(&entry, &round, sizeof round, &ignored))
        tb_entry_store(cache, &entry);
    tb_entry_free(&entry);
}
