"""`cover` on tile sets, against the rules worked out again by brute force."""

import gzip
import json
import math
import random
import struct
from collections import Counter
from pathlib import Path

import pytest
from support import note_ids, run, run_json, warning_ids

PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1\0"


def name(tile):
    return "/".join(map(str, tile))


def parse(text):
    return tuple(map(int, text.split("/")))


def below(tile, levels=1):
    z, x, y = tile
    n = 2**levels
    return [(z + levels, x * n + i, y * n + j) for j in range(n) for i in range(n)]


def above(tile, levels=1):
    return (tile[0] - levels, tile[1] >> levels, tile[2] >> levels)


def make_set(tiles, folder="set"):
    for tile in tiles:
        path = Path(folder) / f"{name(tile)}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(PNG_START + bytes(tile[0]))
    return folder


def place(x, y):
    """Longitude and latitude of a point of the unit square."""
    return x * 360 - 180, math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * y))))


def looking_at(tile, zoom=None):
    """A view of just this tile."""
    z, x, y = tile
    lon, lat = place((x + 0.5) / 2**z, (y + 0.5) / 2**z)
    return ["--view", f"{lon},{lat},{z if zoom is None else zoom}", "--viewport", "64"]


def cover(*arguments, code=0):
    return run_json("cover", "set", *arguments, code=code)["views"][-1]


def drawn(items):
    return sorted(parse(item["tile"]) for item in items)


def arrivals(times):
    make_set(times)
    Path("arrivals").write_text("".join(f"{name(tile)} {time}\n" for tile, time in times.items()))
    return ["--resident", "arrivals"]


TILE = (12, 2135, 1457)


def test_a_resident_tile_is_drawn_opaque():
    make_set([TILE, above(TILE), *below(TILE)])
    view = cover(*looking_at(TILE))
    item = {"area": name(TILE), "copy": 0, "tile": name(TILE), "uv": [0, 0, 1, 1], "opacity": 1}
    assert (view["opaque"], view["fading"], view["next_change"]) == ([item], [], None)
    assert view["counts"] == {"exact": 1, "fallback": 0, "uncovered": 0, "dropped": 0}
    assert view["keep"] == {"tiles": {name(TILE): 36}, "bytes": 36, "decoded_bytes": 256 * 256 * 4}


def test_descendants_come_before_ancestors_only_when_complete():
    descendants = below(TILE)[:3] + below(below(TILE)[3])
    make_set([above(TILE, 2), above(TILE, 3), *descendants[:-1], *below(descendants[-1])])
    (item,) = cover(*looking_at(TILE))["opaque"]
    assert (item["tile"], item["uv"]) == (name(above(TILE, 2)), [0.75, 0.25, 1, 0.5])
    make_set(descendants)
    assert drawn(cover(*looking_at(TILE))["opaque"]) == sorted(descendants)


def test_ancestors_reach_ten_levels():
    make_set([above(TILE, 11)])
    assert cover(*looking_at(TILE), code=1)["uncovered"] == [{"area": name(TILE), "copy": 0}]
    make_set([above(TILE, 10)])
    assert cover(*looking_at(TILE))["counts"]["fallback"] == 1


def test_a_tile_fades_in_over_its_fallback():
    options = [*looking_at(TILE), *arrivals({above(TILE): 0, TILE: 2}), "--fade", 0.5]
    before, during, after = (cover(*options, "--time", time) for time in (1, 2.125, 2.5))
    assert drawn(before["opaque"]) == drawn(during["opaque"]) == [above(TILE)]
    assert [item["opacity"] for item in during["fading"]] == [0.25] and during["animating"]
    assert drawn(after["opaque"]) == [TILE] and before["fading"] == after["fading"] == []
    assert [view["next_change"] for view in (before, during, after)] == [2, 2.5, None]


@pytest.mark.parametrize("parent_arrives", [2, 2.05, 9])
def test_a_tile_appears_at_once_where_nothing_was(parent_arrives):
    listed = arrivals({above(TILE): parent_arrives, TILE: 2})
    view = cover(*looking_at(TILE), *listed, "--time", 2.1)
    assert (drawn(view["opaque"]), view["fading"], view["next_change"]) == ([TILE], [], None)


def test_a_tile_that_arrived_out_of_view_does_not_fade():
    listed = arrivals({(2, 2, 1): 0, TILE: 0.9})
    assert cover(*looking_at(TILE), *looking_at(TILE), *listed)["fading"]
    assert not cover(*looking_at((12, 2200, 1457)), *looking_at(TILE), *listed)["fading"]


