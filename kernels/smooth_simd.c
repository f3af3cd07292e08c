/* Few texels are due in a sweep. They are found a vector of texels at a time, and then each is
 * priced a vector of shares at a time. */
#include "kernels/choice_lanes.h"
#include "kernels/kernels.h"
#include "kernels/smooth_texel.h"

#define FOUR_SHARES(k)                                                               \
    TB_CANDIDATE_SHARE(k), TB_CANDIDATE_SHARE((k) + 1), TB_CANDIDATE_SHARE((k) + 2), \
        TB_CANDIDATE_SHARE((k) + 3)
static const int16_t shares[TB_SMOOTH_SHARES] = {FOUR_SHARES(0),  FOUR_SHARES(4),  FOUR_SHARES(8),
                                                 FOUR_SHARES(12), FOUR_SHARES(16), FOUR_SHARES(20),
                                                 FOUR_SHARES(24), FOUR_SHARES(28)};

TB_SHARED int16_t lesser(int16_t a, int16_t b)
{
    return a < b ? a : b;
}

TB_SHARED int16_t greater(int16_t a, int16_t b)
{
    return a > b ? a : b;
}

TB_SHARED uint16_t strain(int16_t change, int16_t allowed)
{
    uint16_t over = lesser(greater(change - allowed, 0), TB_MOST_STRAIN);
    return over * over;
}

/* tb_edge_cost in 16 bits. `round` is a constant wherever this is inlined. */
TB_SHARED uint16_t edge_cost(uint32_t round, uint16_t layers, int16_t apart, int16_t painted)
{
    uint16_t whole = strain(apart, painted + TB_STEP_SLACK(round)), cap = TB_STRAIN_CAP(round);
    uint16_t cost = (layers >> TB_LAYER_SHIFT(round)) + (whole >> TB_STEP_SHIFT(round));
    int16_t safe = painted + TB_MOST_TRUE_STEP;
    return (cost < cap ? cost : cap) + (apart > safe ? TB_FALSE_EDGE_COST(round) : 0);
}

/* Item 4 * pair + side. The fourth pair is only padding. */
enum { EDGES = 16 };
typedef uint8_t edge_bytes __attribute__((vector_size(EDGES)));
typedef uint32_t pair_words __attribute__((vector_size(EDGES)));

struct edges {
    int16_t of_first[EDGES], of_second[EDGES], painted[EDGES];
    uint16_t others[EDGES]; /* the strain of the neighbour's layers that the pair lacks */
    uint16_t least[EDGES];  /* the cost of that alone, which no share can better */
};

TB_SHARED edge_bytes by_side(uint32_t west, uint32_t east, uint32_t north, uint32_t south)
{
    return (edge_bytes)((pair_words){0} + (west | east << 8 | north << 16 | south << 24));
}

TB_SHARED edge_bytes around(const uint8_t *at, ptrdiff_t pitch)
{
    return by_side(at[-1], at[1], at[-pitch], at[pitch]);
}

TB_SHARED void read_edges(const uint8_t *at, const uint8_t *survey, const struct tb_step *how,
                          uint32_t round, struct edges *edges)
{
    ptrdiff_t stride = how->from_stride, pitch = how->pitch;
    const uint8_t *east = survey + TB_AT_EAST * stride, *south = survey + TB_AT_SOUTH * stride;
    edge_bytes painted = by_side(east[-1], east[0], south[-pitch], south[0]);
    edge_bytes base = around(at + TB_AT_BASE * stride, pitch);
    edge_bytes overlay = around(at + TB_AT_OVERLAY * stride, pitch);
    edge_bytes share = around(at + TB_AT_SHARE * stride, pitch), held[2];
    for (uint32_t second = 0; second < 2; second++) {
        pair_words repeated = {0};
        for (uint32_t pair = 0; pair < 3; pair++)
            repeated[pair] = survey[tb_pair_plane(pair, second) * stride] * 0x01010101U;
        edge_bytes is_base = (edge_bytes)(base == (edge_bytes)repeated);
        edge_bytes is_overlay = (edge_bytes)(overlay == (edge_bytes)repeated);
        held[second] = (is_base & share) | (~is_base & is_overlay & ~share);
    }
    for (int i = 0; i < EDGES; i++) {
        int16_t lacking = 255 - held[0][i] - held[1][i];
        edges->of_first[i] = held[0][i];
        edges->of_second[i] = held[1][i];
        edges->painted[i] = painted[i];
        edges->others[i] = strain(lacking, painted[i] + TB_LAYER_SLACK(round));
        edges->least[i] = edge_cost(round, edges->others[i], lacking, painted[i]);
    }
}

/* The cheapest share of one pair: its cost << 10 | the share counted down. */
TB_SHARED uint32_t price_pair(const struct edges *edges, uint32_t round, uint32_t pair,
                              const int16_t *weights, bool majority)
{
    int16_t top_two = weights[0] + weights[1], least_share = majority ? TB_MAJORITY : 0;
    int16_t first_weight = weights[pair / 2], second_weight = weights[pair > 0 ? 2 : 1];
    uint32_t key = UINT32_MAX;
    for (uint32_t k = 0; k < TB_SMOOTH_SHARES; k++) {
        int16_t share = shares[k], rest = 255 - share;
        uint16_t loss = top_two - lesser(share, first_weight) - lesser(rest, second_weight);
        uint16_t square = loss * loss, cost = TB_LOSS_COST(loss, square);
        for (size_t side = 0; side < 4; side++) {
            size_t i = 4 * (size_t)pair + side;
            int16_t of_first = edges->of_first[i], of_second = edges->of_second[i];
            int16_t allowed = edges->painted[i] + TB_LAYER_SLACK(round);
            int16_t kept_first = lesser(share, of_first), kept_second = lesser(rest, of_second);
            uint16_t layers = strain(greater(share, of_first) - kept_first, allowed) +
                              strain(greater(rest, of_second) - kept_second, allowed) +
                              edges->others[i];
            cost += edge_cost(round, layers, 255 - kept_first - kept_second, edges->painted[i]);
        }
        cost |= -(share < least_share);
        key = tb_lesser(key, (uint32_t)cost << 10 | (uint16_t)rest);
    }
    return key;
}

