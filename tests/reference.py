"""The manual's arithmetic in plain numpy, for every option. It shares nothing with the C code."""

import numpy as np

COMPACT = {
    "texture_bits": 5,
    "blend_bits": 6,
    "rotation_bits": 5,
    "scale_bits": 4,
    "hole": True,
    "navigable": True,
    "scale_min": 1.0,
    "scale_step": 0.25,
    "custom": [],
}


def fields(layout):
    """Each field's offset and width, by name."""
    full = {**COMPACT, **layout}
    widths = {
        "base": full["texture_bits"],
        "overlay": full["texture_bits"],
        **{name: full[f"{name}_bits"] for name in ("blend", "rotation", "scale")},
        **{name: int(full[name]) for name in ("hole", "navigable")},
        **{field["name"]: field["bits"] for field in full["custom"]},
    }
    offsets = np.cumsum([0, *widths.values()])
    return {name: (int(offset), bits) for offset, (name, bits) in zip(offsets, widths.items())}


def top_two(weights):
    """Base, overlay and their weights."""
    padded = np.concatenate([weights, np.zeros_like(weights[:1])]).astype("i8")
    ranked = np.argsort(-padded, axis=0, kind="stable")[:2]
    return (*(ranked % len(weights)), *np.take_along_axis(padded, ranked, 0))


def pair_fields(weights, blend_bits, order):
    base, overlay, first, second = top_two(weights)
    most = 2**blend_bits - 1
    if order == "layer" and most:
        swap = overlay < base
        base, overlay = np.where(swap, overlay, base), np.where(swap, base, overlay)
        first, second = np.where(swap, second, first), np.where(swap, first, second)
    blend = np.rint(most * second / np.maximum(first + second, 1)).astype("i8")
    if order == "layer" and most:
        base = np.where(blend == most, overlay, base)
        blend = np.where(blend == most, 0, blend)
    return {"base": base, "overlay": np.where(blend == 0, base, overlay), "blend": blend}


def other_fields(shape, layout, maps):
    """`maps` may hold rotation, scale, hole, navigable and custom fields, as imported."""
    full, widths = {**COMPACT, **layout}, {name: bits for name, (_, bits) in fields(layout).items()}
    values = {name: np.zeros(shape, "i8") for name in list(widths)[3:]}
    values["navigable"] += 1
    for name, given in {"scale": np.ones(shape), **maps}.items():
        given, most = given.astype("f8"), 2 ** widths[name] - 1
        if name == "rotation":
            given = np.rint(given * (most + 1)) % (most + 1)
        elif name == "scale":
            step = full["scale_step"]
            given = np.rint((given - full["scale_min"]) / step) if step else given * 0
        values[name] = np.clip(given, 0, most).astype("i8")
    return values


def words(values, layout):
    word = sum(values[name] << offset for name, (offset, bits) in fields(layout).items() if bits)
    return ((word + 0 * values["base"]) & 0xFFFFFFFF).astype("u4")


def cut(grid, block, gutter=0):
    stride = block - 2 * gutter if gutter else block - 1
    for axis in (-2, -1):
        samples = grid.shape[axis]
        count = max(1, -(-(samples - (0 if gutter else 1)) // stride))
        index = [t * stride - gutter + i for t in range(count) for i in range(block)]
        grid = grid.take(np.clip(index, 0, samples - 1), axis)
    return grid


def taps(atlas, side, pinned):
    """The four taps of each texel of the next level, the first one first."""

    def along(length):
        first, second = np.arange(0, length, 2), np.arange(1, length, 2)
        if pinned:
            second[:: side // 2] = first[:: side // 2]
            first[side // 2 - 1 :: side // 2] = second[side // 2 - 1 :: side // 2]
        return first, second

    rows, columns = along(atlas.shape[-2]), along(atlas.shape[-1])
    return np.stack([atlas.take(y, -2).take(x, -1) for y in rows for x in columns]).astype("i8")


COMBINE = {
    "mean": lambda four: (four.sum(0) + 2) >> 2,
    "min": lambda four: four.min(0),
    "max": lambda four: four.max(0),
    "first": lambda four: four[0],
}


def flag_level(grid, block, gutter, pinned, span):
    """Three quarters of the samples of a texel, and of every other copy of it along a seam."""
    stride, side = block - 2 * gutter if gutter else block - 1, block // span
    covered, copies = [], []
    for samples, texels in zip(grid.shape, cut(grid, block, gutter).shape):
        texel = np.arange(texels // span)
        first = texel // side * stride - gutter + texel % side * span
        first = np.clip(first, 0, max(samples - span, 0))[:, None]
        covered.append(((np.arange(samples) >= first) & (np.arange(samples) < first + span)) * 1.0)
        other = texel + pinned * ((texel % side == side - 1) * 1 - (texel % side == 0))
        copies.append(np.clip(other, 0, texel[-1]))
    rows, columns = covered
    flags = 4 * (rows @ (grid > 0) @ columns.T) >= 3 * rows[0].sum() * columns[0].sum()
    flags &= flags[copies[0]]
    return (flags & flags[:, copies[1]]).astype("i8")


def chain(grid, block, gutter=0, pinned=True, combine="mean"):
    levels = [cut(grid, block, gutter).astype("i8")]
    if combine == "vote":
        spans = 2 ** np.arange(1, block.bit_length() - 1)
        return levels + [flag_level(grid, block, gutter, pinned, span) for span in spans]
    while block > 2:
        levels.append(COMBINE[combine](taps(levels[-1], block, pinned)))
        block //= 2
    return levels


def control_chain(weights, maps, layout, order, block, gutter, pinned):
    others = {
        name: chain(
            grid, block, gutter, pinned, "vote" if name in ("hole", "navigable") else "first"
        )
        for name, grid in other_fields(weights.shape[1:], layout, maps).items()
    }
    blend_bits = fields(layout)["blend"][1]
    return [
        words(
            {**pair_fields(level, blend_bits, order), **{k: v[i] for k, v in others.items()}},
            layout,
        )
        for i, level in enumerate(chain(weights, block, gutter, pinned))
    ]


def block_file(data):
    """atlas/blocks.bin: hashes by map, row and column; height records by row and column."""
    assert data[:8] == b"TBBLOCKS"
    _, across, down, levels, maps, has_heights = np.frombuffer(data, "<u4", 6, 8).tolist()
    hashes = np.frombuffer(data, "<u8", maps * down * across, 32).reshape(maps, down, across)
    heights = np.frombuffer(data, "<u2", offset=32 + hashes.nbytes)
    return hashes, heights.reshape(down, across, (levels + 1) * has_heights)