def test_an_arrival_that_shows_nothing_is_not_a_change():
    listed = arrivals({above(TILE): 0, **dict(zip(below(TILE), (1, 2, 4, 3)))})
    assert cover(*looking_at(TILE), *listed)["next_change"] == 4


def test_levels_blend_midway():
    make_set([TILE, above(TILE)])
    low, middle, high = (cover(*looking_at(TILE, zoom)) for zoom in (11.2, 11.5, 11.8))
    assert drawn(low["opaque"]) == drawn(middle["opaque"]) == [above(TILE)]
    assert [(item["tile"], item["opacity"]) for item in middle["fading"]] == [(name(TILE), 0.5)]
    assert drawn(high["opaque"]) == [TILE] and low["fading"] == high["fading"] == []
    whole = cover(*looking_at(TILE, 11.5), "--partition")
    assert drawn(whole["opaque"]) == [TILE] and not whole["fading"]


def test_world_copies_share_a_tile():
    make_set([(0, 0, 0)])
    view = cover("--view", "0,0,0", "--viewport", "1000x200")
    assert sorted(item["copy"] for item in view["opaque"]) == [-2, -1, 0, 1, 2]
    assert view["keep"]["tiles"] == {"0/0/0": 24}


def test_the_furthest_tiles_are_dropped():
    make_set([(0, 0, 0)])
    options = ["--view", "10,20,6", "--viewport", "8192"]
    full = cover(*options, "--capacity", 5000)["opaque"]
    view = cover(*options, code=1)
    assert view["opaque"] == full[:1024] and view["counts"]["dropped"] == len(full) - 1024 > 0
    assert full[0]["area"] == "6/33/28"


def ground_under(view, viewport, u, v):
    """Where a ray through the screen, at u and v from -1 to 1, meets the unit square's plane."""
    x, y, zoom, bearing, pitch = view
    sin, cos, distance = math.sin(math.radians(pitch)), math.cos(math.radians(pitch)), 1.5
    height, ray = distance * cos, (u * viewport[0] / viewport[1] / 2, v / 2)
    fall = distance * cos - ray[1] * sin
    if fall < height / 50:
        return None
    right = ray[0] * height / fall
    ahead = (distance * sin + ray[1] * cos) * height / fall - distance * sin
    turn, scale = math.radians(bearing), viewport[1] / 256 / 2**zoom
    return (
        x + scale * (right * math.cos(turn) + ahead * math.sin(turn)),
        y + scale * (right * math.sin(turn) - ahead * math.cos(turn)),
    )


def holding(point, z):
    return (z, int(point[0] % 1 * 2**z), int(point[1] * 2**z))


@pytest.fixture(scope="module")
def five_zooms(tmp_path_factory):
    tiles = [tile for z in range(6) for tile in below((0, 0, 0), z)]
    return make_set(tiles, tmp_path_factory.mktemp("set")), tiles


def random_scene(seed, tiles):
    rng = random.Random(seed)
    density = [rng.choice([0, 0.1, 0.5, 0.95]) for _ in range(6)]
    times = {tile: rng.randint(-20, 4) / 10 for tile in tiles if rng.random() < density[tile[0]]}
    Path("arrivals").write_text("".join(f"{name(tile)},{time}\n" for tile, time in times.items()))
    view = (rng.random(), rng.random(), rng.uniform(1, 6), rng.uniform(0, 360))
    view += (rng.choice([0, 0, rng.uniform(0, 85)]),)
    text = ",".join(map(str, (*place(*view[:2]), *view[2:])))
    return rng, times, view, ["--view", text, "--viewport", "900x500", "--resident", "arrivals"]


def cover_either_way(folder, *options):
    report = json.loads(run("cover", folder, *options, "--json", code=None).stdout)
    counts = report["counts"]
    assert report["exit_code"] == (counts["uncovered"] + counts["dropped"] > 0)
    return report["views"][0]


