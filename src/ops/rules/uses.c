/* What a set of rules needs to know of the ground. */
#include "ops/rules/rules.h"

#include <math.h>

int tb_rules_reach(double radius, double spacing)
{
    return (int)TB_CLAMP(radius / spacing + 0.5, 1, TB_RULES_MAX_HALO);
}

bool tb_rules_use_curvature(const struct tb_rules *rules)
{
    bool used = false;
    for (int i = 0; i < rules->rule_count; i++) {
        const struct tb_condition *conditions = rules->rules[i].conditions;
        for (int measure = 0; measure < TB_MEASURE_COUNT; measure++)
            used |= conditions[TB_CURVATURE].given ||
                    conditions[measure].shifts[TB_BY_CURVATURE].value != 0;
    }
    return used;
}

bool tb_rules_use(const struct tb_rules *rules, enum tb_measure measure)
{
    bool used = false;
    for (int i = 0; i < rules->rule_count; i++)
        used |= rules->rules[i].conditions[measure].given;
    return used;
}

bool tb_rules_use_flow(const struct tb_rules *rules)
{
    return tb_rules_use(rules, TB_FLOW) || tb_rules_use(rules, TB_WETNESS);
}

int tb_rules_count_mask_files(const struct tb_rules *rules)
{
    int count = 0;
    for (int i = 0; i < rules->mask_count; i++)
        count += rules->mask_layers[i] < 0;
    return count;
}

double tb_rules_radius(const struct tb_rules *rules)
{
    return fmax(fmax(rules->slope_radius, rules->paint_slope_radius),
                tb_rules_use_curvature(rules) ? rules->curvature_radius : 0);
}

bool tb_rules_have_shares(const struct tb_rules *rules)
{
    bool shares = false;
    for (int i = 0; i < rules->rule_count; i++) {
        const struct tb_condition *height = &rules->rules[i].conditions[TB_HEIGHT];
        shares |= height->min.share || height->max.share || height->soft.share;
        for (int shift = 0; shift < TB_SHIFT_COUNT; shift++)
            shares |= height->shifts[shift].share;
    }
    return shares;
}

int tb_rules_halo(const struct tb_rules *rules, double spacing)
{
    return tb_rules_reach(tb_rules_radius(rules), spacing);
}
