/* smooth_texel.h: one texel's part in a sweep, in C and GLSL at once. docs/smooth.md has the why.
 *
 * A sweep visits one colour of a chessboard, so no two neighbours change together. A texel with
 * three layers and a strained edge takes the cheapest of 96 mixes: three pairs, in 32 shares. */
#ifndef TB_SMOOTH_TEXEL_H
#define TB_SMOOTH_TEXEL_H

#include "choice.h"

#define TB_SMOOTH_SHARES 32U
#define TB_MAJORITY 128U    /* a layer with this much stays the stronger of its pair */
#define TB_MOST_STRAIN 110U /* keeps every cost within 16 bits */

/* The sweeps come in four rounds. The first two spread each step over its neighbours. Where three
 * layers meet some step must remain, so the third breaks a few edges to free the rest, and the last
 * eases what is left. The numbers were fitted on painted, ruled and land-cover maps. */
#define TB_SMOOTH_SWEEPS 10U
/* NOLINTBEGIN(bugprone-branch-clone): two rounds may share a value */
#define TB_BY_ROUND(sweep, loosen, spread, snap, settle) \
    ((sweep) < 2 ? (loosen) : (sweep) < 5 ? (spread) : (sweep) < 8 ? (snap) : (settle))
/* NOLINTEND(bugprone-branch-clone) */
#define TB_ROUND_START(sweep) TB_BY_ROUND(sweep, 0U, 2U, 5U, 8U)
#define TB_TRIGGER(sweep) TB_BY_ROUND(sweep, 48U, 37U, 63U, 63U) /* excess that strains an edge */
#define TB_LAYER_SLACK(sweep) TB_BY_ROUND(sweep, 4U, 47U, 45U, 63U)
#define TB_LAYER_SHIFT(sweep) TB_BY_ROUND(sweep, 2U, 0U, 1U, 3U)
#define TB_STEP_SLACK(sweep) TB_BY_ROUND(sweep, 34U, 23U, 75U, 58U)
#define TB_STEP_SHIFT(sweep) TB_BY_ROUND(sweep, 4U, 0U, 1U, 3U)
#define TB_STRAIN_CAP(sweep) TB_BY_ROUND(sweep, 6300U, 8700U, 700U, 1800U)
#define TB_FALSE_EDGE_COST(sweep) TB_BY_ROUND(sweep, 600U, 100U, 10500U, 7300U)

/* From 255 down to 0, by every other value of a six-bit blend. */
#define TB_CANDIDATE_SHARE(k) (255U - ((2U * (k) + (k) / 16U) * 255U + 31U) / 63U)

/* Sides are west, east, north and south. */
TB_SHARED uint32_t tb_neighbour(uint32_t i, uint32_t pitch, uint32_t side)
{
    uint32_t offset = side < 2 ? 1U : pitch;
    return side % 2 == 0 ? i - offset : i + offset;
}

TB_SHARED uint32_t tb_painted_distance(TB_ARENA arena, TB_STEP how, uint32_t i, uint32_t side)
{
    uint32_t owner = side % 2 == 0 ? tb_neighbour(i, how.pitch, side) : i;
    return TB_BYTE(arena,
                   how.aside + (side < 2 ? TB_AT_EAST : TB_AT_SOUTH) * how.from_stride + owner);
}

/* The plane of a survey that holds the first or second layer of one of the three pairs. */
TB_SHARED uint32_t tb_pair_plane(uint32_t pair, uint32_t second)
{
    if (second != 0)
        return pair == 0 ? TB_AT_OVERLAY : TB_AT_THIRD;
    return pair == 2 ? TB_AT_OVERLAY : TB_AT_BASE;
}

/* With the stronger layer as the base. */
TB_SHARED uint32_t tb_make_mix(uint32_t first, uint32_t second, uint32_t share)
{
    return share >= 128 ? first | second << 8 | share << 16
                        : second | first << 8 | (255U - share) << 16;
}

/* What a plane of the choice holds once a sweep has moved a texel to this mix. */
TB_SHARED uint32_t tb_moved_byte(uint32_t mixed, uint32_t sweep, uint32_t plane)
{
    if (plane == TB_AT_BASE || plane == TB_AT_OVERLAY)
        return plane == TB_AT_BASE ? mixed & 255U : mixed >> 8 & 255U;
    if (plane == TB_AT_MOVED)
        return sweep + 1;
    return plane == TB_AT_OVERLAY_WEIGHT ? 255U - (mixed >> 16) : mixed >> 16;
}

