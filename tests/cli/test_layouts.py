"""Layout files and the two presets."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from support import (
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    warning_ids,
    write_sources,
    write_tiff,
)


def imported(weights, *more):
    heights = random_heights(weights.shape[2], weights.shape[1])
    run("import", *write_sources("in", heights, weights), "--alpha", "layer", *more, "-o", "t")
    run("derive", "t")


def test_the_neutral_word():
    imported(np.full((1, 3, 3), 255, "u1"))
    run("pack", "t")
    assert (read_raster("t/control.tif") == 0x04000000).all()


def test_terrain3d_words_mean_the_same_and_are_never_nan():
    pairs = list(itertools.product(range(32), range(32), (255, 200, 55)))
    weights = np.zeros((32, 1, len(pairs)), "u1")
    for i, (a, b, share) in enumerate(pairs):
        weights[a, 0, i] += share
        weights[b, 0, i] += 255 - share
    scale = np.resize(np.array([1, 1.25, 1.7, 2.5, 9, 0.1, 0.72, 0.83], "f4"), (1, len(pairs)))
    imported(weights, "--scale", write_tiff("scale.tif", scale))
    run("pack", "t", "--layout", "terrain3d")
    words = read_raster("t/control.tif")[0]
    assert np.isfinite(words.view("f4")).all()
    decoded, texels = np.zeros_like(weights[:, 0]), np.arange(len(pairs))
    decoded[words >> 27, texels] += (255 - (words >> 14 & 255)).astype("u1")
    decoded[words >> 22 & 31, texels] += (words >> 14 & 255).astype("u1")
    np.testing.assert_array_equal(decoded, weights[:, 0])
    np.testing.assert_array_equal(words >> 7 & 7, texels % 8)
    assert (words & 0x7F == 2).all()  # navigable; not a hole, and not the automatic shader


@pytest.mark.parametrize(
    "layout, cause",
    [
        (
            '{"blend_bits": 12}',
            "base 5 + overlay 5 + blend 12 + rotation 5 + scale 4 + hole 1 + navigable 1 = 33",
        ),
        ('{"texture_bits": 2}', '{"texture_bits": 3}'),
        ('{"blendbits": 8}', "blend_bits"),
        ('{"blend_bits": "8"}', "unquoted"),
        ('{"blend_bits": -1}', "from 0 to 16"),
        ('{"hole": 2}', "true or false"),
        ('{"custom": [{"name": "blend", "bits": 1}]}', "already"),
        ('{"custom": [{"name": "../a", "bits": 1}]}', "plain letters"),
        ('{"custom": [{"name": "a"}]}', '"bits"'),
        ('{"blend_bits": 8,}', "line 1"),
        ("[]", "an object"),
        ("", "empty"),
    ],
)
def test_a_wrong_layout_is_refused_with_its_cause(layout, cause):
    imported(random_weights(4, 4, 5))
    Path("mine.json").write_text(layout)
    assert cause in run("pack", "t", "--layout", "mine.json", code=3).stderr


def test_a_layout_saved_by_notepad_is_the_same_layout():
    imported(random_weights(4, 4, 5))
    Path("mine.json").write_bytes(b'\xef\xbb\xbf{\r\n\t"blend_bits": 8.0\r\n}\r\n\r\n')
    assert (
        run_json("pack", "t", "--layout", "mine.json")["layout"]["fields"]["rotation"]["offset"]
        == 18
    )


def test_whatever_a_layout_cannot_hold_is_a_warning():
    values = np.arange(16, dtype="u1").reshape(4, 4)
    imported(
        random_weights(4, 4, 2),
        "--holes",
        write_tiff("h.tif", values % 2 * 255),
        "--custom",
        f"wet={write_tiff('w.tif', values)}",
    )
    custom = [{"name": "wet", "bits": 3}, {"name": "dry", "bits": 9}]
    report = run_json(
        "pack", "t", "--layout", json.dumps({"hole": False, "custom": custom}), "--allow-overflow"
    )
    assert sorted(warning_ids(report)) == [
        "field-clamped",
        "field-empty",
        "layout-overflow",
        "map-not-packed",
    ]
    np.testing.assert_array_equal(read_raster("t/control.tif") >> 26, np.minimum(values, 7))
