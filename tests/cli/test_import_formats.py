"""Each format, as people really save it, gives the samples that it holds."""

import gzip
import http.server
import re
import struct
import subprocess
import threading
import zipfile

import numpy as np
import pytest
from import_support import png_chunk, ramp, write_exr, write_png
from osgeo import gdal
from PIL import Image
from support import UTM, note_ids, random_heights, read_raster, run, run_json, write_tiff

TILED = ["TILED=YES", "BLOCKXSIZE=48", "BLOCKYSIZE=32"]


@pytest.mark.parametrize(
    "dtype, options",
    [
        ("f4", ["COMPRESS=DEFLATE", "PREDICTOR=3", "TILED=YES"]),
        ("f4", ["COMPRESS=ZSTD", "PREDICTOR=3", "BIGTIFF=YES", *TILED]),
        ("f4", ["COMPRESS=DEFLATE", "PREDICTOR=2", "BLOCKYSIZE=7"]),
        ("f4", ["COMPRESS=LZW", "PREDICTOR=3", *TILED]),
        ("f4", ["COMPRESS=LZW", "PREDICTOR=2"]),
        ("f4", ["ENDIANNESS=BIG"]),
        ("f8", ["COMPRESS=DEFLATE", "PREDICTOR=3"]),
        ("i2", ["COMPRESS=DEFLATE", "PREDICTOR=2", "ENDIANNESS=BIG", *TILED]),
        ("u2", ["COMPRESS=ZSTD", "PREDICTOR=2", "BLOCKYSIZE=270"]),
        ("u2", ["NBITS=12"]),
        ("i4", ["COMPRESS=DEFLATE", "PREDICTOR=2", "INTERLEAVE=BAND", *TILED]),
    ],
)
@pytest.mark.parametrize("bands", [1, 3])
def test_tiff_layouts(tmp_path, importer, dtype, options, bands):
    stack = np.stack([random_heights(300, 270, seed) for seed in range(bands)]).astype(dtype)
    dem = write_tiff(tmp_path / "dem.tif", stack, options=options)
    assert np.array_equal(importer(dem, "--band", bands), stack[-1].astype("f4"))


def test_sparse_tiles_are_voids(tmp_path, importer):
    heights = ramp(96, 64)
    heights[:32, :48] = -9999
    options = [*TILED, "SPARSE_OK=YES", "COMPRESS=DEFLATE"]
    importer(write_tiff(tmp_path / "dem.tif", heights, nodata=-9999, options=options))
    assert importer.report["voids"] == 32 * 48


