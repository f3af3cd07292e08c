/* The file is the slices' bytes, their list, the notes and a footer. The footer comes last, so that
 * a file that is cut short has none, and so that a finished file becomes an entry by growing. */
#include "store/cache/entry.h"

#include "base/hash.h"

#include <stdlib.h>

struct entry_footer {
    uint64_t size, slice_count, notes_size;
    uint64_t seal;
};

void tb_entry_free(struct tb_entry *entry)
{
    free(entry->slices.data);
    free(entry->notes.data);
    free(entry->bytes.data);
    *entry = (struct tb_entry){0};
}

static size_t list_size(const struct tb_entry *entry)
{
    return entry->slice_count * sizeof(struct tb_slice);
}

static bool list_slice(struct tb_entry *entry, struct tb_slice slice, struct tb_error *err)
{
    size_t used = list_size(entry);
    entry->slice_count++;
    return tb_append(&entry->slices, &used, &slice, sizeof slice, err);
}

bool tb_entry_add(struct tb_entry *entry, const void *bytes, size_t size, struct tb_error *err)
{
    return list_slice(entry, (struct tb_slice){entry->size, size, tb_hash(bytes, size, 0)}, err) &&
           tb_append(&entry->bytes, &entry->size, bytes, size, err);
}

bool tb_entry_note(struct tb_entry *entry, const void *bytes, size_t size, struct tb_error *err)
{
    return tb_append(&entry->notes, &entry->notes_size, bytes, size, err);
}

static struct entry_footer footer_of(const struct tb_disk_cache *cache,
                                     const struct tb_entry *entry)
{
    const uint64_t facts[] = {cache->release, entry->place.key, entry->size,
                              tb_hash(entry->slices.data, list_size(entry), 0),
                              tb_hash(entry->notes.data, entry->notes_size, 0)};
    return (struct entry_footer){entry->size, entry->slice_count, entry->notes_size,
                                 tb_hash(facts, sizeof facts, 0)};
}

static uint64_t whole_size(const struct tb_entry *entry)
{
    return entry->size + list_size(entry) + entry->notes_size + sizeof(struct entry_footer);
}

/* What follows the slices' bytes, for an entry that begins at `start`. */
static bool write_tail(const struct tb_disk_cache *cache, const struct tb_entry *entry,
                       const struct tb_file *file, uint64_t start, struct tb_error *err)
{
    struct entry_footer footer = footer_of(cache, entry);
    uint64_t list_at = start + entry->size, notes_at = list_at + list_size(entry);
    return tb_file_write(file, list_at, entry->slices.data, list_size(entry), err) &&
           tb_file_write(file, notes_at, entry->notes.data, entry->notes_size, err) &&
           tb_file_write(file, notes_at + entry->notes_size, &footer, sizeof footer, err);
}

static bool discard(struct tb_disk_cache *cache, struct tb_file *file, const char *path,
                    const struct tb_error *cause)
{
    tb_file_close(file);
    tb_remove_file(path, &(struct tb_error){0});
    return tb_give_up_writing(cache, cause);
}

size_t tb_entry_draft(struct tb_disk_cache *cache, const struct tb_entry *entry)
{
    struct tb_error err;
    struct tb_file file = {0};
    size_t draft = tb_new_draft(cache);
    struct tb_path path = tb_draft_path(cache, draft);
    if (draft == 0 || (tb_file_create(&file, path.text, &err) &&
                       tb_file_append(&file, entry->bytes.data, entry->size, &err) &&
                       write_tail(cache, entry, &file, 0, &err) && tb_file_finish(&file, &err)))
        return draft;
    return discard(cache, &file, path.text, &err);
}

void tb_entry_store(struct tb_disk_cache *cache, const struct tb_entry *entry)
{
    size_t draft = tb_entry_draft(cache, entry);
    if (draft > 0 && !tb_publish_draft(cache, draft, entry->place.key))
        tb_remove_file(tb_draft_path(cache, draft).text, &(struct tb_error){0});
}

