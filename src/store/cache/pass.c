#include "store/cache/pass.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/threads.h"
#include "graph/key.h"
#include "graph/parts.h"

#include <stdlib.h>
#include <string.h>

/* Drafts wait until the sources are seen not to have changed, which is too dear to ask for each. */
enum { DRAFTS_A_JOB = 64 };

struct pass_result {
    struct tb_entry_place place;
    uint64_t size;
    struct tb_entry *_Atomic entry; /* once it is needed */
};

struct tb_pass_results {
    struct tb_disk_cache *cache;
    size_t count;
    struct pass_result items[];
};

struct passing {
    struct tb_disk_cache *cache;
    const struct tb_pass *pass;
    struct tb_pass_results *results;
    size_t first;   /* of the items in hand */
    size_t *drafts; /* one for each of those */
    struct tb_entry *workers;
};

/* A receipt's notes are a struct tb_share, one of these for each item, and then the facts. */
struct receipt_line {
    uint64_t key, size;
};

static bool is_done(const struct pass_result *result)
{
    return result->place.key != TB_NO_KEY || result->place.spool_end > 0;
}

static bool keep(const struct passing *passing, struct tb_entry *entry, size_t *draft,
                 struct tb_error *err)
{
    struct tb_disk_cache *cache = passing->cache;
    if (entry->place.key == TB_NO_KEY) {
        cache->unkeyed = true;
        if (tb_is_shard(cache->run)) /* later rounds need some name for it */
            entry->place.key = tb_hash(entry->bytes.data, entry->size,
                                       tb_hash(entry->notes.data, entry->notes_size, 0));
    }
    *draft = entry->place.key == TB_NO_KEY ? 0 : tb_entry_draft(cache, entry);
    return *draft > 0 || tb_entry_spool(cache, entry, err);
}

static bool do_item(void *context, size_t index, int worker, struct tb_error *err)
{
    const struct passing *passing = context;
    const struct tb_pass *pass = passing->pass;
    size_t item = passing->first + index;
    struct pass_result *result = &passing->results->items[item];
    if (is_done(result))
        return true;
    tb_run_progress(passing->cache->run, pass->name, item + 1, pass->count);
    struct tb_entry found = {0}, *entry = &found;
    uint64_t key = pass->key(pass->context, item, worker);
    bool ok = tb_entry_find(passing->cache, key, &found) &&
              (!pass->accept || pass->accept(pass->context, item, worker, &found));
    if (!ok) {
        entry = &passing->workers[worker];
        *entry =
            (struct tb_entry){{.key = key}, entry->slices, entry->notes, .bytes = entry->bytes};
        ok = pass->make(pass->context, item, worker, entry, err) &&
             keep(passing, entry, &passing->drafts[index], err);
    }
    result->place = entry->place;
    result->size = entry->size;
    tb_entry_free(&found);
    return ok;
}

/* A source that was saved meanwhile may have given an item its key, and other samples. */
static bool publish_drafts(const struct passing *passing, size_t count, bool made_all,
                           struct tb_error *err)
{
    struct tb_disk_cache *cache = passing->cache;
    bool ok = made_all, asked = false;
    for (size_t i = 0; i < count; i++) {
        size_t draft = passing->drafts[i];
        struct tb_entry_place *place = &passing->results->items[passing->first + i].place;
        if (draft == 0)
            continue;
        if (ok && !asked && tb_run_changed_input(cache->run))
            ok = tb_run_may_publish(cache->run, err);
        asked = true;
        if (ok && tb_publish_draft(cache, draft, place->key))
            continue;
        ok = ok && tb_spool_draft(cache, draft, place, err);
        tb_remove_file(tb_draft_path(cache, draft).text, &(struct tb_error){0});
    }
    return ok;
}

static bool do_items(struct passing *passing, struct tb_share share, struct tb_error *err)
{
    int jobs = passing->cache->run->jobs;
    size_t most = (size_t)DRAFTS_A_JOB * jobs;
    bool ok = (passing->drafts = tb_alloc(most, sizeof *passing->drafts, err)) &&
              (passing->workers = tb_alloc(jobs, sizeof *passing->workers, err));
    for (passing->first = share.first; ok && passing->first < share.end; passing->first += most) {
        size_t count = TB_MIN(most, share.end - passing->first);
        memset(passing->drafts, 0, count * sizeof *passing->drafts);
        ok = publish_drafts(passing, count, tb_parallel(jobs, count, do_item, passing, err), err);
    }
    for (int i = 0; passing->workers && i < jobs; i++)
        tb_entry_free(&passing->workers[i]);
    free(passing->workers);
    free(passing->drafts);
    return ok;
}

