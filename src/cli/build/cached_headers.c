#include "cli/build/cached_headers.h"

#include "base/hash.h"
#include "store/cache/entry.h"

#include <stdlib.h>
#include <string.h>

/* A shard's are not to be believed by a build that publishes. */
static uint64_t key_of(const struct tb_run *run)
{
    const char *name = tb_is_shard(run) ? "headers by size" : "headers";
    return tb_hash(name, strlen(name), run->cache->job);
}

json_t *tb_find_cached_headers(struct tb_run *run)
{
    struct tb_entry entry = {0};
    json_t *headers = run->cache && tb_entry_find(run->cache, key_of(run), &entry)
                          ? json_loadb(entry.notes.data, entry.notes_size, 0, NULL)
                          : NULL;
    tb_entry_free(&entry);
    return headers;
}

void tb_store_cached_headers(struct tb_run *run, const json_t *headers)
{
    char *text = run->cache && headers ? json_dumps(headers, JSON_COMPACT) : NULL;
    if (!text)
        return;
    struct tb_entry stored = {0},
                    entry = {{.key = key_of(run)}, .notes.data = text, .notes_size = strlen(text)};
    if (!tb_entry_load(run->cache, entry.place, &stored) || stored.notes_size != entry.notes_size ||
        memcmp(stored.notes.data, text, entry.notes_size) != 0)
        tb_entry_store(run->cache, &entry);
    tb_entry_free(&stored);
    tb_entry_free(&entry);
}
