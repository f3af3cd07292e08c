/* A memo is the graph's subjects as JSON, a NUL, and an entry for each tile that can be kept. It is
 * sealed with what else decides the map's bytes, and with the map's hash. */
#include "store/memos.h"

#include "base/gdal_api.h"
#include "base/hash.h"
#include "base/json.h"
#include "graph/parts.h"
#include "store/sealed.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { LARGEST_MEMO = 1 << 30 };

struct memo_entry {
    uint64_t key;
    uint32_t tile;
    uint32_t size; /* of the packed parts that follow */
};

struct tb_memo {
    struct tb_memo *next;
    struct tb_phrase map;
    uint64_t setting;
    struct tb_buffer data;
    size_t size;
};

struct update {
    struct tb_node *node, *earlier;
    const char **entries; /* for each tile, in the earlier memo; NULL unless it is kept */
    struct tb_mutex lock; /* guards the new memo */
    struct tb_memo *memo;
};

static struct tb_path file_of(const struct tb_memo *memo)
{
    return tb_path("%s.memo", memo->map.text);
}

static uint64_t setting_of(const struct tb_folder *folder)
{
    const struct tb_georef *place = &folder->terrain.georef;
    json_t *setting = json_pack("[si b fff o o]", ZSTD_versionString(), folder->compression,
                                place->known, place->west, place->north, place->step,
                                tb_json_string(place->crs), tb_gdal_libraries());
    uint64_t hash = tb_hash_json(setting);
    json_decref(setting);
    return hash;
}

static uint64_t setting_and_map(const struct tb_folder *folder, const struct tb_memo *memo)
{
    const json_t *outputs = json_object_get(folder->files.old_manifest, "outputs");
    const char *hash = json_string_value(json_object_get(outputs, memo->map.text));
    const uint64_t facts[] = {memo->setting, hash ? tb_hash_from_text(hash) : 0};
    return tb_hash(facts, sizeof facts, 0);
}

/* The earlier memo, to be freed, with its entries listed; NULL unless it can be believed. */
static char *load(struct update *update, struct tb_folder *folder)
{
    size_t size = 0;
    char *data = tb_load_sealed(folder, file_of(update->memo).text,
                                setting_and_map(folder, update->memo), LARGEST_MEMO, &size);
    if (!data || !memchr(data, 0, size) ||
        !(update->earlier = tb_folder_open_earlier_map(folder, update->memo->map.text))) {
        free(data);
        return NULL;
    }
    struct memo_entry entry;
    for (size_t at = strlen(data) + 1; at + sizeof entry <= size; at += sizeof entry + entry.size) {
        memcpy(&entry, data + at, sizeof entry);
        if (entry.tile < tb_tile_count(&update->node->shape) &&
            entry.size <= size - at - sizeof entry)
            update->entries[entry.tile] = data + at;
    }
    return data;
}

static bool add_to_memo(struct update *update, struct memo_entry entry, const void *parts,
                        struct tb_error *err)
{
    struct tb_memo *memo = update->memo;
    tb_lock(&update->lock);
    bool ok = tb_append(&memo->data, &memo->size, &entry, sizeof entry, err) &&
              tb_append(&memo->data, &memo->size, parts, entry.size, err);
    tb_unlock(&update->lock);
    return ok;
}

static bool keep_if_current(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker;
    struct update *update = context;
    const char *earlier = update->entries[tile];
    if (!earlier)
        return true;
    struct memo_entry entry;
    struct tb_witnesses witnesses = {0};
    memcpy(&entry, earlier, sizeof entry);
    bool ok = true;
    if (entry.key == tb_key(update->node, tb_tile_rect(&update->node->shape, tile), &witnesses) &&
        tb_replay_parts(earlier + sizeof entry, entry.size, &witnesses))
        ok = add_to_memo(update, entry, earlier + sizeof entry, err);
    else
        update->entries[tile] = NULL;
    free(witnesses.nodes.data);
    return ok;
}

static bool recall(void *context, size_t tile, struct tb_stored_tile *stored, struct tb_error *err)
{
    const struct update *update = context;
    return !update->entries[tile] || tb_map_read_stored(update->earlier, tile, stored, err);
}

