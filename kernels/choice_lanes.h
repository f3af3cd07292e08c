/* choice_lanes.h: choice.h for a vector of texels. */
#ifndef TB_CHOICE_LANES_H
#define TB_CHOICE_LANES_H

#include "kernels/choice.h"
#include "kernels/lanes.h"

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
