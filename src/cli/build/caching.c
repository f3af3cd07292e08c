#include "cli/build/caching.h"

#include "base/hash.h"
#include "base/json.h"
#include "cli/options/common.h"

#include <math.h>
#include <string.h>

/* How a build goes about it, each time that an entry has let it down. */
enum { TRUSTING, CAREFUL, WITHOUT_CACHE };

struct caching_options {
    const char *cache, *shard;
    int round;
};

#define AT(field) offsetof(struct caching_options, field)
static const struct tb_option options[] = {
    {.name = "cache",
     .kind = TB_OPT_TEXT,
     .at = AT(cache),
     .path = TB_PATH,
     .value = "DIR",
     .help = "Take finished work from this folder, and add to it. Checkouts and machines may share "
             "one"},
    {.name = "shard",
     .kind = TB_OPT_TEXT,
     .at = AT(shard),
     .value = "K/N",
     .help = "Put only the Kth of N shares of the work in the cache, and write no terrain. `plan` "
             "gives these steps"},
    {.name = "round",
     .kind = TB_OPT_INT,
     .at = AT(round),
     .max = 1000,
     .value = "R",
     .help = "The round of the plan that this --shard belongs to"},
    {0},
};

const struct tb_option_group tb_caching_group = {
    .title = "Sharing work", .topic = "rebuilds", .options = options};

/* It holds no folder's name, so that steps may run in different places. */
static uint64_t job_of(const struct tb_call *call)
{
    json_t *job = json_array();
    for (int i = 0; i < call->operands.count; i++)
        json_array_append_new(job, tb_json_string(tb_path_name(call->operands.items[i])));
    const struct tb_option_group *group;
    for (int i = 0; (group = tb_command_group(call->command, i)); i++)
        if (group != &tb_caching_group && group != &tb_terrain_output_group &&
            group != &tb_compute_group && group != &tb_report_group)
            json_array_append_new(job, tb_call_record(call, group));
    uint64_t hash = tb_hash_json(job);
    json_decref(job);
    return hash;
}

static bool parse_shard(const struct caching_options *given, struct tb_shard *shard,
                        struct tb_error *err)
{
    double part[2];
    if (!given->shard && given->round == TB_UNSET)
        return true;
    if (!given->shard || given->round == TB_UNSET || !given->cache)
        return tb_fail(err, TB_USAGE,
                       "a step of a plan needs --cache, --shard and --round together; `terrabake "
                       "plan RECIPE --shards N` lists the steps");
    if (!tb_parse_numbers(given->shard, "/", 2, part) || part[0] != floor(part[0]) ||
        part[1] != floor(part[1]) || part[0] < 1 || part[0] > part[1] || part[1] > TB_MOST_SHARDS)
        return tb_fail(err, TB_USAGE,
                       "--shard: \"%s\" is not K/N, with K from 1 to N and N up to %d",
                       given->shard, TB_MOST_SHARDS);
    *shard = (struct tb_shard){(int)part[0], (int)part[1], .round = given->round};
    return true;
}

bool tb_caching_start(struct tb_call *call, struct tb_disk_cache *cache, bool force,
                      struct tb_error *err)
{
    struct caching_options given;
    *cache = (struct tb_disk_cache){.distrusted = force, .careful = call->restarts >= CAREFUL};
    if (!tb_call_options(call, &tb_caching_group, &given, err) ||
        !parse_shard(&given, &cache->shard, err))
        return false;
    if (!given.cache)
        return true;
    if (!given.cache[0])
        return tb_fail(err, TB_USAGE, "--cache is empty; name a folder");
    if (call->restarts > TRUSTING)
        tb_note(call->run, "cache-damaged", "%s: an entry was damaged or gone, and was made again",
                given.cache);
    if (call->restarts >= WITHOUT_CACHE && !given.shard)
        return true;
    cache->folder = tb_path("%s", given.cache);
    cache->job = job_of(call);
    tb_disk_cache_open(cache, call->run);
    return true;
}

struct tb_path tb_shard_workplace(struct tb_run *run)
{
    struct tb_error err;
    size_t draft = tb_shard_has_finished(run) ? 0 : tb_new_draft(run->cache);
    struct tb_path path = tb_draft_path(run->cache, draft);
    bool ok =
        draft > 0 && (tb_make_folders(path.text, &err) || tb_give_up_writing(run->cache, &err));
    return ok ? path : (struct tb_path){""};
}

/* A shard sees only a part of the terrain, so what there is to say of it is for the last step. */
static void report_step(struct tb_run *run)
{
    const struct tb_shard *shard = &run->cache->shard;
    tb_text_free(&run->text);
    json_object_clear(run->results);
    json_object_clear(run->doubted);
    json_array_clear(run->warnings);
    for (size_t i = json_array_size(run->notes); i-- > 0;)
        if (strcmp(json_string_value(json_object_get(json_array_get(run->notes, i), "id")),
                   "cache-damaged") != 0)
            json_array_remove(run->notes, i);
    tb_say(run, "Shard    %d of %d, round %d", shard->number, shard->count, shard->round);
    tb_result(run, "shard",
              json_pack("{si si si}", "number", shard->number, "count", shard->count, "round",
                        shard->round));
}

/* All that a shard writes is among the drafts. The last step does whatever it could not. */
static bool is_full(struct tb_disk_cache *cache, const struct tb_error *err)
{
    struct tb_path drafts = tb_path_join(cache->folder.text, TB_CACHE_DRAFTS);
    bool full = err->status == TB_SYSTEM && strstr(err->message, drafts.text) == err->message;
    if (full)
        tb_give_up_writing(cache, err);
    return full;
}

bool tb_caching_finish(struct tb_call *call, bool ok, struct tb_error *err)
{
    struct tb_run *run = call->run;
    struct tb_disk_cache *cache = run->cache;
    if (!cache)
        return ok;
    bool lost = !ok && cache->lost;
    run->start_again = lost && call->restarts < WITHOUT_CACHE;
    if (tb_is_shard(run) && !run->start_again) {
        ok = ok || cache->shard.stopped || lost || is_full(cache, err);
        report_step(run);
    }
    tb_disk_cache_close(cache);
    return ok;
}
