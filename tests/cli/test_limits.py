"""Past a limit in docs/limits.md, or given a header that promises more than its file holds,
terrabake refuses at once: with little memory, processor time or disk."""

import json
import os
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from import_support import png_chunk, ramp, write_exr, write_png
from PIL import Image
from source_files import GREY, write_source
from support import PROGRAM, manifest, run, run_json, write_tiff
from test_import_formats import vrt_of

pytestmark = pytest.mark.skipif(
    b"__asan_init" in Path(PROGRAM).read_bytes(),
    reason="AddressSanitizer cannot start under a cap on memory",
)

HUGE, MOST_SIDE = 200000, 262144
CAPS = {resource.RLIMIT_DATA: 256 << 20, resource.RLIMIT_CPU: 5, resource.RLIMIT_FSIZE: 16 << 20}


def apply_caps():
    for kind, cap in CAPS.items():
        resource.setrlimit(kind, (cap, cap))


def refusal(*words):
    return run(*words, code=3, preexec_fn=apply_caps, env={"OPENBLAS_NUM_THREADS": "1"}).stderr


def build_refusal(*words):
    said = refusal("build", *words, "--jobs", 2, "--device", "cpu", "-o", "out")
    assert not os.path.exists("out")
    return said


def patch(path, mark, distance, codes, *values):
    """Overwrite what lies `distance` bytes after the first `mark`."""
    data = bytearray(Path(path).read_bytes())
    struct.pack_into(codes, data, data.index(mark) + distance, *values)
    Path(path).write_bytes(data)


def patcher(*arguments):
    return lambda path: patch(path, *arguments)


def tiff_tags(*tags, side=HUGE):
    def change(path):
        for tag in tags:
            patch(path, struct.pack("<2HI", tag, 3, 1), 2, "<H2I", 4, 1, side)

    return change


def text_header(suffix):
    def change(path):
        header = path.with_suffix(suffix)
        header.write_text(header.read_text().replace(" 64\n", f" {HUGE}\n"))

    return change


def png_header(interlaced, side):
    def change(path):
        header = png_chunk(b"IHDR", struct.pack(">2I5B", side, side, 16, 0, 0, 0, interlaced))
        path.write_bytes(path.read_bytes()[:8] + header + path.read_bytes()[33:])

    return change


def in_gzip(path):
    text = zlib.decompress(path.read_bytes(), 31).replace(b" 64\n", b" %d\n" % HUGE)
    packer = zlib.compressobj(wbits=31)
    path.write_bytes(packer.compress(text) + packer.flush())


def progressive_jpeg(path):
    Image.fromarray(GREY).save(path, progressive=True)
    patch(path, b"\xff\xc2", 5, ">2H", 65000, 65000)


WIDTH, HEIGHT, STRIP_ROWS, TILE_WIDTH, TILE_HEIGHT = 256, 257, 278, 322, 323
BOASTS = [
    ("strips.tif", tiff_tags(WIDTH, HEIGHT)),
    ("one-strip.tif", tiff_tags(WIDTH, HEIGHT, STRIP_ROWS)),
    ("one-strip.tif", tiff_tags(WIDTH, HEIGHT, STRIP_ROWS, side=8000)),
    ("lzw.tif", tiff_tags(WIDTH, HEIGHT, STRIP_ROWS, side=20000)),
    ("deflate.tif", tiff_tags(WIDTH, HEIGHT)),
    ("deflate.tif", tiff_tags(WIDTH, HEIGHT, TILE_WIDTH, TILE_HEIGHT, side=8192)),
    ("deflate.tif", tiff_tags(TILE_WIDTH, TILE_HEIGHT, side=16384)),
    ("grey.png", png_header(0, HUGE)),
    ("grey.png", png_header(1, 20000)),
    ("lines.exr", patcher(b"box2i", 18, "<2i", HUGE, HUGE)),
    ("lines.exr", patcher(b"box2i", 18, "<i", HUGE)),
    ("tiles.exr", patcher(b"box2i", 18, "<2i", HUGE, HUGE)),
    ("plain.tga", patcher(b"", 12, "<2H", 65535, 65535)),
    ("runs.tga", patcher(b"", 12, "<2H", 65535, 65535)),
    ("float.dds", patcher(b"", 12, "<2I", HUGE, HUGE)),
    ("bc4.dds", patcher(b"", 12, "<2I", HUGE, HUGE)),
    ("grey.jpg", patcher(b"\xff\xc0", 5, ">2H", 65000, 65000)),
    ("grey.jpg", progressive_jpeg),
    ("grey.bmp", patcher(b"", 18, "<2I", HUGE, HUGE)),
    ("n00.dt0", patcher(b"UHL1", 47, "8s", b"99999999")),
    ("usgs.dem", patcher(b"", 858, "6s", b"%d" % HUGE)),
    ("grid.asc", text_header(".asc")),
    ("grid.asc.gz", in_gzip),
    ("esri.bil", text_header(".hdr")),
    ("esri.flt", text_header(".hdr")),
    ("envi.raw", text_header(".hdr")),
    ("saga.sdat", text_header(".sgrd")),
    ("vtp.bt", patcher(b"", 10, "<2I", HUGE, HUGE)),
    ("terragen.ter", patcher(b"SIZE", 4, "<H", 30000)),
    ("surfer.grd", patcher(b"GRID", 8, "<2I", HUGE, HUGE)),
    ("records.nc", patcher(b"", 4, ">I", HUGE)),
    ("zstd.res", patcher(b"", 8, "<2I", 500 << 20, 500 << 20)),
    ("plain.res", patcher(b"Terrain3DRegion", 16 + 64, "<I", 1 << 30)),
]


