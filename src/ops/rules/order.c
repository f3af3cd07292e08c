/* order.c: numbering the layers that rules paint, as --layer-names and --base-layer ask. */
#include "ops/rules/rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct order {
    char names[TB_MAX_LAYERS][TB_RULE_NAME_LENGTH];
    int count;
};

static int find(char (*names)[TB_RULE_NAME_LENGTH], int count, const char *name)
{
    while (count-- > 0 && strcasecmp(names[count], name) != 0)
        continue;
    return count;
}

static bool insert(struct order *order, int at, const char *name, struct tb_error *err)
{
    if (order->count == TB_MAX_LAYERS)
        return tb_fail(err, TB_USAGE, "--layer-names: there can be at most %d layers",
                       TB_MAX_LAYERS);
    memmove(order->names + at + 1, order->names + at, (order->count++ - at) * sizeof *order->names);
    snprintf(order->names[at], TB_RULE_NAME_LENGTH, "%.*s", TB_RULE_NAME_LENGTH - 1, name);
    return true;
}

static bool read_list(struct order *order, const char *list, struct tb_error *err)
{
    for (const char *at = list; at;) {
        size_t length = strcspn(at, ",");
        struct tb_phrase name = tb_trimmed(at, length);
        if (!name.text[0] || strcmp(name.text, "-") == 0 ||
            strlen(name.text) >= TB_RULE_NAME_LENGTH)
            return tb_fail(err, TB_USAGE,
                           "--layer-names: rules have no channel to skip, so give each layer a "
                           "name of 1 to %d bytes",
                           TB_RULE_NAME_LENGTH - 1);
        if (find(order->names, order->count, name.text) >= 0)
            return tb_fail(err, TB_USAGE, "--layer-names: %s is given twice", name.text);
        if (!insert(order, order->count, name.text, err))
            return false;
        at = at[length] ? at + length + 1 : NULL;
    }
    return true;
}

/* A name for each of the rules' layers, and none of them theirs, can only be new names. */
static void rename_if_meant(struct tb_run *run, struct tb_rules *rules, int named,
                            struct order *order)
{
    int base = named < rules->layer_count
                   ? find(order->names, order->count, rules->layer_names[named])
                   : -1;
    bool renames = order->count - (base >= 0) == named;
    for (int i = 0; renames && i < named; i++)
        renames = find(order->names, order->count, rules->layer_names[i]) < 0;
    if (!renames)
        return;
    struct tb_phrase pairs = {""};
    for (int i = 0; i < named; i++) {
        const char *name = order->names[i + (base >= 0 && i >= base)];
        pairs = tb_phrase("%s%s%s is %s", pairs.text, i ? ", " : "", rules->layer_names[i], name);
        memcpy(rules->layer_names[i], name, TB_RULE_NAME_LENGTH);
    }
    tb_note(run, "layers-renamed", "--layer-names renamed the rules' layers in turn: %s",
            pairs.text);
}

static void note_unpainted(struct tb_run *run, struct tb_rules *rules, const struct order *order)
{
    struct tb_phrase unpainted = {""};
    for (int i = 0; i < order->count; i++)
        if (find(rules->layer_names, rules->layer_count, order->names[i]) < 0)
            unpainted =
                tb_phrase("%s%s%s", unpainted.text, unpainted.text[0] ? ", " : "", order->names[i]);
    if (unpainted.text[0])
        tb_note(run, "layer-unpainted",
                "--layer-names lists what no rule paints, which stays empty: %s; add a --paint, or "
                "use the rules' own names",
                unpainted.text);
}

static bool renumber(struct tb_rules *rules, int named, struct order *order, struct tb_error *err)
{
    for (int i = 0; i < rules->layer_count; i++)
        if (find(order->names, order->count, rules->layer_names[i]) < 0 &&
            !insert(order, i < named ? order->count : 0, rules->layer_names[i], err))
            return false;
    for (struct tb_rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        rule->layer = find(order->names, order->count, rules->layer_names[rule->layer]);
    memcpy(rules->layer_names, order->names, sizeof order->names);
    rules->layer_count = order->count;
    return true;
}

bool tb_rules_order_layers(struct tb_run *run, struct tb_rules *rules, int named, const char *list,
                           struct tb_error *err)
{
    if (!list && named == rules->layer_count)
        return true;
    struct order *order = tb_alloc(1, sizeof *order, err);
    bool ok = order && read_list(order, list, err);
    if (ok && list) {
        rename_if_meant(run, rules, named, order);
        note_unpainted(run, rules, order);
    }
    ok = ok && renumber(rules, named, order, err);
    free(order);
    return ok;
}
