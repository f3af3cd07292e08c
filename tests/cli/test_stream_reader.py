"""terrabake_stream.h, compiled as a user would, against a reader written from the manual."""

import json
import random
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
from stream_files import Opened, Stream, compile_reader, surface
from support import ROOT, random_heights, random_weights, run, write_sources, write_tiff

WIDTH, HEIGHT, SIDE, SPACING = 203, 150, 9, 2


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    holes = np.zeros((HEIGHT, WIDTH), "u1")
    holes[100:140, 20:60] = 1
    sources = write_sources(folder, random_heights(WIDTH, HEIGHT), random_weights(WIDTH, HEIGHT, 3))
    sources += ["--holes", write_tiff(folder / "holes.tif", holes)]
    run("build", *sources, "-t", "stream", "--node", SIDE, "-o", folder / "t")
    return SimpleNamespace(
        folder=folder / "t/stream",
        stream=Stream(folder / "t/stream/terrain.pmtiles"),
        reader=compile_reader(folder / "t/stream", folder / "reader.so"),
    )


@pytest.fixture
def opened(made):
    with Opened(made.reader, made.stream.data, SIDE) as file:
        yield file


def test_it_decodes_every_node(made, opened):
    assert made.reader.tbs_levels(opened.file) == made.stream.levels
    assert json.loads(made.reader.tbs_metadata(opened.file)) == made.stream.metadata
    for key in made.stream.places:
        node = made.stream.node(key)
        assert (opened.samples("heights", key) == node.height).all()
        assert (opened.samples("control", key) == node.control).all()
        assert made.reader.tbs_error(opened.file, *key) == node.bounds[2]
    for key in [(0, 4, 14), (0, 26, 0), (0, -1, 0), (-1, 0, 0), (99, 0, 0), (5, 1, 0)]:
        assert opened.samples("heights", key) is None
        assert made.reader.tbs_error(opened.file, *key) < 0


def test_it_is_also_cpp(made):
    command = ["c++", "-fsyntax-only", "-Wall", "-Werror", "-DTBS_IMPLEMENTATION", "-x", "c++"]
    subprocess.run([*command, made.folder / "terrabake_stream.h"], check=True)


def test_one_node_of_many_takes_few_bytes(made):
    dem = write_tiff("dem.tif", random_heights(513, 513))  # as many nodes as 16385 has at 129
    run("build", dem, "-t", "stream", "--node", 5, "-o", "t")
    stream = Stream("t/stream/terrain.pmtiles")
    assert stream.leaves[1] > 0
    for key in random.Random(0).sample(sorted(stream.places), 20):
        with Opened(made.reader, stream.data, 5) as file:
            assert (file.samples("heights", key) == stream.node(key).height).all()
            assert file.bytes_read < 32768


def test_damage_fails_or_changes_nothing(made):
    keys = [(made.stream.levels - 1, 0, 0), (0, 3, 3)]
    ranges = [(0, made.stream.tiles[0]), *(made.stream.places[key] for key in keys)]
    failures = 0
    for at in (at for start, size in ranges for at in range(start, start + size, 3)):
        data = bytearray(made.stream.data)
        data[at] ^= 1 << at % 8
        with Opened(made.reader, bytes(data), SIDE) as file:
            for key in keys:
                heights = file.samples("heights", key) if file.file else None
                failures += heights is None
                assert heights is None or (heights == made.stream.node(key).height).all()
    assert failures > 100


def drawn(made, opened, chosen):
    """Each chosen node's surface at the samples under it, and NaN elsewhere."""
    surfaces = np.full((len(chosen), HEIGHT, WIDTH), np.nan, "f4")
    for choice, out in zip(chosen, surfaces):
        rows, columns = made.stream.samples(choice.key)
        y, x = np.mgrid[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        out[y, x] = surface(opened.morphed(choice), rows, columns, y, x)
    return surfaces


@pytest.mark.parametrize("seed", range(6))
def test_what_is_chosen_covers_the_ground_within_the_error_and_skirts_close_it(made, opened, seed):
    rng = random.Random(seed)
    camera = rng.uniform(-50, 450), rng.uniform(-50, 350), rng.uniform(850, 1100)
    late = set(rng.sample(sorted(made.stream.places), 25 * (seed % 2)))
    chosen = opened.select(*camera, 100, 5, lambda key: key not in late)
    assert not late & {choice.key for choice in chosen if choice.level < made.stream.levels - 1}
    surfaces = drawn(made, opened, chosen)
    for level, x, y in made.stream.places:
        over = [c for c in chosen if (x >> c.level, y >> c.level) == (c.x, c.y)]
        assert level > 0 or len(over) == 1

    finest = np.fmax.reduce(drawn(made, opened, opened.select(*camera, 100, 0)))
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    distance = np.sqrt(
        (x * SPACING - camera[0]) ** 2 + (y * SPACING - camera[1]) ** 2 + (finest - camera[2]) ** 2
    )
    assert late or np.nanmax(abs(surfaces - finest) * 100 / distance) <= 5.001
    lowest = np.fmin.reduce(surfaces)
    for choice, own in zip(chosen, surfaces):
        rows, columns = made.stream.samples(choice.key)
        gaps = (own - lowest)[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        assert max(gaps[1:-1].max(), gaps[:, 1:-1].max()) <= choice.skirt + 1e-3

    for _ in range(200):
        row, column = rng.uniform(0, 60), rng.uniform(0, WIDTH - 1)
        x, y = int(column) // (SIDE - 1), int(row) // (SIDE - 1)
        choice = next(c for c in chosen if (x >> c.level, y >> c.level) == (c.x, c.y))
        expected = surface(opened.morphed(choice), *made.stream.samples(choice.key), row, column)
        found = opened.height_at(chosen, column * SPACING, row * SPACING)
        assert found == pytest.approx(expected, abs=1e-3)


def test_the_ground_does_not_jump_as_the_camera_comes_down(made, opened):
    seen, levels = [], set()
    for height in 1000 + np.geomspace(20000, 1, 3000):
        chosen = opened.select(100, 60, height, 20, 1)
        seen.append(opened.height_at(chosen, 101, 63))
        levels.add(chosen[0].level)
    assert len(levels) >= 4 and abs(np.diff(seen)).max() < np.ptp(seen) / 20


def test_heights_at_the_edges_and_in_holes(made, opened):
    east, south = (WIDTH - 1) * SPACING, (HEIGHT - 1) * SPACING
    corner = made.stream.node((made.stream.levels - 1, 0, 0)).height[-1, -1]
    for level in range(made.stream.levels):
        assert opened.height_at(level, east, south) == corner
    for place in [(80, 240), (39, 220), (-0.01, 0), (east + 0.01, 0), (float("nan"), 0)]:
        assert opened.height_at(0, *place) is None
    assert opened.height_at(0, 37.9, 220) is not None


def test_the_manuals_program_runs():
    run("build", write_tiff("dem.tif", random_heights(300, 300)), "-t", "stream", "-o", "hills")
    program = (ROOT / "docs/stream.md").read_text().split("```c\n")[1].split("```")[0]
    command = "cc -std=c99 -Wall -Werror -Ihills/stream -x c - -lz -lm".split()
    subprocess.run(command, input=program, text=True, check=True)
    ground = float(subprocess.check_output("./a.out").split()[-2])
    assert ground == pytest.approx(random_heights(300, 300)[35, 25], abs=1)