@pytest.mark.parametrize("seed", range(40))
def test_a_partition_covers_every_coverable_point_once(seed, five_zooms):
    rng, times, camera, options = random_scene(seed, five_zooms[1])
    resident = {tile for tile, time in times.items() if time <= 0}
    view = cover_either_way(five_zooms[0], *options, "--partition", "--capacity", 99999)
    assert view["fading"] == [] and set(drawn(view["opaque"])) <= resident
    areas = Counter((parse(item["area"]), item["copy"]) for item in view["opaque"])
    gaps = {(parse(item["area"]), item["copy"]) for item in view["uncovered"]}
    for item in view["opaque"]:
        (z, x, y), (tz, tx, ty) = parse(item["area"]), parse(item["tile"])
        corners = [(start + uv) / 2**tz for start, uv in zip((tx, ty) * 2, item["uv"])]
        assert corners == [x / 2**z, y / 2**z, (x + 1) / 2**z, (y + 1) / 2**z]
    for _ in range(300):
        point = ground_under(camera, (900, 500), rng.uniform(-1, 1), rng.uniform(-1, 1))
        if not point or not 0 <= point[1] < 1:
            continue
        stack = [(holding(point, z), math.floor(point[0])) for z in range(9)]
        times_drawn = sum(areas[spot] for spot in stack)
        levels = [spot[0][0] for spot in stack if spot in gaps]
        level = view["level"] if camera[4] == 0 or not levels else levels[0]
        coverable = any(holding(point, z) in resident for z in range(level + 3))
        assert times_drawn == coverable and (coverable or len(levels) == 1)


@pytest.mark.parametrize("seed", range(100, 120))
def test_only_resident_tiles_are_drawn_and_the_next_change_is_the_first(seed, five_zooms):
    _, times, _, options = random_scene(seed, five_zooms[1])

    def lists_at(time):
        view = cover_either_way(five_zooms[0], *options, "--time", time)
        tiles = drawn(view["opaque"] + view["fading"])
        assert all(times.get(tile, math.inf) <= time for tile in tiles)
        assert set(map(name, tiles)) == set(view["keep"]["tiles"])
        return (view["opaque"], drawn(view["fading"]), view["counts"]), view["next_change"]

    now, change = lists_at(0)
    assert lists_at(change - 0.01 if change else 99)[0] == now
    assert change is None or lists_at(change)[0] != now


def test_steps_find_the_gap_between_two_good_views():
    ends = [(5, 31, 15), (5, 1, 15)]  # either side of the antimeridian
    make_set(ends)
    options = [*looking_at(ends[0]), *looking_at(ends[1])]
    run("cover", "set", *options)
    report = run_json("cover", "set", *options, "--steps", 2, code=1)
    assert report["views"][1]["uncovered"] == [{"area": "5/0/15", "copy": 1}]
    assert "view 2" in report["error"] and len(report["keep"]["tiles"]) == 2


def test_bounds_and_row_order_come_from_tilejson():
    make_set([(3, 4, 5)])
    Path("set/tiles.json").write_text('{"scheme": "tms", "bounds": [1, 42, 44, 60]}')
    options = ["--view", "20,50,3"]
    run("cover", "set/tiles.json", *options, code=1)
    assert drawn(cover(*options, "--within-bounds")["opaque"]) == [(3, 4, 2)]
    far = run_json("cover", "set", "--view", "-90,-50,8", "--within-bounds")
    swapped = run_json("cover", "set", "--view", "50,20,8", code=1)
    assert warning_ids(far) == warning_ids(swapped) == ["nothing-in-view"]


def test_gdal2tiles_rows_count_from_the_south():
    make_set([(3, 4, 5)])
    Path("set/tilemapresource.xml").touch()
    assert note_ids(run_json("cover", "set", *looking_at((3, 4, 2)))) == ["tms-rows"]


def test_a_listed_tile_that_the_set_lacks_is_not_drawn():
    listed = arrivals({TILE: 0, above(TILE): 0})
    Path(f"set/{name(TILE)}.png").write_bytes(b"")
    report = run_json("cover", "set", *looking_at(TILE), *listed)
    assert drawn(report["views"][0]["opaque"]) == [above(TILE)]
    assert warning_ids(report) == ["resident-not-in-set"]


@pytest.mark.parametrize(
    "text",
    [
        "7.5,46,3,0,0,2\n8,45,4,0,0,3.5",
        "lon,lat,zoom,time,note\n7.5,46,3,2,up; then down\n8,45,4,3.5,a|b",
        "# time lon lat zoom\n2 7.5 46 3\n\n3.5   8 45 4\n",
        "\ufeffFlight 7\r\n\r\nLat;Lon;Zoom;Time (s);Note\r\n46;7,5;3;2;a\r\n;;;\r\n45;8;4;3,5\r\n",
        '"zoom","latitude","lng","t"\r"3","46","7,5","2"\r"4","45","8","3.5"\r',
    ],
)
def test_a_path_reads_as_people_save_it(text):
    make_set([(0, 0, 0)])
    Path("path.csv").write_bytes(text.encode())
    views = run_json("cover", "set", "--path", "path.csv")["views"]
    found = [[view[key] for key in ("lon", "lat", "zoom", "time")] for view in views]
    assert found == [[7.5, 46, 3, 2], [8, 45, 4, 3.5]]


