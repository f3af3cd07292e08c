/* A patch's entry has a slice and a note for each place in it, from the finest level up. */
#include "stage/stream/cutting.h"

#include "base/hash.h"
#include "graph/effort.h"
#include "store/cache/pass.h"

#include <string.h>

enum { PATCH_SIDE = 1 << (TB_PATCH_LEVELS - 1), PLACES = (4 * PATCH_SIDE * PATCH_SIDE - 1) / 3 };

struct node_note {
    struct node_record record;
    uint32_t sizes[TBS_MAPS];
    float strays[TB_STREAM_LEVELS];
};

static struct tb_size patches_of(const struct cutting *cutting)
{
    struct tb_size nodes = tb_stream_nodes(cutting->terrain, 0);
    return (struct tb_size){tb_ceil_div(nodes.width, PATCH_SIDE),
                            tb_ceil_div(nodes.height, PATCH_SIDE)};
}

static struct tb_node_place place_in(const struct cutting *cutting, size_t patch, int index)
{
    int level = 0, side = PATCH_SIDE, across = patches_of(cutting).width;
    for (; index >= side * side; side /= 2, level++)
        index -= side * side;
    return (struct tb_node_place){level, (int)(patch % across) * side + index % side,
                                  (int)(patch / across) * side + index / side};
}

static bool exists(const struct cutting *cutting, struct tb_node_place at)
{
    return at.level < cutting->terrain->levels && tb_node_record(cutting, at);
}

static double effort(void *context, size_t patch)
{
    const struct cutting *cutting = context;
    const struct tb_node *heights = cutting->levels->maps[0][TBS_HEIGHT];
    struct tb_node_place first = place_in(cutting, patch, 0);
    int step = cutting->terrain->side - 1;
    struct tb_rect area = {first.x * step, first.y * step, PATCH_SIDE * step, PATCH_SIDE * step};
    return tb_effort(heights, tb_rect_meet(area, tb_bounds(heights->shape)));
}

static uint64_t key_of(void *context, size_t patch, int worker)
{
    (void)worker;
    const struct cutting *cutting = context;
    uint64_t key = cutting->setting;
    for (int index = 0; index < PLACES; index++) {
        struct tb_node_place at = place_in(cutting, patch, index);
        uint64_t part = exists(cutting, at) ? tb_stream_node_key(cutting, at) : 1;
        if (part == TB_NO_KEY)
            return part;
        key = tb_hash(&part, sizeof part, key);
    }
    return key;
}

static bool make_patch(void *context, size_t patch, int worker, struct tb_entry *entry,
                       struct tb_error *err)
{
    const struct cutting *cutting = context;
    struct node_slot *slot = &cutting->slots[worker];
    for (int index = 0; index < PLACES; index++) {
        struct tb_node_place at = place_in(cutting, patch, index);
        struct node_note note = {0};
        slot->size = 0;
        if (exists(cutting, at)) {
            if (!tb_cut_node(cutting, at, worker, slot, err))
                return false;
            note.record = *tb_node_record(cutting, at);
        }
        if (slot->size > 0)
            memcpy(note.sizes, slot->sizes, sizeof note.sizes);
        if (exists(cutting, at) && at.level == 0)
            memcpy(note.strays, tb_node_strays(cutting, at),
                   cutting->terrain->levels * sizeof(float));
        if (!tb_entry_add(entry, slot->bytes.data, slot->size, err) ||
            !tb_entry_note(entry, &note, sizeof note, err))
            return false;
    }
    return true;
}

static bool is_patch(void *context, size_t patch, int worker, const struct tb_entry *entry)
{
    (void)context, (void)patch, (void)worker;
    bool ok =
        entry->slice_count == PLACES && entry->notes_size == PLACES * sizeof(struct node_note);
    for (size_t i = 0; ok && i < PLACES; i++)
        ok = tb_entry_slice(entry, i)->size == 0 || tb_entry_slice(entry, i)->size >= TBS_HEAD_SIZE;
    return ok;
}

bool tb_make_patches(struct cutting *cutting, struct tb_error *err)
{
    struct tb_size patches = patches_of(cutting);
    struct tb_pass pass = {
        .name = "stream",
        .count = (size_t)patches.width * patches.height,
        .is_for_last_step = true,
        .context = cutting,
        .effort = effort,
        .key = key_of,
        .make = make_patch,
        .accept = is_patch,
    };
    return (cutting->patches = tb_run_pass(cutting->run, &pass, err));
}

bool tb_take_from_patch(const struct cutting *cutting, struct tb_node_place at,
                        struct node_slot *slot, struct tb_error *err)
{
    struct tb_disk_cache *cache = cutting->run->cache;
    int side = PATCH_SIDE >> at.level;
    size_t patch = (size_t)(at.y / side) * patches_of(cutting).width + at.x / side;
    size_t index = PLACES - (4 * side * side - 1) / 3 + at.y % side * side + at.x % side;
    const struct tb_entry *entry = tb_entry_of(cutting->patches, patch, err);
    if (!entry || !(is_patch(NULL, patch, 0, entry) || tb_entry_lost(cache, entry->place.key, err)))
        return false;
    const struct node_note *note = (const struct node_note *)entry->notes.data + index;
    struct node_record *record = tb_node_record(cutting, at);
    record->key = note->record.key;
    record->hash = note->record.hash;
    if (at.level == 0) {
        *record = note->record;
        memcpy(tb_node_strays(cutting, at), note->strays, cutting->terrain->levels * sizeof(float));
    }
    memcpy(slot->sizes, note->sizes, sizeof slot->sizes);
    slot->size = tb_entry_slice(entry, index)->size;
    slot->encoded = true;
    return slot->size == 0 || (tb_reserve(&slot->bytes, slot->size, err) &&
                               tb_entry_read(cache, entry, index, 1, slot->bytes.data, err));
}
