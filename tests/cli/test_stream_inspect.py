"""info, check, diff and cover, on streams."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from stream_files import HEAD, Opened, Stream, compile_reader, surface
from support import random_heights, random_weights, run, run_json, write_sources, write_tiff

FILE = "t/stream/terrain.pmtiles"
HEIGHTS, WEIGHTS = random_heights(100, 70), random_weights(100, 70, 3)


def build(*options, heights=HEIGHTS, output="t"):
    sources = write_sources(".", heights, WEIGHTS)
    run("build", *sources, "-t", "stream", "--node", 17, *options, "-o", output)
    return Stream(f"{output}/stream/terrain.pmtiles")


def test_info_sums_up_the_levels():
    stream = build()
    for path in (FILE, "t/stream"):
        report = run_json("info", path)
        assert report["stream"] == stream.metadata and report["bytes"] == len(stream.data)
        assert len(report["by_level"]) == stream.levels
        for level in report["by_level"]:
            keys = [key for key in stream.places if key[0] == level["level"]]
            assert level["nodes"] == len(keys)
            assert level["bytes"] == sum(len(stream.stored(key)) for key in keys)
            assert level["error"] == pytest.approx(max(stream.node(key).bounds[2] for key in keys))
    for level in run_json("info", FILE, "--at", "5,11")["by_level"]:
        key = (level["level"], 0, 0)
        expected = surface(stream.node(key).height, *stream.samples(key), 11, 5)
        assert level["height"] == pytest.approx(expected, abs=1e-3)


def findings(path):
    return {finding["id"] for finding in run_json("check", path, code=None)["findings"]}


def rewrite(stream, key, change):
    """Change a node of an uncompressed stream, and mend its checksums."""
    offset, size = stream.places[key]
    head, stored = list(HEAD.unpack_from(stream.stored(key))), stream.stored(key)[HEAD.size :]
    maps = [bytearray(gzip.decompress(part)) for part in (stored[: head[23]], stored[head[23] :])]
    change(head, maps)
    head[-1] = 2166136261
    for byte in HEAD.pack(*head)[:-4]:
        head[-1] = (head[-1] ^ byte) * 16777619 % 2**32
    node = HEAD.pack(*head) + b"".join(gzip.compress(part, 0) for part in maps)
    assert len(node) == size
    Path(FILE).write_bytes(stream.data[:offset] + node + stream.data[offset + size :])


def flip(part, row, column):
    def change(head, maps):
        maps[part][17 * row + column] ^= 2

    return change


def raise_error(head, maps):
    head[10] += 1


@pytest.mark.parametrize(
    "change, alone, with_terrain",
    [
        (flip(0, 16, 16), {"seam"}, {"seam", "node-samples"}),
        (flip(1, 16, 5), {"seam"}, {"seam", "node-samples"}),
        (raise_error, {"node-bounds"}, {"node-bounds"}),
    ],
)
def test_check_finds_nodes_that_disagree(change, alone, with_terrain):
    stream = build("--compress", "none")
    assert findings("t") == findings("t/stream") == findings(FILE) == set()
    rewrite(stream, (0, 1, 1), change)
    assert findings(FILE) == alone
    assert findings("t") == with_terrain | {"hash"}


def test_damage_is_named_by_every_command():
    stream = build("--maps", "all")
    assert findings("t") == set()
    Path("cut.pmtiles").write_bytes(stream.data[: len(stream.data) // 2])
    data = bytearray(stream.data)
    struct.pack_into("<I", data, sum(stream.places[0, 2, 2]) - 40, 0xABCDEF)
    Path("bad.pmtiles").write_bytes(data)
    assert findings("cut.pmtiles") == findings("bad.pmtiles") == {"unreadable"}
    for pair in ([FILE, "bad.pmtiles"], ["bad.pmtiles", FILE]):
        assert "bad.pmtiles: node 2,2 of level 0 is damaged" in run("diff", *pair, code=3).stderr
    for command in (["info"], ["diff", FILE], ["cover", "--position", "150,100"]):
        assert "damaged" in run(*command, "cut.pmtiles", code=3).stderr


def test_diff_lists_the_nodes_that_differ():
    before = build()
    assert run_json("diff", "t/stream", FILE)["nodes"] == []
    heights, holes = HEIGHTS.copy(), np.zeros(HEIGHTS.shape, "u1")
    heights[20:23, 30:34] += 2
    holes[:17, :17] = 1
    after = build("--holes", write_tiff("holes.tif", holes), heights=heights, output="u")
    report = run_json("diff", "t/stream", "u/stream", code=1)
    assert [setting["key"] for setting in report["settings"]] == ["maps"]
    found = {(node["level"], *node["node"]): node for node in report["nodes"]}
    assert found[0, 0, 0]["only_in"] == "a"
    for key in after.places:
        gaps = abs(before.node(key).height - after.node(key).height)
        expected = {"samples": (gaps > 0).sum(), "max": pytest.approx(gaps.max())}
        assert found.get(key, {}).get("height") == (expected if gaps.any() else None)
    assert "two of a kind" in run("diff", "t", FILE, code=2).stderr


def test_cover_finds_the_peak_of_what_the_reader_chooses():
    stream = build()
    Path("path.csv").write_text("Up;East;South\n9000;0;0\n1000;100;70\n9000;200;140\n")
    options = ["--screen-error", 3, "--viewport", "400x300"]
    report = run_json("cover", "t/stream", "--path", "path.csv", "--steps", 5, *options)
    with Opened(compile_reader("t/stream", "reader.so"), stream.data, 17) as file:
        chosen = [
            [c.key for c in file.select(20 * i, 14 * i, 1000 + 1600 * abs(i - 5), 150 * 3**0.5, 3)]
            for i in range(11)
        ]
    assert [stop["nodes"] for stop in report["positions"]] == [len(keys) for keys in chosen[::5]]
    assert report["peak_nodes"] == max(map(len, chosen)) > len(chosen[0])
    assert report["peak_bytes"] == report["peak_nodes"] * 17 * 17 * 8
    read = {
        (level + up, x >> up, y >> up)
        for level, x, y in sum(chosen, [])
        for up in range(stream.levels - level)
    }
    assert report["read_bytes"] == sum(len(stream.stored(key)) for key in read)

    walk = run_json("cover", FILE, "--position", "20,30", "--position", "180,100")
    assert walk["positions"][0]["height"] == pytest.approx(HEIGHTS[15, 10] + 2, abs=0.06)
    assert "does not apply" in run("cover", FILE, "--position", "1,1", "--radius", 9, code=2).stderr
