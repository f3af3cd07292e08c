/* choice_lanes.h: choice.h for a vector of texels. */
#ifndef TB_CHOICE_LANES_H
#define TB_CHOICE_LANES_H

#include "kernels/choice.h"

#include <stddef.h>
#include <string.h>

#ifdef __AVX2__
enum { LANES = 32 };
#else
enum { LANES = 16 };
#endif

typedef uint8_t lanes __attribute__((vector_size(LANES)));

/* Where the vector for texel i starts: the last overlaps the one before, so none reads past the
 * end. There must be at least LANES texels. */
TB_SHARED size_t lanes_start(size_t i, size_t end)
{
    return i + LANES <= end ? i : end - LANES;
}

TB_SHARED lanes lanes_load(const uint8_t *at)
{
    lanes loaded;
    memcpy(&loaded, at, LANES);
    return loaded;
}

TB_SHARED void lanes_store(uint8_t *at, lanes stored)
{
    memcpy(at, &stored, LANES);
}

TB_SHARED lanes lanes_where(lanes mask, lanes yes, lanes no)
{
    return no ^ ((yes ^ no) & mask);
}

/* C has no vector minimum, but compilers know this loop for one. */
TB_SHARED lanes lanes_lesser(lanes a, lanes b)
{
    lanes lesser;
    for (int i = 0; i < LANES; i++)
        lesser[i] = a[i] < b[i] ? a[i] : b[i];
    return lesser;
}

TB_SHARED lanes lanes_beyond(lanes value, lanes limit)
{
    return value - lanes_lesser(value, limit);
}

struct lanes_mix {
    lanes base, overlay, share;
};

TB_SHARED struct lanes_mix lanes_mix_at(const uint8_t *at, size_t stride)
{
    return (struct lanes_mix){lanes_load(at + TB_AT_BASE * stride),
                              lanes_load(at + TB_AT_OVERLAY * stride),
                              lanes_load(at + TB_AT_SHARE * stride)};
}

TB_SHARED lanes lanes_share_in(struct lanes_mix mix, lanes layer)
{
    return lanes_where((lanes)(mix.base == layer), mix.share,
                       (lanes)(mix.overlay == layer) & ~mix.share);
}

TB_SHARED lanes lanes_distance_to(lanes share, lanes of_base, lanes of_overlay)
{
    return ~(lanes_lesser(share, of_base) + lanes_lesser(~share, of_overlay));
}

/* How much further `own` is from the mix at `other` than the source's distance at `painted`. */
TB_SHARED lanes lanes_excess(struct lanes_mix own, const uint8_t *other, size_t stride,
                             const uint8_t *painted)
{
    struct lanes_mix mix = lanes_mix_at(other, stride);
    lanes distance = lanes_distance_to(own.share, lanes_share_in(mix, own.base),
                                       lanes_share_in(mix, own.overlay));
    return lanes_beyond(distance, lanes_load(painted));
}

#endif
