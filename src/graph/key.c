#include "graph/key.h"

#include "base/hash.h"
#include "base/threads.h"

uint64_t tb_key(struct tb_node *node, struct tb_rect area, struct tb_witnesses *witnesses)
{
    struct tb_rect inner = tb_asked_of(node, area);
    uint64_t key = tb_hash(&area, sizeof area, node->signature), part;
    struct tb_error ignored;
    if (tb_area(inner) == 0)
        return key;
    if (witnesses && node->op->merge &&
        !tb_append(&witnesses->nodes, &witnesses->size, &node, sizeof(void *), &ignored))
        return TB_NO_KEY;
    if (node->op->content) {
        part = node->op->content(node, inner);
        return part == TB_NO_KEY ? part : tb_hash(&part, sizeof part, key);
    }
    for (int i = 0; i < node->input_count; i++) {
        struct tb_rect needed = tb_needs(node, i, inner);
        if (tb_area(needed) == 0)
            continue;
        if ((part = tb_key(node->inputs[i], needed, witnesses)) == TB_NO_KEY)
            return part;
        key = tb_hash(&part, sizeof part, key + i);
    }
    return key;
}

uint64_t tb_key_with(uint64_t key, struct tb_node *node, struct tb_rect area)
{
    uint64_t part = key == TB_NO_KEY ? key : node ? tb_key(node, area, NULL) : 1;
    return part == TB_NO_KEY ? part : tb_hash(&part, sizeof part, key);
}

/* A key for the whole of a node, from the versions of its leaves. */
static uint64_t whole_key(const struct tb_node *node)
{
    if (node->op->content && node->version == 0)
        return TB_NO_KEY;
    uint64_t key = tb_hash(&node->version, sizeof node->version, node->signature);
    for (int i = 0; i < node->input_count; i++) {
        uint64_t part = whole_key(node->inputs[i]);
        if (part == TB_NO_KEY)
            return part;
        key = tb_hash(&part, sizeof part, key);
    }
    return key;
}

/* From the leaves up, so that the first change is the one that the rest follow from. */
static void add_subjects(json_t *subjects, const struct tb_node *node, bool versions)
{
    for (int i = 0; i < node->input_count; i++)
        add_subjects(subjects, node->inputs[i], versions);
    uint64_t sum = json_integer_value(json_object_get(subjects, node->subject));
    sum += versions ? node->version : node->signature;
    json_object_set_new(subjects, node->subject, json_integer((json_int_t)sum));
}

json_t *tb_subjects(const struct tb_node *node)
{
    json_t *subjects = json_object();
    add_subjects(subjects, node, false);
    return subjects;
}

struct tb_phrase tb_first_change(json_t *before, json_t *after)
{
    const char *name;
    json_t *value;
    json_object_foreach (after, name, value)
        if (!json_equal(value, json_object_get(before, name)))
            return tb_phrase("%s changed", name);
    json_object_foreach (before, name, value)
        if (!json_object_get(after, name))
            return tb_phrase("%s is no longer given", name);
    return (struct tb_phrase){""};
}

static struct tb_phrase find_change(const struct tb_node *before, const struct tb_node *after,
                                    bool versions)
{
    json_t *then = json_object(), *now = json_object();
    add_subjects(then, before, versions);
    add_subjects(now, after, versions);
    struct tb_phrase change = tb_first_change(then, now);
    json_decref(then);
    json_decref(now);
    return change;
}

struct node_pair {
    struct tb_node *before, *after;
    bool *marks;
};

static bool compare_tile(void *context, size_t tile, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    const struct node_pair *both = context;
    struct tb_rect area = tb_tile_rect(&both->after->shape, tile);
    uint64_t then = both->before ? tb_key(both->before, area, NULL) : TB_NO_KEY;
    both->marks[tile] = then == TB_NO_KEY || then != tb_key(both->after, area, NULL);
    return true;
}

bool tb_find_stale(struct tb_stale *stale, int jobs, struct tb_node *before, struct tb_node *after,
                   const char *reason, struct tb_error *err)
{
    size_t total = tb_tile_count(&after->shape);
    *stale = (struct tb_stale){after->shape, tb_alloc(total, sizeof(bool), err),
                               .reason = tb_phrase("%s", reason)};
    if (!stale->marks)
        return false;
    if (before && whole_key(before) != TB_NO_KEY && whole_key(before) == whole_key(after))
        return true;
    if (!tb_parallel(before ? jobs : 1, total, compare_tile,
                     &(struct node_pair){before, after, stale->marks}, err))
        return false;
    for (size_t tile = 0; tile < total; tile++)
        stale->count += stale->marks[tile];
    if (before && !(stale->reason = find_change(before, after, false)).text[0])
        stale->reason = find_change(before, after, true);
    return true;
}

bool tb_stale_meets(const struct tb_stale *stale, struct tb_rect rect)
{
    rect = tb_rect_meet(rect, tb_bounds(stale->shape));
    struct tb_rect tiles =
        stale->count && tb_area(rect) ? tb_tiles_under(rect) : (struct tb_rect){0};
    for (size_t y = tiles.y; y < (size_t)tiles.y + tiles.height; y++)
        for (int x = tiles.x; x < tiles.x + tiles.width; x++)
            if (stale->marks[y * tb_tiles_across(&stale->shape) + x])
                return true;
    return false;
}
