#include "store/cache/files.h"

#include "base/hash.h"
#include "graph/node.h"
#include "store/journal.h"

#include <stdlib.h>
#include <string.h>

/* A file whose hash is known is not read again by the commit. */
static void vouch_for(struct tb_publisher *files, const struct tb_entry *entry,
                      struct tb_list names)
{
    tb_lock(&files->run->lock);
    for (size_t i = 0; i < entry->slice_count; i++)
        json_object_set_new(files->outputs, names.items[i],
                            json_string(tb_hash_text(tb_entry_slice(entry, i)->hash).text));
    tb_unlock(&files->run->lock);
}

bool tb_stage_from_entry(struct tb_publisher *files, const struct tb_entry *entry,
                         struct tb_list names)
{
    struct tb_run *run = files->run;
    struct tb_error ignored; /* whoever makes the file instead meets it again */
    struct tb_path path;
    bool ok = entry->slice_count == (size_t)names.count;
    for (int i = 0; ok && i < names.count; i++)
        ok = tb_is_shard(run) ? tb_entry_copy_out(run->cache, entry, i, NULL)
                              : tb_publisher_stage(files, names.items[i], &path, &ignored) &&
                                    tb_entry_copy_out(run->cache, entry, i, path.text);
    if (ok) {
        vouch_for(files, entry, names);
        return true;
    }
    tb_lock(&run->lock);
    for (int i = 0; i < names.count; i++) {
        json_object_del(files->outputs, names.items[i]);
        json_object_del(files->staged, names.items[i]);
    }
    tb_unlock(&run->lock);
    return false;
}

void tb_store_staged(struct tb_publisher *files, struct tb_entry *entry, struct tb_list names)
{
    struct tb_error ignored;
    struct tb_path *paths = tb_alloc(names.count, sizeof *paths, &ignored);
    struct tb_list list = {tb_alloc(names.count, sizeof(char *), &ignored), names.count};
    for (int i = 0; paths && list.items && i < names.count; i++) {
        paths[i] = tb_staged_path(files->folder.text, names.items[i]);
        list.items[i] = paths[i].text;
    }
    if (paths && list.items &&
        tb_entry_store_files(files->run->cache, entry, list, tb_is_shard(files->run)))
        vouch_for(files, entry, names);
    free(list.items);
    free(paths);
}

/* Free `items`, which holds the texts too. It is NULL when there is no memory. */
static struct tb_list names_of(const struct tb_file_items *items, size_t item)
{
    struct tb_error ignored;
    struct tb_list names = {0};
    while (items->name(items->context, item, names.count).text[0])
        names.count++;
    names.items = tb_alloc(names.count, sizeof(char *) + sizeof(struct tb_phrase), &ignored);
    for (int i = 0; names.items && i < names.count; i++) {
        struct tb_phrase *text = (struct tb_phrase *)(names.items + names.count) + i;
        *text = items->name(items->context, item, i);
        names.items[i] = text->text;
    }
    return names;
}

static void *note_of(const struct tb_file_items *items, size_t item)
{
    return items->notes ? (char *)items->notes + item * items->note_size : NULL;
}

bool tb_find_file_item(struct tb_publisher *files, const struct tb_file_items *items, size_t item,
                       uint64_t key)
{
    struct tb_entry entry = {0};
    struct tb_list names = {0};
    void *note = note_of(items, item);
    bool found =
        tb_entry_find(files->run->cache, key, &entry) && entry.notes_size == items->note_size;
    if (found && note)
        memcpy(note, entry.notes.data, items->note_size);
    found =
        found && (names = names_of(items, item)).items && tb_stage_from_entry(files, &entry, names);
    if (!found && note)
        memset(note, 0, items->note_size);
    free(names.items);
    tb_entry_free(&entry);
    return found;
}

void tb_store_file_item(struct tb_publisher *files, const struct tb_file_items *items, size_t item,
                        uint64_t key)
{
    struct tb_error ignored;
    struct tb_entry entry = {.place.key = key};
    struct tb_list names = names_of(items, item);
    if (names.items && tb_entry_note(&entry, note_of(items, item), items->note_size, &ignored))
        tb_store_staged(files, &entry, names);
    free(names.items);
    tb_entry_free(&entry);
}

struct item_making {
    struct tb_publisher *files;
    const struct tb_file_items *items;
};

static bool find_or_make(void *context, size_t index, int worker, struct tb_error *err)
{
    const struct item_making *making = context;
    const struct tb_file_items *items = making->items;
    size_t item = items->share.first + index;
    uint64_t key = items->key == TB_NO_KEY ? TB_NO_KEY : items->key + item;
    if (key != TB_NO_KEY && items->own_key)
        key = items->own_key(items->context, item, key);
    if (key != TB_NO_KEY && tb_find_file_item(making->files, items, item, key))
        return true;
    bool ok = items->make(items->context, item, worker, err);
    if (ok && key != TB_NO_KEY)
        tb_store_file_item(making->files, items, item, key);
    return ok;
}

bool tb_make_file_items(struct tb_publisher *files, const struct tb_file_items *items,
                        struct tb_error *err)
{
    return tb_parallel(items->jobs, items->share.end - items->share.first, find_or_make,
                       &(struct item_making){files, items}, err);
}