/* tb_cheapest_mix. Pairs are tried from the most promising on, which mostly rules out the rest. */
TB_SHARED uint32_t cheapest_mix(const uint8_t *arena, const struct tb_step *how, uint32_t round,
                                uint32_t i)
{
    const size_t stride = how->from_stride;
    const uint8_t *survey = arena + how->aside + i;
    const int16_t weights[] = {survey[TB_AT_BASE_WEIGHT * stride],
                               survey[TB_AT_OVERLAY_WEIGHT * stride],
                               survey[TB_AT_THIRD_WEIGHT * stride]};
    bool majority = weights[0] >= (int16_t)TB_MAJORITY;
    struct edges edges;
    read_edges(arena + how->from + i, survey, how, round, &edges);
    uint32_t bounds[3], best = UINT32_MAX;
    for (uint32_t pair = 0; pair < 3; pair++) {
        const uint16_t *least = &edges.least[4 * pair];
        uint32_t loss = weights[2 - pair] - weights[2];
        bounds[pair] = (TB_LOSS_COST(loss, loss * loss) + least[0] + least[1] + least[2] + least[3])
                           << 10 |
                       pair << 8;
    }
    bounds[2] |= -(uint32_t)majority;
    for (uint32_t bound; (bound = tb_lesser(tb_lesser(bounds[0], bounds[1]), bounds[2])) < best;) {
        uint32_t pair = bound >> 8 & 3;
        best = tb_lesser(best, price_pair(&edges, round, pair, weights, majority) | pair << 8);
        bounds[pair] = UINT32_MAX;
    }
    return tb_make_mix(survey[tb_pair_plane(best >> 8 & 3, 0) * stride],
                       survey[tb_pair_plane(best >> 8 & 3, 1) * stride], 255 - (best & 255));
}

/* tb_is_due, as a bit for each texel from i on. */
TB_SHARED uint64_t due_texels(const uint8_t *arena, const struct tb_step *how, size_t i)
{
    const size_t stride = how->from_stride, pitch = how->pitch;
    const uint8_t *at = arena + how->from + i, *survey = arena + how->aside + i;
    lanes open = (lanes)(lanes_load(survey + TB_AT_THIRD_WEIGHT * stride) != 0);
    if (how->sweep >= TB_ROUND_START(how->sweep) + 2) {
        const uint8_t *moved = at + TB_AT_MOVED * stride, now = how->sweep;
        open &= (lanes)((lanes_load(moved - 1) == now) | (lanes_load(moved + 1) == now) |
                        (lanes_load(moved - pitch) == now) | (lanes_load(moved + pitch) == now));
    }
    uint64_t bits = lanes_bits(open) & 0x5555555555555555U << (i + how->parity) % 2;
    if (!bits)
        return 0;
    const uint8_t *east = survey + TB_AT_EAST * stride, *south = survey + TB_AT_SOUTH * stride;
    const uint8_t trigger = TB_TRIGGER(how->sweep);
    struct lanes_mix own = lanes_mix_at(at, stride);
    return bits &
           lanes_bits((lanes)((lanes_excess(own, at - 1, stride, east - 1) > trigger) |
                              (lanes_excess(own, at + 1, stride, east) > trigger) |
                              (lanes_excess(own, at - pitch, stride, south - pitch) > trigger) |
                              (lanes_excess(own, at + pitch, stride, south) > trigger)));
}

TB_SHARED void sweep(uint8_t *arena, struct tb_step how, uint32_t round)
{
    size_t end = how.texels - how.pitch;
    for (size_t next = how.pitch; next < end; next += LANES) {
        size_t start = lanes_start(next, end);
        for (uint64_t due = due_texels(arena, &how, start); due; due &= due - 1) {
            uint32_t i = start + __builtin_ctzll(due), mix = cheapest_mix(arena, &how, round, i);
            if (mix == tb_mix_at(arena, how.from + i, how.from_stride))
                continue;
            for (uint32_t plane = 0; plane < TB_CHOICE_PLANES; plane++)
                arena[how.to + plane * how.to_stride + i] = tb_moved_byte(mix, how.sweep, plane);
        }
    }
}

void TB_SIMD(tb_smooth)(uint8_t *arena, const struct tb_step *step)
{
    if (step->texels < 2 * step->pitch + LANES) {
        tb_smooth_scalar(arena, step);
        return;
    }
    for (size_t plane = 0; plane < TB_CHOICE_PLANES; plane++)
        memcpy(arena + step->to + plane * step->to_stride,
               arena + step->from + plane * step->from_stride, step->texels);
    /* A copy of the loop for each round, with that round's numbers as constants. */
    enum { FOURTH = TB_SMOOTH_SWEEPS - 1, THIRD = TB_ROUND_START(FOURTH) - 1 };
    TB_BY_ROUND(step->sweep, sweep(arena, *step, 0), sweep(arena, *step, TB_ROUND_START(THIRD) - 1),
                sweep(arena, *step, THIRD), sweep(arena, *step, FOURTH));
}
