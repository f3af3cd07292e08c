"""The stream target, against brute force."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from stream_files import Stream, surface
from support import (
    manifest,
    random_heights,
    random_weights,
    read_raster,
    run,
    run_json,
    snapshot,
    write_sources,
    write_tiff,
)

FILE = "t/stream/terrain.pmtiles"


def build(*arguments, **options):
    return run_json("build", *arguments, "-t", "stream", "-o", "t", **options)


def tent(planes):
    """The next level of planes x rows x columns."""
    for axis in (1, 2):
        size = planes.shape[axis]
        middle = 2 * np.arange(size // 2 + 1)
        taps = [planes.take(middle + i, axis, mode="clip").astype(int) for i in (-1, 0, 0, 1)]
        planes = sum(taps)
    return (planes + 8) >> 4


def cut(planes, stream, key):
    along = np.arange(stream.side)
    rows = planes.take(key[2] * (stream.side - 1) + along, -2, mode="clip")
    return rows.take(key[1] * (stream.side - 1) + along, -1, mode="clip")


@pytest.mark.parametrize(
    "width, height, side, error, scale",
    [
        (300, 271, 129, 0.05, 1),
        (129, 129, 33, 0.0001, 9),
        (150, 67, 5, 0.5, -1),
        (2, 2, 129, 0.05, 1),
        (66, 2, 17, 0.01, 25),
    ],
)
def test_heights_nest_and_errors_are_exact(width, height, side, error, scale):
    heights = scale * random_heights(width, height)
    build(write_tiff("dem.tif", heights), "--node", side, "--max-error", error)
    stream = Stream(FILE)
    nodes = {key: stream.node(key) for key in stream.places}
    finest = np.full(heights.shape, np.nan)
    for key in sorted(nodes):
        node, (rows, columns) = nodes[key], stream.samples(key)
        at = np.ix_(rows, columns)
        if key[0] == 0:
            finest[at] = np.where(np.isnan(finest[at]), node.height, finest[at])
        assert (node.height == finest[at]).all()

        y, x = np.mgrid[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        stray = abs(surface(node.height, rows, columns, y, x) - finest[y, x]).max()
        children = [(key[0] - 1, 2 * key[1] + i % 2, 2 * key[2] + i // 2) for i in range(4)]
        expected = [nodes[child].bounds if child in nodes else (0, 0, -1) for child in children]
        assert (node.children == expected).all()
        assert tuple(node.bounds[:2]) == (finest[y, x].min(), finest[y, x].max())
        assert node.bounds[2] == pytest.approx(max(stray, *node.children[:, 2]), 1e-5, 1e-3)
        assert node.bounds[2] >= node.children[:, 2].max()
    assert abs(finest - heights).max() <= error
    assert [key for key in nodes if key[0] == stream.levels - 1] == [(stream.levels - 1, 0, 0)]


def test_other_maps_are_filtered_over_the_whole_terrain():
    width, height = 290, 140
    weights = random_weights(width, height, 5)
    holes = np.zeros((1, height, width), "u1")
    holes[0, 20:100, 30:131] = holes[0, 7, 200] = 255
    color = np.random.default_rng(1).integers(0, 256, (4, height, width), "u1")
    build(
        *write_sources(".", random_heights(width, height), weights),
        *["--holes", write_tiff("holes.tif", holes), "--color", write_tiff("color.tif", color)],
        *["--node", 33, "--maps", "all", "--select", "smooth"],
    )
    run("export", "t", "-t", "images", "--images", "normal", "--image-format", "geotiff")
    stream, fields = Stream(FILE), manifest("t")["stages"]["pack"]["layout"]["fields"]
    assert stream.metadata["layout"]["fields"] == fields
    normal, color = read_raster("t/images/normal.tif")[:2], read_raster("t/color.tif")
    levels = [(weights, normal, color, holes)]
    while len(levels) < stream.levels:
        levels.append(tuple(map(tent, levels[-1])))
    for key in stream.places:
        node = stream.node(key)
        weights, normal, color, holes = (cut(planes, stream, key) for planes in levels[key[0]])
        assert (node.normal == normal).all() and (node.color == color).all()
        assert (node.weights.sum(0) == 255).all()
        assert abs(node.weights - 255 * (weights / weights.sum(0))).max() <= 1
        assert ((0 if node.holes is None else node.holes) == 255 * (holes >= 192)).all()
        base, hole = (
            node.control >> fields[name]["offset"] & 2 ** fields[name]["bits"] - 1
            for name in ("base", "hole")
        )
        assert (hole == (holes >= 192)).all()
        if key[0] == 0:
            assert (node.control == cut(read_raster("t/control.tif"), stream, key)).all()
        else:
            assert (np.take_along_axis(weights, base[None], 0) == weights.max(0)).all()


def test_holes_take_no_room_and_sea_is_stored_once():
    heights = np.zeros((257, 257), "f4")
    heights[:30, :30] = random_heights(30, 30)
    holes = np.zeros(heights.shape, "u1")
    holes[128:, 128:] = 1
    sources = write_sources(".", heights, np.full((1, 257, 257), 255, "u1"))
    build(*sources, "--holes", write_tiff("holes.tif", holes), "--node", 33)
    stream = Stream(FILE)
    assert not [key for key in stream.places if key[0] < 3 and min(key[1:]) << key[0] >= 4]
    assert len(stream.places) == 48 + 12 + 3 + 1
    assert stream.node((3, 0, 0)).children[3][2] == -1
    sea = {stream.places[0, x, y] for x in range(1, 8) for y in range(3)}
    assert len(sea) == 1

    build("dem.tif", "--holes", write_tiff("holes.tif", holes | 1), "--node", 33)
    assert list(Stream(FILE).places) == [(3, 0, 0)]


def redone(report):
    return next(work["redone"] for work in report["explain"] if work["step"] == "terrain.pmtiles")


@pytest.mark.parametrize("cache", ["kept", "deleted", "damaged"])
def test_an_edit_encodes_the_nodes_over_it_and_gives_a_fresh_builds_bytes(cache):
    heights, weights = random_heights(700, 600), random_weights(700, 600, 3)
    options = [*write_sources(".", heights, weights), "--node", 17, "--explain"]
    build(*options)
    before = Stream(FILE)
    assert redone(build(*options, "--force")) == len(before.places)
    if cache == "deleted":
        shutil.rmtree("t/.cache")
    for path in Path("t/.cache").glob("stream*") if cache == "damaged" else []:
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)

    heights[512, 512] += 900  # a vertex of every level, and a new highest point
    heights[5, 7] -= 900  # a vertex of level 0 alone, and a new lowest
    weights[:, 300:303, 100:103] = [[[0]], [[0]], [[255]]]
    write_sources(".", heights, weights)
    count = redone(build(*options))
    after = Stream(FILE)
    changed = [key for key in after.places if after.stored(key)[124:] != before.stored(key)[124:]]
    assert len(changed) == count <= 7 * after.levels
    run("build", *options, "-t", "stream", "-o", "fresh", "--jobs", 1)
    assert snapshot("t") == snapshot("fresh")


def test_every_device_and_command_gives_the_same_bytes():
    sources = write_sources(".", random_heights(300, 200), random_weights(300, 200, 4))
    options = ["--node", 65, "--maps", "control,normal,weights"]
    build(*sources, *options, "--device", "cpu")
    for name, choice in {"gpu": ["--device", "gpu"], "one": ["--jobs", 1]}.items():
        shutil.rmtree("t/.cache")
        run("export", "t", "-t", "stream", "-o", name, *options, *choice)
        assert Path(name, "terrain.pmtiles").read_bytes() == Path(FILE).read_bytes()


def test_every_compression_holds_the_same_samples():
    sources = write_sources(".", random_heights(140, 140), random_weights(140, 140, 2))
    streams = []
    for compression in ("none", "fast", "best"):
        build(*sources, "--compress", compression)
        streams.append(Stream(FILE))
    assert len(streams[0].data) > len(streams[1].data) >= len(streams[2].data)
    for key in streams[0].places:
        nodes = [stream.node(key) for stream in streams]
        assert len({(node.height.tobytes(), node.control.tobytes()) for node in nodes}) == 1


def test_heights_alone_need_only_an_import():
    run("import", write_tiff("dem.tif", random_heights(40, 40)), "-o", "t")
    assert "pack" in run("export", "t", "-t", "stream", code=3).stderr
    report = run_json("export", "t", "-t", "stream", "--maps", "Height")
    assert report["targets"]["stream"]["settings"]["maps"] == ["height"]
    assert Stream(FILE).node((0, 0, 0)).control is None


@pytest.mark.parametrize(
    "options, code, said",
    [
        ("--node 128", 2, "try 129"),
        ("--node 3", 2, "try 5"),
        ("--max-error 0", 2, "--max-error"),
        ("--max-error 0.00001", 2, "too fine"),
        ("--maps colour", 2, "did you mean color"),
        ("--maps color", 3, "--color FILE"),
    ],
)
def test_what_cannot_be_written_is_refused(options, code, said):
    dem = write_tiff("dem.tif", 30 * random_heights(40, 40))
    assert said in run("build", dem, "-t", "stream", "-o", "t", *options.split(), code=code).stderr
    assert not Path("t/stream").exists()
