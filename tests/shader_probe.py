"""What a generated decoder must compute, for the tests that run one in each language.

A probe is a row of eight words: four control words, a position as two floats, a level, and a spare.
"""

import json
import struct
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from support import manifest, random_heights, random_weights, read_atlas, read_raster, run
from support import write_sources, write_tiff

WIDTH, HEIGHT, PROBES = 75, 41, 2048
POINT = ["page.x", "page.y", "texel.x", "texel.y", "fraction.x", "fraction.y", "uv.x", "uv.y"]
FIELDS = ["base", "overlay", "blend", "rotation", "scale", "hole", "navigable"]


def random_layout(rng):
    layout = {
        "texture_bits": int(rng.integers(2, 8)),
        "blend_bits": int(rng.integers(0, 10)),
        "rotation_bits": int(rng.integers(0, 7)),
        "scale_bits": int(rng.integers(0, 6)),
        "hole": bool(rng.random() < 0.7),
        "navigable": bool(rng.random() < 0.7),
        "scale_min": float(rng.uniform(3, 4)),
        "scale_step": float(rng.choice([0.5, -0.05, 1e-5])),
    }
    used = layout["texture_bits"] + sum(int(layout[key]) for key in list(layout)[:6])
    bits = max(min(32 - used, 16), 1) if rng.random() < 0.5 else 3
    return {**layout, "custom": [{"name": "wet-ness", "bits": bits}]}


def widths_within_a_word(layout):
    """Each field's declared bits, and how many of them fit below bit 32."""
    names = ["texture_bits", "texture_bits", "blend_bits", "rotation_bits", "scale_bits"]
    bits = [int(layout[name]) for name in [*names, "hole", "navigable"]]
    bits += [field["bits"] for field in layout["custom"]]
    room = np.clip(32 - np.cumsum([0, *bits[:-1]]), 0, bits)
    return {name: (b, int(r)) for name, b, r in zip([*FIELDS, "wet"], bits, room)}


def expected_fields(layout, weights, maps):
    """From the sources alone, by the documented arithmetic."""
    bits = widths_within_a_word(layout)
    order = np.argsort(-weights.astype(int), 0, kind="stable")[:2]
    first, second = np.take_along_axis(weights, order, 0).astype(float)
    most = 2 ** bits["blend"][0] - 1
    blend = np.rint(most * second / (first + second))
    turn = 2 ** bits["rotation"][0]
    angle = np.rint(maps["rotation"].astype(float) * turn)
    steps = np.rint((maps["scale"].astype(float) - layout["scale_min"]) / layout["scale_step"])
    steps = np.clip(steps, 0, 2 ** bits["scale"][0] - 1) % 2 ** bits["scale"][1]
    scale = layout["scale_min"] + steps * layout["scale_step"]
    return {
        "base": order[0],
        "overlay": np.where(blend == 0, order[0], order[1]),
        "blend": blend / max(most, 1),
        "rotation": angle % 2 ** bits["rotation"][1] / turn,
        "scale": scale if bits["scale"][0] else np.ones_like(scale),
        "hole": maps["holes"] * bits["hole"][1],
        "navigable": maps["navigable"] | (1 - bits["navigable"][1]),
        "wet": maps["wet"].astype("i8") % 2 ** bits["wet"][1],
    }


def bake(seed, folder="terrain"):
    """Build a terrain with a random layout and atlas, and choose probes into it."""
    rng = np.random.default_rng(seed)
    layout, shape = random_layout(rng), (HEIGHT, WIDTH)
    weights = random_weights(WIDTH, HEIGHT, min(2 ** layout["texture_bits"], 11), seed)
    maps = {
        "rotation": rng.uniform(-1, 2, shape).astype("f4"),
        "scale": rng.uniform(1, 8, shape).astype("f4"),
        "holes": (rng.random(shape) < 0.1).astype("u1"),
        "navigable": (rng.random(shape) < 0.5).astype("u1"),
        "wet": rng.integers(0, 2 ** layout["custom"][0]["bits"], shape).astype("u2"),
    }
    arguments = write_sources("sources", random_heights(WIDTH, HEIGHT, seed), weights)
    for name, values in maps.items():
        path = write_tiff(f"sources/{name}.tif", values * 255 if values.dtype == "u1" else values)
        arguments += ["--custom", f"wet-ness={path}"] if name == "wet" else [f"--{name}", path]
    arguments += ["--alpha", "layer", "--layout", json.dumps(layout), "--allow-overflow"]
    arguments += [[], ["--gutter", 2], ["--filter", "max"]][seed % 3]
    run("build", *arguments, "--block", 16, "--page", 32, "-o", folder)

    at = rng.integers(0, (HEIGHT - 1, WIDTH - 1), (PROBES, 2))
    fraction = rng.integers(0, 16, (PROBES, 2)) / 16
    corners = [(at[:, 0] + down, at[:, 1] + across) for down in (0, 1) for across in (0, 1)]
    words = read_raster(Path(folder) / "control.tif")
    position = ((at + fraction)[:, ::-1] * manifest(folder)["spacing"]).astype("f4")
    levels = rng.integers(0, 4, PROBES) * (np.arange(PROBES) % 2)
    probes = np.column_stack([*(words[c] for c in corners), position.view("u4"), levels, levels])
    return SimpleNamespace(
        folder=folder,
        fields=expected_fields(layout, weights, maps),
        corners=corners,
        fraction=fraction[:, ::-1],
        levels=levels,
        probes=probes.astype("<u4"),
    )


