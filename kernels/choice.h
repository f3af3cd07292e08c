/* choice.h: what the survey, smooth and judge kernels have in common, in C and GLSL at once.
 *
 * Their planes are rows `pitch` apart, taken as one line: a texel's neighbours are 1 and `pitch`
 * away. What is wrong at the ends of rows stays in a margin, which the caller throws away.
 * Weights, shares and distances are in 255ths. A distance is half the sum of the layers' changes.
 */
#ifndef TB_CHOICE_H
#define TB_CHOICE_H

#include "step.h"

/* A choice's planes: a pair as derive writes it, the base's share of the two, and one more than
 * the number of the sweep that last changed it. */
#define TB_AT_BASE 0U
#define TB_AT_OVERLAY 1U
#define TB_AT_BASE_WEIGHT 2U
#define TB_AT_OVERLAY_WEIGHT 3U
#define TB_AT_SHARE 4U
#define TB_AT_MOVED 5U
#define TB_CHOICE_PLANES 6U

/* A survey is the top two as a choice, then the third, then the source's distance to the
 * neighbours east and south. */
#define TB_AT_THIRD 6U
#define TB_AT_THIRD_WEIGHT 7U
#define TB_AT_EAST 8U
#define TB_AT_SOUTH 9U
#define TB_SURVEY_PLANES 10U

/* A verdict: a choice's distance from the source, and whether it has a false edge each way. */
#define TB_AT_DROPPED 0U
#define TB_AT_FALSE_EDGES 1U
#define TB_VERDICT_PLANES 2U
#define TB_FALSE_EAST 1U
#define TB_FALSE_SOUTH 2U

#define TB_MOST_TRUE_STEP 63U /* a quarter, rounded down */

#ifdef VULKAN
#define TB_ARENA uint /* unused: a shader's arena is global */
#define TB_BYTE(arena, at) bitfieldExtract(words[(at) / 4], int((at) % 4 * 8), 8)
#else
#define TB_ARENA const uint8_t *
#define TB_BYTE(arena, at) ((uint32_t)(arena)[at])
#endif

TB_SHARED uint32_t tb_lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

TB_SHARED uint32_t tb_beyond(uint32_t value, uint32_t limit)
{
    return value - tb_lesser(value, limit);
}

TB_SHARED uint32_t tb_gap(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

/* A mix is what a shader sees: base | overlay << 8 | the base's share << 16. */
TB_SHARED uint32_t tb_mix_at(TB_ARENA arena, uint32_t at, uint32_t stride)
{
    return TB_BYTE(arena, at + TB_AT_BASE * stride) |
           TB_BYTE(arena, at + TB_AT_OVERLAY * stride) << 8 |
           TB_BYTE(arena, at + TB_AT_SHARE * stride) << 16;
}

TB_SHARED uint32_t tb_share_in(uint32_t mixed, uint32_t layer)
{
    uint32_t share = mixed >> 16;
    return (mixed & 255U) == layer ? share : (mixed >> 8 & 255U) == layer ? 255U - share : 0U;
}

/* From a mix with this share to anything that holds these amounts of its base and overlay. */
TB_SHARED uint32_t tb_distance_to(uint32_t share, uint32_t of_base, uint32_t of_overlay)
{
    return 255U - tb_lesser(share, of_base) - tb_lesser(255U - share, of_overlay);
}

TB_SHARED uint32_t tb_mix_distance(uint32_t a, uint32_t b)
{
    return tb_distance_to(a >> 16, tb_share_in(b, a & 255U), tb_share_in(b, a >> 8 & 255U));
}

/* The source's weight for one of the three layers that a survey holds. */
TB_SHARED uint32_t tb_surveyed_weight(TB_ARENA arena, uint32_t at, uint32_t stride, uint32_t layer)
{
    uint32_t plane = layer == TB_BYTE(arena, at + TB_AT_BASE * stride)      ? TB_AT_BASE_WEIGHT
                     : layer == TB_BYTE(arena, at + TB_AT_OVERLAY * stride) ? TB_AT_OVERLAY_WEIGHT
                                                                            : TB_AT_THIRD_WEIGHT;
    return TB_BYTE(arena, at + plane * stride);
}

/* Texel i of a verdict: the dropped weight | the false edges << 8. */
TB_SHARED uint32_t tb_judge_texel(TB_ARENA arena, TB_STEP how, uint32_t i)
{
    uint32_t stride = how.from_stride, at = how.from + i, survey = how.aside + i;
    uint32_t own = tb_mix_at(arena, at, stride);
    uint32_t dropped =
        tb_distance_to(own >> 16, tb_surveyed_weight(arena, survey, stride, own & 255U),
                       tb_surveyed_weight(arena, survey, stride, own >> 8 & 255U));
    uint32_t east = tb_beyond(tb_mix_distance(own, tb_mix_at(arena, at + 1, stride)),
                              TB_BYTE(arena, survey + TB_AT_EAST * stride));
    uint32_t south = tb_beyond(tb_mix_distance(own, tb_mix_at(arena, at + how.pitch, stride)),
                               TB_BYTE(arena, survey + TB_AT_SOUTH * stride));
    return dropped | (east > TB_MOST_TRUE_STEP ? TB_FALSE_EAST << 8 : 0U) |
           (south > TB_MOST_TRUE_STEP ? TB_FALSE_SOUTH << 8 : 0U);
}

#endif