@pytest.mark.parametrize("name, boast", BOASTS, ids=[name for name, _ in BOASTS])
def test_a_header_that_promises_more_than_its_file_holds(name, boast):
    boast(write_source(name))
    assert name in build_refusal(name)


def test_options_that_promise_more_than_a_headerless_file_holds():
    assert "8192 bytes" in build_refusal(write_source("dem.r16"), "--raw-size", HUGE)


def test_points_that_imply_a_vast_grid():
    Path("dem.xyz").write_text(f"0 0 1\n1 1 1\n{HUGE} {HUGE} 1\n")
    assert "even grid" in build_refusal("dem.xyz")


@pytest.mark.parametrize("command", ["preview", "derive", "export"])
def test_a_manifest_that_promises_more_than_its_maps_hold(command):
    run("build", write_source("strips.tif"), "-o", "t")
    Path("t/terrain.json").write_text(json.dumps({**manifest("t"), "size": [HUGE, HUGE]}))
    options = {"export": ["--target", "images"]}.get(command, [])
    assert "does not match terrain.json" in refusal(command, "t", "--jobs", 2, *options)


def test_samples_a_side():
    write_png(Path("dem.png"), np.zeros((2, MOST_SIDE + 1), "u1"))
    assert f"limit of {MOST_SIDE}" in build_refusal("dem.png")
    report = run_json("import", "dem.png", "--window", f"0,0,{MOST_SIDE},2", "-o", "t")
    assert report["size"] == [MOST_SIDE, 2]
    small = write_source("strips.tif")
    assert f"limit of {MOST_SIDE}" in build_refusal(small, "--resolution", 1e-4)


def test_samples_a_side_of_a_source():
    Path("dem.vrt").write_text(vrt_of(write_source("strips.tif")).replace('"4"', '"16777217"'))
    assert "16777216" in build_refusal("dem.vrt", "--size", 64)


def test_vrts_within_vrts():
    write_tiff("0", ramp(4, 3))
    for depth in range(1, 18):
        Path(str(depth)).write_text(vrt_of(depth - 1))
    assert "16 deep" in build_refusal("17")
    assert run_json("import", "16", "-o", "t")["size"] == [4, 3]


def test_layers_and_channels():
    dem = write_tiff("dem.tif", ramp(4, 3))
    for count in (255, 256):
        write_tiff(f"{count}.tif", np.arange(count * 12).reshape(-1, 3, 4).astype("u1"))
    assert "255" in build_refusal(dem, "--weights", "256.tif")
    assert len(run_json("import", dem, "--weights", "255.tif", "-o", "t")["layers"]) == 255
    write_exr(Path("many.exr"), {f"c{index}": ramp(4, 3) for index in range(256)})
    assert "256 channels" in build_refusal(dem, "--weights", "many.exr")


def test_tiles_of_a_set_that_lie_far_apart():
    for name in ("a_x0_y0.png", "a_x99999_y99999.png"):
        write_png(Path(name), GREY)
    assert "a_x" in build_refusal("a_x0_y0.png", "a_x99999_y99999.png")


@pytest.mark.parametrize(
    "option, text, cause",
    [
        (None, '{"$comment": "%s"}' % ("x" * (1 << 20)), "at most 1048576 bytes"),
        (None, '{"layout": %s}' % ("[" * 100000), "2048 deep"),
        ("--layout", " " * (1 << 20) + "{}", "limit of 1048576"),
        (
            "--layout",
            json.dumps({"custom": [{"name": f"f{i}", "bits": 0} for i in range(33)]}),
            "32",
        ),
        ("--rules", "[%s]" % ",".join(["{}"] * 3000000), "limit of 1048576"),
        ("--rules", json.dumps({"paint": [{"layer": "a"}] * 257}), "256"),
    ],
    ids=["recipe size", "nesting", "layout size", "fields", "rules size", "rules"],
)
def test_json_documents(option, text, cause):
    Path("given.json").write_text(text)
    said = build_refusal(*([write_source("strips.tif"), option] if option else []), "given.json")
    assert cause in said and "given.json" in said


def test_a_layer_s_name():
    dem = write_source("strips.tif")
    report = run_json("import", dem, "--paint", "é" * 63 + "a", "-o", "t")
    assert report["layers"][-1]["name"] == "é" * 63 + "a"
    assert "127" in run("import", dem, "--paint", "é" * 64, "-o", "t", code=2).stderr
    mask = ["--weights", write_source("grey.png"), "--layer-names", "a" + "é" * 64]
    assert run_json("import", dem, *mask, "-o", "t")["layers"][0]["name"] == "a" + "é" * 59