def outputs(report):
    """The expressions that a probe program writes as floats, by name.

    It declares `c`, the first word decoded; `p` and `h`, the position's atlas and height points;
    and `b`, the four words blended at the position's place between samples.
    """
    custom = "c.custom_wet_ness"
    if "uniforms" in report:
        offset, bits = report["uniforms"]["tb_custom_wet_ness_field"]["value"]
        custom = f"tb_bits(WORD, IVEC2({offset}, {bits}))"
    names = [f"c.{field}" for field in FIELDS] + [f"{p}.{part}" for p in "ph" for part in POINT]
    names += ["b.count", "b.hole"] + [f"b.{n}[{i}]" for n in ("layer", "weight") for i in range(8)]
    return {**{name: name for name in names}, "c.wet": custom, "height": "tb_height(0.25f)"}


def uniform_bytes(report):
    block = bytearray(256)
    for uniform in report.get("uniforms", {}).values():
        if "byte_offset" in uniform:
            values = np.atleast_1d(uniform["value"]).tolist()
            kind = "i" if uniform["type"].startswith("i") else "f"
            struct.pack_into(f"<{len(values)}{kind}", block, uniform["byte_offset"], *values)
    return bytes(block)


def check_blend(case, got):
    across, down = case.fraction.T
    shares = [(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down]
    wanted, found, rows = np.zeros((PROBES, 16)), np.zeros((PROBES, 16)), np.arange(PROBES)
    for corner, share in zip(case.corners, shares):
        base, overlay, blend = (case.fields[name][corner] for name in FIELDS[:3])
        wanted[rows, base] += share * (1 - blend)
        wanted[rows, overlay] += share * blend
    for i in range(8):
        found[rows, got[f"b.layer[{i}]"].astype(int)] += got[f"b.weight[{i}]"]
        assert i == 0 or (got[f"b.weight[{i}]"] <= got[f"b.weight[{i - 1}]"]).all()
    assert np.allclose(found, wanted, atol=1e-5)
    assert (got["b.count"] == (wanted > 0).sum(1)).all()
    assert (got["b.hole"] == np.any([case.fields["hole"][c] for c in case.corners], 0)).all()


def check_points(case, got):
    """At level 0 the four texels are the four samples; at any level, uv names the same place."""
    control, fine = read_atlas(case.folder, "control")[0], case.levels == 0
    x, y = ((got[f"p.page.{a}"] * 32 + got[f"p.texel.{a}"]).astype(int)[fine] for a in "xy")
    taps = np.column_stack([control[y + down, x + across] for down in (0, 1) for across in (0, 1)])
    assert (taps == case.probes[fine, :4]).all()
    for index, axis in enumerate("xy"):
        assert np.allclose(got[f"p.fraction.{axis}"][fine], case.fraction[fine, index], atol=1e-4)
        for point in "ph":
            page, texel, fraction, uv = (got[f"{point}.{n[:-2]}.{axis}"] for n in POINT[::2])
            side = np.minimum(32, control.shape[1 - index] - page * 32) / 2**case.levels
            assert np.allclose(uv * side - 0.5, texel + fraction, atol=1e-4)
            assert ((texel + 1) % (16 >> case.levels) != 0).all(), "a tap leaves its block"


def check(case, report, results):
    got = dict(zip(outputs(report), np.frombuffer(results, "<f4").reshape(PROBES, -1).T))
    for name, values in case.fields.items():
        assert np.allclose(got[f"c.{name}"], values[case.corners[0]], rtol=1e-6, atol=1e-6), name
    low, high = manifest(case.folder)["height_range"]
    assert np.allclose(got["height"], low + (high - low) / 4)
    check_blend(case, got)
    check_points(case, got)
