#include "store/cache/trim.h"

#include "base/grid.h"
#include "base/hash.h"
#include "store/cache/disk_cache.h"

#include <stdlib.h>
#include <string.h>

/* A step may well work on its drafts for hours. */
static const double DAY_NS = 86400e9, DAYS_UNTIL_ABANDONED = 2;

struct stored_entry {
    int64_t used_ns;
    uint64_t size, name;
};

struct cache_listing {
    const char *root;
    struct tb_phrase part; /* the folder that is being listed */
    struct tb_buffer entries;
    size_t size;
};

static double days_since(int64_t time_ns)
{
    return (double)TB_MAX(tb_file_clock() - time_ns, 0) / DAY_NS;
}

static bool is_own_folder(const char *path)
{
    return !tb_path_is_link(path) && tb_path_stamp(path).kind == TB_PATH_FOLDER;
}

static bool list_entry(void *context, const char *name, struct tb_error *err)
{
    struct cache_listing *listing = context;
    struct tb_stamp stamp =
        tb_path_stamp(tb_path("%s/%s/%s", listing->root, listing->part.text, name).text);
    struct stored_entry entry = {
        stamp.modified_ns, stamp.size,
        tb_hash_from_text(tb_phrase("%s%s", listing->part.text, name).text)};
    return !tb_is_entry_name(name) || stamp.kind != TB_PATH_FILE ||
           tb_append(&listing->entries, &listing->size, &entry, sizeof entry, err);
}

static bool list_part(void *context, const char *name, struct tb_error *err)
{
    struct cache_listing *listing = context;
    struct tb_path path = tb_path_join(listing->root, name);
    listing->part = tb_phrase("%s", name);
    return !tb_is_entry_folder(name) || !is_own_folder(path.text) ||
           tb_list_folder(path.text, list_entry, listing, err);
}

static bool remove_if_abandoned(void *folder, const char *name, struct tb_error *err)
{
    (void)err;
    struct tb_path path = tb_path_join(folder, name);
    if (tb_is_draft_name(name) &&
        days_since(tb_path_stamp(path.text).modified_ns) > DAYS_UNTIL_ABANDONED)
        tb_remove_tree(path.text);
    return true;
}

static int newest_first(const void *a, const void *b)
{
    const struct stored_entry *first = a, *second = b;
    return first->used_ns != second->used_ns
               ? (first->used_ns < second->used_ns ? 1 : -1)
               : (first->name > second->name) - (first->name < second->name);
}

bool tb_trim_cache(const char *folder, uint64_t most_bytes, struct tb_cache_census *census,
                   struct tb_error *err)
{
    *census = (struct tb_cache_census){0};
    struct cache_listing listing = {.root = folder};
    struct tb_path drafts = tb_path_join(folder, TB_CACHE_DRAFTS);
    bool ok = tb_list_folder(folder, list_part, &listing, err) &&
              (most_bytes == UINT64_MAX || !is_own_folder(drafts.text) ||
               tb_list_folder(drafts.text, remove_if_abandoned, drafts.text, err));
    struct stored_entry *entries = listing.entries.data;
    size_t count = listing.size / sizeof *entries;
    if (count > 0)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; ok && i < count; i++) {
        bool stays =
            census->removed.entries == 0 && entries[i].size <= most_bytes - census->kept.bytes;
        struct tb_cache_amount *amount = stays ? &census->kept : &census->removed;
        amount->entries++;
        amount->bytes += entries[i].size;
        if (stays)
            census->days_unused = days_since(entries[i].used_ns);
        else
            ok = tb_remove_file(tb_named_entry_path(folder, entries[i].name).text, err);
    }
    free(entries);
    return ok;
}
