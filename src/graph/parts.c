#include "graph/parts.h"

#include <stdlib.h>
#include <string.h>

/* Its bytes follow, less the zeros at their end. */
struct packed_part {
    uint32_t witness, size;
};

static size_t count_of(const struct tb_witnesses *witnesses)
{
    return witnesses->size / sizeof(void *);
}

static bool pack(struct packed_part head, const void *bytes, struct tb_buffer *packed, size_t *size,
                 struct tb_error *err)
{
    return tb_append(packed, size, &head, sizeof head, err) &&
           tb_append(packed, size, bytes, head.size, err);
}

bool tb_pack_parts(const struct tb_reports *reports, const struct tb_witnesses *witnesses,
                   struct tb_buffer *packed, size_t *size)
{
    struct tb_node *const *nodes = witnesses->nodes.data;
    const char *bytes = reports->bytes.data;
    size_t count = count_of(witnesses), witness = 0;
    struct tb_error ignored;
    struct tb_part part;
    for (size_t at = 0; !reports->unfit && at < reports->size; at += part.size) {
        memcpy(&part, bytes + at, sizeof part);
        at += sizeof part;
        size_t tries = 0; /* reports come in about the order of the witnesses */
        for (; tries < count && nodes[witness] != part.node; tries++)
            witness = (witness + 1) % count;
        if (tries == count ||
            !pack((struct packed_part){witness, part.size}, bytes + at, packed, size, &ignored))
            return false;
    }
    return !reports->unfit;
}

bool tb_replay_parts(const void *packed, size_t size, const struct tb_witnesses *witnesses)
{
    struct tb_node *const *nodes = witnesses->nodes.data;
    const char *bytes = packed;
    struct packed_part part;
    size_t largest = 0;
    for (size_t at = 0; at < size; at += sizeof part + part.size) {
        if (size - at < sizeof part)
            return false;
        memcpy(&part, bytes + at, sizeof part);
        if (part.witness >= count_of(witnesses) || part.size > size - at - sizeof part ||
            part.size > nodes[part.witness]->op->fact_size)
            return false;
        largest = TB_MAX(largest, nodes[part.witness]->op->fact_size);
    }
    struct tb_error ignored;
    void *whole = tb_alloc(1, largest + 1, &ignored);
    for (size_t at = 0; whole && at < size; at += sizeof part + part.size) {
        memcpy(&part, bytes + at, sizeof part);
        memcpy(whole, bytes + at + sizeof part, part.size);
        tb_add_part(nodes[part.witness], whole, NULL);
        memset(whole, 0, part.size);
    }
    bool ok = whole;
    free(whole);
    return ok;
}

/* `seen` is an object of the nodes' addresses, since one may be the input of several. */
static bool list_facts(struct tb_node *node, json_t *seen, struct tb_witnesses *all,
                       struct tb_error *err)
{
    if (node->users > 1) {
        struct tb_phrase address = tb_phrase("%p", (void *)node);
        if (json_object_get(seen, address.text))
            return true;
        json_object_set_new(seen, address.text, json_true());
    }
    bool ok = !node->op->merge || tb_append(&all->nodes, &all->size, &node, sizeof(void *), err);
    for (int i = 0; ok && i < node->input_count; i++)
        ok = list_facts(node->inputs[i], seen, all, err);
    return ok;
}

static bool all_witnesses(struct tb_node *node, struct tb_witnesses *all, struct tb_error *err)
{
    json_t *seen = json_object();
    bool ok = list_facts(node, seen, all, err);
    json_decref(seen);
    return ok;
}

bool tb_pack_facts(struct tb_node *node, struct tb_buffer *packed, size_t *size,
                   struct tb_error *err)
{
    struct tb_witnesses all = {0};
    bool ok = all_witnesses(node, &all, err);
    for (size_t i = 0; ok && i < count_of(&all); i++) {
        const struct tb_node *witness = ((struct tb_node **)all.nodes.data)[i];
        struct packed_part head = {i, witness->op->fact_size};
        while (head.size > 0 && ((const char *)witness->fact)[head.size - 1] == 0)
            head.size--;
        ok = head.size == 0 || pack(head, witness->fact, packed, size, err);
    }
    free(all.nodes.data);
    return ok;
}

bool tb_unpack_facts(struct tb_node *node, const void *packed, size_t size)
{
    struct tb_witnesses all = {0};
    struct tb_error ignored;
    bool ok = all_witnesses(node, &all, &ignored) && tb_replay_parts(packed, size, &all);
    free(all.nodes.data);
    return ok;
}