@pytest.mark.parametrize(
    "text",
    ["./set/12/2135/1457.png 1", "time,tile\n1,12/2135/1457", "Y\tX\tZ\tT\n1457\t2135\t12\t1"],
)
def test_a_resident_list_reads_as_people_save_it(text):
    make_set([TILE])
    Path("list").write_text(text)
    assert cover(*looking_at(TILE), "--resident", "list", code=1)["next_change"] == 1


@pytest.mark.parametrize(
    "option, text, cause",
    [
        ("--path", "", "holds no views"),
        ("--path", "north,east,level\n46,7,3", "line 1: neither numbers nor a header"),
        ("--path", "lon,lat,zoom\n7,5,46,3", "line 2: 4 values"),
        ("--path", "7,46,3\n7,146,3", "line 2: lat is 146"),
        ("--path", "7,46,3,0,0,5\n7,46,3,0,0,4", "line 2: time runs backwards"),
        ("--path", "lon,lat,zoom\n#N/A,46,3\n7,46,3", "line 2: lon is"),
        ("--path", "7\0,\0", "UTF-8"),
        ("--resident", "3/8/0", "line 1: there is no tile 3/8/0"),
        ("--resident", "3/1/0 soon", "not a number"),
    ],
)
def test_a_bad_table_names_its_line(option, text, cause):
    make_set([TILE])
    Path("table").write_text(text)
    view = looking_at(TILE) if option == "--resident" else []
    assert cause in run("cover", "set", *view, option, "table", code=3).stderr


@pytest.mark.parametrize(
    "options", [[], ["--view", "7,46"], ["--view", "7,46,31"], ["--view", "7,46,3", "--radius", 5]]
)
def test_wrong_usage(options):
    assert "--view" in run("cover", make_set([TILE]), *options, code=2).stderr


def archive(root, leaves=b"", data=PNG_START):
    sections, offset = [], 127
    parts = [gzip.compress(root), gzip.compress(b"{}"), leaves, data]
    for part in parts:
        sections += [offset, len(part)]
        offset += len(part)
    header = struct.pack("<7sB11Q6B", b"PMTiles", 3, *sections, 0, 0, 0, 1, 2, 1, 2, 0, 1)
    return header.ljust(127, b"\0") + b"".join(parts)


def test_an_archive_is_read_through_its_leaves():
    leaf = gzip.compress(bytes([1, 2, 2, 24, 1]))  # a run of two tiles from id 2
    Path("set").write_bytes(archive(bytes([1, 2, 0, len(leaf), 1]), leaf))
    assert drawn(cover("--view", "0,0,1", "--viewport", 64, code=1)["opaque"]) == [
        (1, 0, 1),
        (1, 1, 1),
    ]


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "not a PMTiles"),
        (archive(bytes([1, 0, 1, 24, 1]))[:-1], "truncated"),
        (archive(bytes([1, 0, 1, 24, 1]))[:60], "truncated"),
        (archive(bytes([1, 0, 1, 25, 1])), "damaged"),
        (archive(bytes([100, 0, 1, 24, 1])), "damaged"),
        (archive(bytes([1, 0, 0, 25, 1]), gzip.compress(bytes([1, 0, 0, 25, 1]))), "nest"),
    ],
    ids=range(6),
)
def test_a_bad_archive_is_refused(data, cause):
    Path("bad.pmtiles").write_bytes(data)
    assert cause in run("cover", "bad.pmtiles", "--view", "0,0,0", code=3).stderr


@pytest.mark.parametrize("heading, time", [("timestamp", 5), ("Time (ms)", 5000), ("when", None)])
def test_the_heading_of_arrival_times(heading, time):
    Path("set/0/0").mkdir(parents=True)
    Path("set/0/0/0.png").write_bytes(PNG_START)
    Path("list.csv").write_text(f"z,x,y,{heading}\n0,0,0,{time}\n")
    given = ["set", "--view", "0,0,0", "--viewport", 8, "--resident", "list.csv"]
    report = run_json("cover", *given, code=1 if time else 0)
    assert ("column-unused" in warning_ids(report)) == (time is None)
    assert report["views"][0]["next_change"] == (time and 5)