/* Each shard adds its own number. */
static uint64_t key_of_receipts(const struct tb_disk_cache *cache, const struct tb_pass *pass)
{
    const struct tb_shard *shard = &cache->shard;
    json_t *subjects = tb_subjects(pass->graph);
    const uint64_t facts[] = {shard->passes, shard->count, pass->count, tb_hash_json(subjects)};
    json_decref(subjects);
    return tb_hash(facts, sizeof facts, cache->job);
}

static void write_receipt(const struct passing *passing, struct tb_share share, uint64_t key)
{
    struct tb_error ignored;
    struct tb_entry receipt = {.place.key = key};
    bool ok = tb_entry_note(&receipt, &share, sizeof share, &ignored);
    for (size_t item = share.first; ok && item < share.end; item++) {
        const struct pass_result *result = &passing->results->items[item];
        ok = tb_entry_note(&receipt, &(struct receipt_line){result->place.key, result->size},
                           sizeof(struct receipt_line), &ignored);
    }
    if (ok && tb_pack_facts(passing->pass->graph, &receipt.notes, &receipt.notes_size, &ignored))
        tb_entry_store(passing->cache, &receipt);
    tb_entry_free(&receipt);
}

/* Whatever a missing receipt would have listed is then found or made as in any build. */
static void read_receipt(const struct passing *passing, uint64_t key)
{
    struct tb_entry receipt = {0};
    struct tb_share share = {0};
    struct receipt_line line;
    if (!tb_entry_load(passing->cache, (struct tb_entry_place){.key = key}, &receipt))
        return;
    const char *notes = receipt.notes.data;
    memcpy(&share, notes, TB_MIN(sizeof share, receipt.notes_size));
    size_t facts_at = sizeof share + (share.end - share.first) * sizeof line;
    if (share.first <= share.end && share.end <= passing->pass->count &&
        facts_at <= receipt.notes_size &&
        tb_unpack_facts(passing->pass->graph, notes + facts_at, receipt.notes_size - facts_at))
        for (size_t item = share.first; item < share.end; item++) {
            memcpy(&line, notes + sizeof share + (item - share.first) * sizeof line, sizeof line);
            passing->results->items[item].place.key = line.key;
            passing->results->items[item].size = line.size;
        }
    tb_entry_free(&receipt);
}

static bool do_as_shard(struct passing *passing, struct tb_error *err)
{
    struct tb_disk_cache *cache = passing->cache;
    const struct tb_pass *pass = passing->pass;
    struct tb_shard *shard = &cache->shard;
    struct tb_share all = {0, pass->count};
    if (shard->stopped || shard->round == 0)
        return tb_end_round(cache->run, err);
    if (!pass->is_for_last_step && tb_is_small_pass(shard, pass->samples))
        return do_items(passing, all, err);
    struct tb_share own = tb_own_share(cache->run, pass->count, pass->effort, pass->context);
    if (pass->is_for_last_step)
        return do_items(passing, own, err);
    shard->round_has_work = true;
    shard->passes++;
    uint64_t receipts = key_of_receipts(cache, pass);
    if (tb_is_catching_up(cache->run)) {
        for (int number = 1; !cache->careful && number <= shard->count; number++)
            read_receipt(passing, receipts + number);
        return do_items(passing, all, err);
    }
    if (!do_items(passing, own, err))
        return false;
    if (!cache->unwritable)
        write_receipt(passing, own, receipts + shard->number);
    return true;
}

struct tb_pass_results *tb_run_pass(struct tb_run *run, const struct tb_pass *pass,
                                    struct tb_error *err)
{
    struct tb_pass_results *results =
        tb_alloc(1, sizeof *results + pass->count * sizeof *results->items, err);
    if (!results)
        return NULL;
    results->cache = run->cache;
    results->count = pass->count;
    struct passing passing = {run->cache, pass, .results = results};
    if (tb_is_shard(run) ? do_as_shard(&passing, err)
                         : do_items(&passing, (struct tb_share){0, pass->count}, err))
        return results;
    free(results);
    return NULL;
}

static void free_entry(struct tb_entry *entry)
{
    if (entry)
        tb_entry_free(entry);
    free(entry);
}

void tb_pass_results_free(struct tb_pass_results *results)
{
    for (size_t item = 0; results && item < results->count; item++)
        free_entry(results->items[item].entry);
    free(results);
}

const struct tb_entry *tb_entry_of(struct tb_pass_results *results, size_t item,
                                   struct tb_error *err)
{
    struct pass_result *result = &results->items[item];
    if (result->entry)
        return result->entry;
    struct tb_entry *entry = tb_alloc(1, sizeof *entry, err), *none = NULL;
    if (!entry)
        return NULL;
    if (!tb_entry_load(results->cache, result->place, entry))
        tb_entry_lost(results->cache, result->place.key, err);
    else if (atomic_compare_exchange_strong(&result->entry, &none, entry))
        return entry;
    free_entry(entry);
    return result->entry;
}

uint64_t tb_stored_size_of(const struct tb_pass_results *results, size_t item)
{
    return results->items[item].size;
}