TB_SHARED uint32_t tb_strain(uint32_t change, uint32_t allowed)
{
    uint32_t strain = tb_lesser(tb_beyond(change, allowed), TB_MOST_STRAIN);
    return strain * strain;
}

/* Each layer's change counts as well as the distance: that alone is the larger of two sides'
 * shares, so neither side would gain by moving first. */
TB_SHARED uint32_t tb_edge_cost(uint32_t sweep, uint32_t share, uint32_t of_first,
                                uint32_t of_second, uint32_t painted)
{
    uint32_t allowed = painted + TB_LAYER_SLACK(sweep);
    uint32_t layers = tb_strain(tb_gap(share, of_first), allowed) +
                      tb_strain(tb_gap(255U - share, of_second), allowed) +
                      tb_strain(255U - of_first - of_second, allowed);
    uint32_t apart = tb_distance_to(share, of_first, of_second);
    uint32_t whole = tb_strain(apart, painted + TB_STEP_SLACK(sweep));
    return tb_lesser((layers >> TB_LAYER_SHIFT(sweep)) + (whole >> TB_STEP_SHIFT(sweep)),
                     TB_STRAIN_CAP(sweep)) +
           (apart > painted + TB_MOST_TRUE_STEP ? TB_FALSE_EDGE_COST(sweep) : 0U);
}

/* For dropping this much more weight than the top two do. */
#define TB_LOSS_COST(loss, square) (4 * (loss) + (square) / 8)

/* Within a round, a texel whose neighbours stood still would only choose the same again. */
TB_SHARED bool tb_is_due(TB_ARENA arena, TB_STEP how, uint32_t i)
{
    uint32_t stride = how.from_stride;
    if (i < how.pitch || i + how.pitch >= how.texels || i % 2 != how.parity ||
        TB_BYTE(arena, how.aside + TB_AT_THIRD_WEIGHT * stride + i) == 0)
        return false;
    bool stirred = how.sweep < TB_ROUND_START(how.sweep) + 2, strained = false;
    uint32_t own = tb_mix_at(arena, how.from + i, stride);
    for (uint32_t side = 0; side < 4; side++) {
        uint32_t at = how.from + tb_neighbour(i, how.pitch, side);
        stirred = stirred || TB_BYTE(arena, at + TB_AT_MOVED * stride) == how.sweep;
        strained = strained || tb_mix_distance(own, tb_mix_at(arena, at, stride)) >
                                   tb_painted_distance(arena, how, i, side) + TB_TRIGGER(how.sweep);
    }
    return stirred && strained;
}

/* Ties go to the earlier pair, then to the larger share. */
TB_SHARED uint32_t tb_cheapest_mix(TB_ARENA arena, TB_STEP how, uint32_t i)
{
    uint32_t stride = how.from_stride, survey = how.aside + i, best = 0, least = 65536;
    uint32_t strongest = TB_BYTE(arena, survey + TB_AT_BASE_WEIGHT * stride);
    uint32_t top_two = strongest + TB_BYTE(arena, survey + TB_AT_OVERLAY_WEIGHT * stride);
    bool majority = strongest >= TB_MAJORITY;
    for (uint32_t pair = 0; pair < (majority ? 2U : 3U); pair++) {
        uint32_t first = TB_BYTE(arena, survey + tb_pair_plane(pair, 0) * stride);
        uint32_t second = TB_BYTE(arena, survey + tb_pair_plane(pair, 1) * stride);
        uint32_t first_weight = tb_surveyed_weight(arena, survey, stride, first);
        uint32_t second_weight = tb_surveyed_weight(arena, survey, stride, second);
        uint32_t of_first[4], of_second[4], painted[4];
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t other = tb_mix_at(arena, how.from + tb_neighbour(i, how.pitch, side), stride);
            of_first[side] = tb_share_in(other, first);
            of_second[side] = tb_share_in(other, second);
            painted[side] = tb_painted_distance(arena, how, i, side);
        }
        for (uint32_t k = 0; k < (majority ? TB_SMOOTH_SHARES / 2 : TB_SMOOTH_SHARES); k++) {
            uint32_t share = TB_CANDIDATE_SHARE(k);
            uint32_t loss = tb_distance_to(share, first_weight, second_weight) + top_two - 255U;
            uint32_t cost = TB_LOSS_COST(loss, loss * loss);
            for (uint32_t side = 0; side < 4; side++)
                cost +=
                    tb_edge_cost(how.sweep, share, of_first[side], of_second[side], painted[side]);
            if (cost < least) {
                least = cost;
                best = tb_make_mix(first, second, share);
            }
        }
    }
    return best;
}

#endif