@pytest.mark.parametrize("driver", ["AAIGrid", "EHdr", "ENVI", "BT", "HFA", "GSBG", "XYZ", "VRT"])
def test_gdal_formats_by_content_whole_and_cut(tmp_path, importer, driver):
    heights = ramp(20, 15)
    name = tmp_path / {"EHdr": "dem.bil", "ENVI": "dem.raw", "GSBG": "dem.r32"}.get(driver, "dem.x")
    gdal.Translate(str(name), str(write_tiff(tmp_path / "plain.tif", heights)), format=driver)
    assert np.array_equal(importer(name), heights)
    assert importer.report["spacing"] == 2
    if driver not in ("XYZ", "HFA"):
        name.write_bytes(name.read_bytes()[: name.stat().st_size * 2 // 3])
        assert name.name in importer.refusal(name)


@pytest.mark.parametrize("name", ["S12W077 (1).hgt", "lima_s12_w077.HGT"])
def test_renamed_srtm_tiles(importer, name):
    for each in ("S12W077.hgt", name, "lima.hgt"):
        ramp(1201, 1201, ">i2").tofile(each)
    crop = ["--center", "-11.3,-76.8", "--extent", 3000]
    assert np.array_equal(importer(name, *crop), importer("S12W077.hgt", *crop))
    assert "N45E006.hgt" in importer.refusal("lima.hgt")
    assert importer("lima.hgt", "--spacing", 90, "--window", "0,0,2,1").tolist() == [[100, 102]]


ASCII_HEADER = "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 900\ncellsize 5\nNODATA_value nan\n"


@pytest.mark.parametrize("values", ["1,5 2 nan\r\n4 5 6\r\n\x1a", "1.5\t2\nnan 4 5e0\n+6"])
def test_ascii_grid_dialects(tmp_path, importer, values):
    (tmp_path / "dem.asc").write_text(ASCII_HEADER + values)
    assert importer("dem.asc", "--voids", 3).tolist() == [[1.5, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    "values, cause",
    [
        ("1 2 3\n4 5\n", "has 5 values"),
        ("1 2 3 4\n5 6 7 8\n", "has 8 values"),
        ("1 2 3\n4 n/a 6\n", 'line 8: "n/a"'),
        ("1 * 3\n4 5 6\n", 'line 7: "*"'),
        ("1,2,3\n4,5,6\n", "put spaces between"),
    ],
)
def test_ascii_grids_that_gdal_would_misread(tmp_path, importer, values, cause):
    (tmp_path / "dem.asc").write_text(ASCII_HEADER + values)
    assert cause in importer.refusal("dem.asc")


@pytest.mark.parametrize("name", ["dem.png", "dem.raw", "dem.r16", "DEM", "dem.xyz"])
def test_content_comes_before_extension(tmp_path, importer, name):
    assert np.array_equal(importer(write_tiff(tmp_path / name, ramp(4, 3))), ramp(4, 3))


def test_archives_and_nothing_beside_them(tmp_path, importer):
    (tmp_path / "in").mkdir()
    text = "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 900\ncellsize 5\n1 2 3\n4 5 6.5\n"
    (tmp_path / "in/dem.asc.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "in/dem.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.txt", "Heights.")
        archive.writestr("grids/dem.asc", text)
    for name in ("dem.asc.gz", "dem.zip"):
        assert importer(tmp_path / "in" / name).tolist() == [[1, 2, 3], [4, 5, 6.5]]
    assert len(list((tmp_path / "in").iterdir())) == 2


def test_sidecar_overrides_nodata(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3))
    (tmp_path / "dem.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><NoDataValue>100</NoDataValue></PAMRasterBand>'
        "</PAMDataset>"
    )
    assert importer(dem).min() >= 102 and importer.report["voids"] == 1


def test_mask_band_marks_voids(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3))
    file = gdal.Open(str(dem), gdal.GA_Update)
    file.CreateMaskBand(gdal.GMF_PER_DATASET)
    file.GetRasterBand(1).GetMaskBand().WriteArray(255 * (ramp(4, 3) > 102).astype("u1"))
    del file
    assert importer(dem).min() > 102 and importer.report["voids"] == 2


def vrt_of(source, relative=0):
    return (
        f'<VRTDataset rasterXSize="4" rasterYSize="3"><GeoTransform>{str(UTM)[1:-1]}</GeoTransform>'
        '<VRTRasterBand dataType="Float32" band="1"><SimpleSource>'
        f'<SourceFilename relativeToVRT="{relative}">{source}</SourceFilename>'
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )


def test_vrt_leaves(tmp_path, importer):
    (tmp_path / "outer.vrt").write_text(vrt_of("inner.vrt", 1))
    (tmp_path / "inner.vrt").write_text(vrt_of("leaf.tif", 1))
    assert "leaf.tif, which does not exist" in importer.refusal(tmp_path / "outer.vrt")
    write_tiff(tmp_path / "leaf.tif", ramp(4, 3))
    assert np.array_equal(importer(tmp_path / "outer.vrt"), ramp(4, 3))
    (tmp_path / "inner.vrt").write_text(vrt_of("outer.vrt", 1))
    assert "its own sources" in importer.refusal(tmp_path / "outer.vrt")


def test_network_only_when_allowed(tmp_path, importer):
    write_tiff(tmp_path / "served.tif", ramp(4, 3))
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path)

        def log_message(self, *_):
            requests.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/served.tif"
        direct = {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
        (tmp_path / "dem.tif").write_text(vrt_of(f"/vsicurl/{url}"))
        for source in (tmp_path / "dem.tif", url):
            refusal = run("import", source, "-o", importer.out, code=3, env=direct).stderr
            assert "--allow-network" in refusal
        assert not requests
        run("import", tmp_path / "dem.tif", "--allow-network", "-o", importer.out, env=direct)
        server.shutdown()
    assert requests and np.array_equal(importer.map("height"), ramp(4, 3))


def test_png_keeps_16_bits_and_ignores_gamma(tmp_path, importer):
    values = np.arange(1000, 1016, dtype="u2").reshape(4, 4)
    gamma = png_chunk(b"gAMA", struct.pack(">I", 45455)) + png_chunk(b"sRGB", b"\0")
    dem = write_png(tmp_path / "dem.png", values, gamma)
    assert np.array_equal(importer(dem, "--height-range", "0:65535"), values)


def test_range_has_exact_ends(tmp_path, importer):
    dem = write_png(tmp_path / "dem.png", np.array([[0, 65535]], "u2"))
    assert importer(dem, "--height-range", "0:320.574").tolist() == [[0, np.float32(320.574)]]
    assert importer.report["height_range"] == [0, 320.574] and not importer.warnings
    importer(dem, "--source-range=-10:20", "--height-range=-100:100")
    assert importer.report["data_range"] == [-10, 20]
    assert importer(dem).max() == 512 and "--height-range" in importer.warnings["unitless-heights"]


def test_dem_keeps_its_metres(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", ramp(4, 3, "u2"))
    assert np.array_equal(importer(dem, "--height-range", "0:1000"), ramp(4, 3))


def test_very_wide_png(tmp_path, importer):
    values = np.arange(2 * 16385, dtype="u2").reshape(2, -1)
    assert np.array_equal(importer(write_png(tmp_path / "dem.png", values), "--units", "m"), values)


def test_png_with_a_world_file(tmp_path, importer):
    (tmp_path / "dem.pgw").write_text("5\n0\n0\n-5\n1002.5\n1997.5\n")
    importer(write_png(tmp_path / "dem.png", ramp(4, 3, "u2")), "--units", "m")
    place = gdal.Open(str(importer.out / "height.tif")).GetGeoTransform()
    assert place == (1000, 5, 0, 2000, 0, -5)


def test_pictures_must_be_grey(tmp_path, importer):
    grey = np.repeat(ramp(4, 3, "u1")[..., None], 3, 2)
    assert np.array_equal(importer(write_png(tmp_path / "a.png", grey), "--units=m"), ramp(4, 3))
    indices = write_png(tmp_path / "b.png", np.array([[1, 0]], "u1"), palette=[9] * 3 + [4] * 3)
    assert importer(indices, "--units=m").tolist() == [[4, 9]]
    grey[2, 3, 1] = 7
    assert "--encoding" in importer.refusal(write_png(tmp_path / "c.png", grey))
    assert importer(tmp_path / "c.png", "--band", 2, "--units=m")[2, 3] == 7


def test_rgb_heights_are_decoded_before_resampling(tmp_path, importer):
    dem = write_png(tmp_path / "dem.png", np.array([[[1, 255, 255], [2, 0, 0]]] * 2, "u1"))
    heights = importer(dem, "--encoding", "terrain-rgb", "--size", 3)
    assert heights[0] == pytest.approx([3107.1, 3107.15, 3107.2], abs=1e-3)
    assert importer(dem, "--encoding", "terrarium")[0].tolist() == [-32256 - 1 / 256, -32256]


@pytest.mark.parametrize("names", ["Y", "R", "Z", "RGB", "RGBA", "YA", ["v.R", "v.G", "depth.Z"]])
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_exr_channels(tmp_path, importer, names, dtype):
    channels = {name: ramp(5, 4, dtype) + 7 * i for i, name in enumerate(names)}
    assert np.array_equal(importer(write_exr(tmp_path / "a.exr", channels, (-2, 3))), ramp(5, 4))


@pytest.mark.parametrize("codec", ["none", "rle", "zip", "piz", "pxr24", "b44", "dwaa"])
def test_tiled_exr(tmp_path, importer, codec):
    heights = ramp(150, 70, "f2")
    plain = write_exr(tmp_path / "plain.exr", {name: heights for name in "RGB"})
    subprocess.run(["exrmaketiled", "-z", codec, plain, tmp_path / "tiled.exr"], check=True)
    if codec == "dwaa" and subprocess.call(["pkg-config", "--atleast-version=3.1.7", "OpenEXR"]):
        assert "DWA" in importer.refusal(tmp_path / "tiled.exr")
        return
    lossy = 0.02 if codec in ("b44", "dwaa") else 0
    assert np.allclose(importer(tmp_path / "tiled.exr"), heights, rtol=lossy, atol=0)


def test_exr_from_zero_to_one(tmp_path, importer):
    dem = write_exr(tmp_path / "dem.exr", {"Y": np.array([[0, 0.5, 1.0625]], "f4")})
    assert importer(dem, "--height-range", "100:500").tolist() == [[100, 300, 525]]
    importer(dem)
    assert "unitless-heights" in importer.warnings


def test_raw_options(tmp_path, importer):
    heights = ramp(4, 3)
    heights[::-1].astype(">i2").tofile(tmp_path / "dem.dat")
    layout = ["--raw-type=i16", "--raw-size=4x3", "--raw-byte-order=big", "--raw-rows=south-first"]
    assert np.array_equal(importer(tmp_path / "dem.dat", *layout, "--ground-width", 30), heights)
    assert importer.report["spacing"] == 10
    ramp(4, 4).tofile(tmp_path / "dem.R32")
    assert np.array_equal(importer(tmp_path / "dem.R32", "--spacing", 2.5), ramp(4, 4))
    assert importer.report["extent"] == [7.5, 7.5]


def test_byte_order_is_doubted_but_never_guessed(tmp_path, importer):
    ramp(4, 4, ">u2").tofile(tmp_path / "dem.raw")
    assert np.array_equal(importer(tmp_path / "dem.raw", "--units=cm"), ramp(4, 4) * 256 / 100)
    assert "--raw-byte-order" in importer.warnings["byte-order"]
    importer(tmp_path / "dem.raw", "--units=cm", "--raw-byte-order=little")
    assert "byte-order" not in importer.warnings


def test_raw_length_that_does_not_fit(tmp_path, importer):
    (tmp_path / "dem.raw").write_bytes(bytes(75))
    refusal = importer.refusal(tmp_path / "dem.raw")
    assert "75 bytes" in refusal and "5 x 5 u8 x 3 (--raw-type u8 --raw-channels 3)" in refusal
    (tmp_path / "dem.r16").write_bytes(bytes(2 * 9 * 17))
    assert "--raw-size 17x9" in importer.refusal(tmp_path / "dem.r16")


POINTS = [(500.5 + 2 * x, 900 - 2 * y, 10.25 + 3 * y + x) for y in range(3) for x in range(3)]


@pytest.mark.parametrize(
    "head, row, end, comma",
    [
        ("", "{0} {1} {2}", "\r\n", False),
        ("", "  {0}   {1}   {2} ", "\r", True),
        ("\ufeffX,Y,Z\n", "{0},{1},{2}", "\n", False),
        ("", "{0}, {1}, {2}", "\n\n", False),
        (
            "Survey of 2 May\n\nid;Elevation (m);Northing;Easting\n",
            "7;{2};{1};{0}",
            "\n;;;\n",
            True,
        ),
        ('"x","y","z"\n', '"{0}","{1}","{2}"', "\n", True),
        ("# lidar\n", "{0}\t{1}\t{2}\t255", "\n", False),
    ],
)
def test_xyz_in_any_order_and_dialect(tmp_path, importer, head, row, end, comma):
    points = np.random.default_rng(1).permutation(POINTS[:4] + POINTS[5:])
    rows = end.join(row.format(*point) for point in points)
    (tmp_path / "dem.txt").write_bytes(
        (head + (rows.replace(".", ",") if comma else rows)).encode()
    )
    assert np.allclose(importer(tmp_path / "dem.txt").ravel(), np.array(POINTS)[:, 2], atol=1e-3)
    assert importer.report["voids"] == 1 and importer.report["spacing"] == 2


@pytest.mark.parametrize(
    "text, cause",
    [
        ("0 0 1\n1 0 2\n0 1 3\n1 1", "line 4"),
        ("0 0 1\n1 0 2\n0 0 3\n", "second height"),
        ("0 0 1\n1 0.37 2\n2.61 5 3\n", "even grid"),
        ("0 0 1\n1 0 high\n", '"high" is not a height'),
        ("x y z\n", "no rows"),
    ],
)
def test_xyz_refusals(tmp_path, importer, text, cause):
    (tmp_path / "dem.xyz").write_text(text)
    assert cause in importer.refusal(tmp_path / "dem.xyz")


@pytest.mark.parametrize("kind", ["tif", "png", "exr", "tga", "rle.tga", "dds", "jpg", "bmp"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.9])
def test_truncated_files(tmp_path, importer, kind, kept):
    path = tmp_path / f"dem.{kind}"
    grey = np.random.default_rng(0).integers(0, 256, (40, 40), "u1")
    if kind == "exr":
        write_exr(path, {"Y": grey.astype("f4")})
    else:
        picture = Image.fromarray(grey).convert("RGB" if kind == "dds" else "L")
        picture.save(path, rle=kind == "rle.tga")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert path.name in importer.refusal(path)
    assert not importer.out.exists()


def test_header_that_promises_too_much(tmp_path, importer):
    png = write_png(tmp_path / "dem.png", ramp(4, 4, "u2")).read_bytes()
    header = png_chunk(b"IHDR", struct.pack(">II", 200000, 200000) + png[24:29])
    (tmp_path / "dem.png").write_bytes(png[:8] + header + png[33:])
    text = "ncols 200000\nnrows 200000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n"
    (tmp_path / "dem.asc").write_text(text)
    for name in ("dem.png", "dem.asc"):
        assert "truncated" in importer.refusal(tmp_path / name)


def test_damaged_tile(tmp_path, importer):
    dem = write_tiff(tmp_path / "dem.tif", random_heights(99, 99), options=["COMPRESS=DEFLATE"])
    data = bytearray(dem.read_bytes())
    data[-3000:-2900] = bytes(100)
    dem.write_bytes(data)
    assert "damaged" in importer.refusal(dem)


@pytest.mark.parametrize("ending", ["png", "r16", "r32", "exr", "tif"])
def test_convert(tmp_path, importer, ending):
    heights = random_heights(40, 40)
    dem, out = write_tiff(tmp_path / "dem.tif", heights), tmp_path / f"out.{ending}"
    report = run_json("convert", dem, out)
    assert sorted(tmp_path.iterdir()) == [dem, out] and report["outputs"] == [str(out)]
    low, high = report["height_range"]
    assert (low, high, report["spacing"]) == (heights.min(), heights.max(), 2)
    if ending == "exr":
        subprocess.run(["exrmaketiled", out, tmp_path / "by_openexr.exr"], check=True)
        written = importer(tmp_path / "by_openexr.exr")
    elif ending[0] == "r":
        written = np.fromfile(out, {"r16": "<u2", "r32": "<f4"}[ending]).reshape(40, 40)
    else:
        written = read_raster(out)
    steps = np.rint((heights.astype("f8") - low) * 65535 / (high - low))
    assert np.array_equal(written, steps if ending in ("png", "r16") else heights)
    assert ending != "tif" or gdal.Open(str(out)).GetGeoTransform() == UTM


def test_convert_says_that_raw_options_are_for_reading(tmp_path):
    dem = write_tiff(tmp_path / "dem.tif", ramp(9, 9))
    assert "raw-option" in note_ids(run_json("convert", dem, "out.r32", "--raw-byte-order", "big"))
    assert np.array_equal(np.fromfile("out.r32", "<f4"), ramp(9, 9).ravel())


def test_convert_loses_nothing(tmp_path):
    dem = write_tiff(tmp_path / "dem.tif", ramp(9, 9))
    (tmp_path / "out.r16").write_text("earlier")
    assert "one of the sources" in run("convert", dem, dem, code=2).stderr
    assert ".r16" in run("convert", dem, tmp_path / "out.jpg", code=2).stderr
    run("convert", dem, tmp_path / "out.r16", "--height-range", "0:110", "--strict", code=1)
    assert (tmp_path / "out.r16").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2
    assert np.array_equal(read_raster(dem), ramp(9, 9))


def test_info_says_what_import_would(tmp_path, importer):
    heights = ramp(30, 20)
    heights[3, 4] = -32768
    dem = write_tiff(tmp_path / "dem.tif", heights, (6, 0.001, 0, 45, 0, -0.001), 4326)
    told = run_json("info", dem)
    importer(dem)
    for key in ("sources", "size", "spacing", "extent", "height_range", "voids", "warnings"):
        assert told[key] == importer.report[key]
    middle = re.search(r"Middle +(.*)N,(.*)E", run("info", dem).stdout).groups()
    assert np.allclose(np.array(middle, float), [44.99, 6.015], rtol=0, atol=0.001)
    assert "middle is 44.99N,6.015E" in importer.refusal(dem, "--center", "50,8", "--extent", 500)
    mask = write_png(tmp_path / "mask.png", np.array([[[200, 55, 0], [0, 5, 250]]], "u1"))
    assert run_json("info", mask)["stored_ranges"] == [[0, 200], [5, 55], [0, 250]]