/* The key is found after the tile is made, since decoding a source has hashed it on the way. */
static bool note(void *context, size_t tile, const struct tb_reports *reports, struct tb_error *err)
{
    struct update *update = context;
    struct tb_witnesses witnesses = {0};
    struct tb_rect area = tb_tile_rect(&update->node->shape, tile);
    uint64_t key = reports->provisional ? TB_NO_KEY : tb_key(update->node, area, &witnesses);
    struct tb_buffer parts = {0};
    size_t size = 0;
    bool ok = key == TB_NO_KEY || !tb_pack_parts(reports, &witnesses, &parts, &size) ||
              add_to_memo(update, (struct memo_entry){key, tile, size}, parts.data, err);
    free(parts.data);
    free(witnesses.nodes.data);
    return ok;
}

static struct tb_phrase reason_to_redo(const struct tb_folder *folder, const char *earlier,
                                       json_t *subjects)
{
    if (!earlier)
        return tb_phrase(
            "%s", folder->memos.distrusted ? "--force" : "no earlier tiles were made the same way");
    json_t *before = json_loads(earlier, 0, NULL);
    struct tb_phrase reason = tb_first_change(before, subjects);
    json_decref(before);
    return reason.text[0] ? reason
                          : tb_phrase("what they are made from changed, or they hold voids");
}

static bool stage(struct update *update, struct tb_folder *folder, struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    struct tb_memo *memo = update->memo;
    double started = tb_seconds();
    json_t *subjects = tb_subjects(update->node);
    char *text = json_dumps(subjects, JSON_COMPACT);
    char *earlier = load(update, folder);
    size_t total = tb_tile_count(&update->node->shape), redone = 0;
    bool ok =
        tb_append(&memo->data, &memo->size, text ? text : "", text ? strlen(text) + 1 : 1, err) &&
        (!earlier || tb_parallel(run->jobs, total, keep_if_current, update, err));
    if (earlier)
        tb_run_timed(run, "finding changed tiles", started);
    for (size_t tile = 0; tile < total; tile++)
        redone += !update->entries[tile];
    struct tb_map_content content = {update->node, update, recall, .made = note};
    ok = ok && (redone == 0 ? tb_publisher_keep(&folder->files, memo->map.text)
                            : tb_folder_write_content(folder, memo->map.text, content, err));
    if (ok)
        tb_run_explain(run, memo->map.text, redone, total, "tile",
                       reason_to_redo(folder, earlier, subjects).text);
    json_decref(subjects);
    free(text);
    free(earlier);
    return ok;
}

bool tb_update_map(struct tb_folder *folder, const char *name, struct tb_node *node,
                   struct tb_error *err)
{
    struct update update = {
        .node = node,
        .entries = tb_alloc(tb_tile_count(&node->shape), sizeof(char *), err),
        .lock = TB_MUTEX_INIT,
        .memo = tb_alloc(1, sizeof(struct tb_memo), err),
    };
    if (update.memo)
        *update.memo =
            (struct tb_memo){.map = tb_phrase("%s", name), .setting = setting_of(folder)};
    bool ok = update.entries && update.memo && stage(&update, folder, err);
    if (ok) {
        update.memo->next = folder->memos.first;
        folder->memos.first = update.memo;
    } else {
        tb_memos_free(&(struct tb_memos){.first = update.memo});
    }
    tb_node_close(update.earlier);
    free(update.entries);
    return ok;
}

void tb_memos_save(const struct tb_folder *folder)
{
    struct tb_error ignored;
    for (struct tb_memo *memo = folder->memos.first; memo; memo = memo->next)
        if (tb_reserve(&memo->data, memo->size + sizeof(uint64_t), &ignored))
            tb_save_sealed(folder, file_of(memo).text, setting_and_map(folder, memo),
                           memo->data.data, memo->size);
}

void tb_memos_free(struct tb_memos *memos)
{
    for (struct tb_memo *next; memos->first; memos->first = next) {
        next = memos->first->next;
        free(memos->first->data.data);
        free(memos->first);
    }
}