static bool reserve_spool(struct tb_disk_cache *cache, uint64_t size, struct tb_entry_place *place,
                          struct tb_error *err)
{
    struct tb_file *spool = &cache->spool;
    tb_lock(&cache->lock);
    bool ok = spool->open || tb_file_scratch(spool, cache->scratch.text, err);
    place->spool_start = spool->size;
    place->spool_end = spool->size += size;
    tb_unlock(&cache->lock);
    return ok;
}

bool tb_entry_spool(struct tb_disk_cache *cache, struct tb_entry *entry, struct tb_error *err)
{
    struct tb_entry_place *place = &entry->place;
    return reserve_spool(cache, whole_size(entry), place, err) &&
           tb_file_write(&cache->spool, place->spool_start, entry->bytes.data, entry->size, err) &&
           write_tail(cache, entry, &cache->spool, place->spool_start, err);
}

bool tb_spool_draft(struct tb_disk_cache *cache, size_t draft, struct tb_entry_place *place,
                    struct tb_error *err)
{
    size_t size;
    char *bytes = tb_load_file(tb_draft_path(cache, draft).text, SIZE_MAX - 1, &size, err);
    bool ok = bytes ? reserve_spool(cache, size, place, err) &&
                          tb_file_write(&cache->spool, place->spool_start, bytes, size, err)
                    : tb_entry_lost(cache, place->key, err);
    free(bytes);
    return ok;
}

/* With no `to`, the file is only listed. */
static bool add_file(struct tb_entry *entry, const char *path, struct tb_file *to,
                     struct tb_error *err)
{
    struct tb_file from = {0};
    struct tb_slice slice = {.offset = entry->size};
    bool ok = tb_file_open(&from, path, err) &&
              tb_hash_and_copy(&from, 0, from.size, to, &slice.hash, err);
    entry->size += slice.size = from.size;
    tb_file_close(&from);
    return ok && list_slice(entry, slice, err);
}

bool tb_entry_store_files(struct tb_disk_cache *cache, struct tb_entry *entry, struct tb_list paths,
                          bool moves)
{
    struct tb_error err;
    struct tb_file file = {0};
    size_t draft = tb_new_draft(cache);
    if (draft == 0)
        return false;
    struct tb_path path = tb_draft_path(cache, draft);
    int moved = moves && paths.count > 0;
    bool ok = moved ? add_file(entry, paths.items[0], NULL, &err) &&
                          tb_rename(paths.items[0], path.text, &err) &&
                          tb_file_reopen(&file, path.text, &err)
                    : tb_file_create(&file, path.text, &err);
    for (int i = moved; ok && i < paths.count; i++)
        ok = add_file(entry, paths.items[i], &file, &err);
    if (ok && write_tail(cache, entry, &file, 0, &err) && tb_file_finish(&file, &err) &&
        tb_publish_draft(cache, draft, entry->place.key))
        return true;
    return discard(cache, &file, path.text, &err);
}

/* The file that holds it: `own`, which is then to be closed, or the spool. It may not be open. */
static const struct tb_file *open_place(const struct tb_disk_cache *cache,
                                        struct tb_entry_place place, struct tb_file *own)
{
    struct tb_error ignored;
    own->open = false;
    if (place.spool_end)
        return &cache->spool;
    tb_file_open(own, tb_entry_path(cache, place.key).text, &ignored);
    return own;
}

static bool read_tail(const struct tb_disk_cache *cache, struct tb_entry *entry,
                      const struct tb_file *file)
{
    struct tb_error ignored;
    struct entry_footer footer;
    uint64_t start = entry->place.spool_start;
    uint64_t size = (entry->place.spool_end ? entry->place.spool_end : file->size) - start;
    if (size < sizeof footer ||
        !tb_file_read(file, start + size - sizeof footer, &footer, sizeof footer, &ignored) ||
        TB_MAX(footer.size, TB_MAX(footer.slice_count, footer.notes_size)) > size)
        return false;
    entry->size = footer.size;
    entry->slice_count = footer.slice_count;
    entry->notes_size = footer.notes_size;
    uint64_t list_at = start + entry->size, end = 0;
    bool ok = whole_size(entry) == size && tb_reserve(&entry->slices, list_size(entry), &ignored) &&
              tb_reserve(&entry->notes, entry->notes_size, &ignored) &&
              tb_file_read(file, list_at, entry->slices.data, list_size(entry), &ignored) &&
              tb_file_read(file, list_at + list_size(entry), entry->notes.data, entry->notes_size,
                           &ignored) &&
              footer_of(cache, entry).seal == footer.seal;
    for (size_t i = 0; ok && i < entry->slice_count; i++) {
        const struct tb_slice *slice = tb_entry_slice(entry, i);
        ok = slice->offset == end && slice->size <= entry->size - end;
        end += slice->size;
    }
    return ok;
}

static bool copy_slice(const struct tb_entry *entry, size_t index, const struct tb_file *file,
                       struct tb_file *to)
{
    struct tb_error ignored;
    const struct tb_slice *slice = tb_entry_slice(entry, index);
    uint64_t hash;
    return tb_hash_and_copy(file, entry->place.spool_start + slice->offset, slice->size, to, &hash,
                            &ignored) &&
           hash == slice->hash;
}

static bool load(struct tb_disk_cache *cache, struct tb_entry_place place, bool whole,
                 struct tb_entry *entry)
{
    struct tb_file own;
    const struct tb_file *file = open_place(cache, place, &own);
    entry->place = place;
    bool ok = file->open && read_tail(cache, entry, file);
    for (size_t i = 0; ok && whole && i < entry->slice_count; i++)
        ok = copy_slice(entry, i, file, NULL);
    tb_file_close(&own);
    if (!ok)
        tb_entry_free(entry);
    return ok;
}

bool tb_entry_load(struct tb_disk_cache *cache, struct tb_entry_place place, struct tb_entry *entry)
{
    return load(cache, place, false, entry);
}

bool tb_entry_find(struct tb_disk_cache *cache, uint64_t key, struct tb_entry *entry)
{
    if (cache->distrusted || key == 0 ||
        !load(cache, (struct tb_entry_place){.key = key}, cache->careful, entry))
        return false;
    tb_touch_file(tb_entry_path(cache, key).text);
    cache->found++;
    return true;
}

bool tb_entry_lost(struct tb_disk_cache *cache, uint64_t key, struct tb_error *err)
{
    cache->lost = true;
    return tb_fail(err, TB_SYSTEM, "%s: is damaged or gone", tb_entry_path(cache, key).text);
}

bool tb_entry_try_read(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t first,
                       size_t count, void *bytes)
{
    struct tb_error ignored;
    const struct tb_slice *from = tb_entry_slice(entry, first), *last = from + count - 1;
    struct tb_file own;
    const struct tb_file *file = open_place(cache, entry->place, &own);
    bool ok = file->open && tb_file_read(file, entry->place.spool_start + from->offset, bytes,
                                         last->offset + last->size - from->offset, &ignored);
    tb_file_close(&own);
    for (const struct tb_slice *slice = from; ok && slice <= last; slice++)
        ok = tb_hash((char *)bytes + (slice->offset - from->offset), slice->size, 0) == slice->hash;
    return ok;
}

bool tb_entry_read(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t first,
                   size_t count, void *bytes, struct tb_error *err)
{
    return tb_entry_try_read(cache, entry, first, count, bytes) ||
           tb_entry_lost(cache, entry->place.key, err);
}

bool tb_entry_copy_out(struct tb_disk_cache *cache, const struct tb_entry *entry, size_t index,
                       const char *path)
{
    struct tb_error ignored;
    struct tb_file own, to = {0};
    const struct tb_file *file = open_place(cache, entry->place, &own);
    bool ok = file->open && (!path || tb_file_create(&to, path, &ignored)) &&
              copy_slice(entry, index, file, path ? &to : NULL) &&
              (!path || tb_file_finish(&to, &ignored));
    tb_file_close(&to);
    tb_file_close(&own);
    return ok;
}
